// Reads Actuator's meters once a second and draws them. Every figure but the charges comes from there.

const SHOWN_SECONDS = 60;
const SMOOTHED_SECONDS = 3;
const PATIENCE_MILLIS = 2000;
const CALLS = 'calls_seconds_count';
const ATTEMPTS = 'attempts_seconds_count';
const STOCK = { policy: 'inventory' };
const NOT_FAILED = ['success', 'success_after_retry', 'stored'];

const byId = id => document.getElementById(id);
const colour = name => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const whole = number => Number.isNaN(number) ? '–' : Math.round(number).toLocaleString('en');

async function request(path, options) {
  const response = await fetch(path, { signal: AbortSignal.timeout(PATIENCE_MILLIS), ...options });
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response;
}

/** The starter's meters at one moment. */
class Scrape {
  constructor(text) {
    this.time = Date.now() / 1000;
    this.samples = [...text.matchAll(/^transient_retry_(\w+)\{(.*)\} (\S+)$/gm)].map(([, name, tags, value]) => ({
      ...Object.fromEntries([...tags.matchAll(/(\w+)="([^"]*)"/g)].map(tag => tag.slice(1))),
      name,
      value: Number(value),
    }));
  }

  find(name, tags = {}) {
    const wanted = Object.entries({ name, ...tags });
    return this.samples.filter(sample => wanted.every(([key, value]) => sample[key] === value));
  }

  sum(name, tags) {
    return this.find(name, tags).reduce((sum, sample) => sum + sample.value, 0);
  }
}

const share = (rate, ...outcomes) =>
  100 * outcomes.reduce((sum, outcome) => sum + rate(CALLS, { ...STOCK, outcome }), 0) / rate(CALLS, STOCK);

// A line is its label, its colour, and its value given the rate of any counter and the scrape itself.
const charts = [
  chart('success', { unit: '%', top: 100, band: true }, [
    ['With retry', 'green', rate => share(rate, 'success', 'success_after_retry')],
    ['Without', 'red', rate => share(rate, 'success')],
  ]),
  chart('attempts', { band: true }, [
    ['All attempts', 'amber', rate => rate(ATTEMPTS, STOCK)],
    ['First attempts', 'blue', rate => rate(ATTEMPTS, { ...STOCK, attempt: '1' })],
  ]),
  chart('budget', { top: 100 }, [
    ['Retries left for stock look-ups', 'blue', (rate, now) => now.sum('budget_remaining', STOCK)],
  ]),
  chart('backlog', {}, [
    ['Alarms', 'red', (rate, now) => now.sum('stored', { policy: 'alarms' })],
    ['Readings', 'blue', (rate, now) => now.sum('stored', { policy: 'telemetry' })],
  ]),
];

/** Makes a chart, with a band between its two lines if asked, and returns the function that adds a point to each, or with no scrape a gap. */
function chart(id, { unit = '', top, band }, lines) {
  const box = byId(id);
  const size = () => ({ width: box.clientWidth, height: 180 });
  const axis = {
    font: `12px ${getComputedStyle(box).fontFamily}`,
    stroke: colour('muted'),
    grid: { stroke: colour('line'), width: 1 },
    ticks: { show: false },
  };
  const outage = { label: 'Outage', scale: 'outage', fill: '#5d687922', width: 0, points: { show: false } };
  const series = lines.map(([label, name]) => ({ label, stroke: colour(name), width: 2, points: { show: false } }));
  const data = [[], [], ...lines.map(() => [])];
  const ago = time => time === 0 ? 'now' : `${-time} s`;
  const plot = new uPlot({
    ...size(),
    padding: [14, 14, 0, 0],
    cursor: { show: false },
    legend: { live: false, markers: { width: 0, fill: (plot, i) => plot.series[i].stroke(plot, i) ?? colour('line') } },
    scales: {
      x: { time: false, range: [-SHOWN_SECONDS, 0] },
      y: { range: (plot, min, max) => [0, top ?? Math.max(10, max * 1.1)] },
      outage: { range: [0, 1] },
    },
    axes: [
      { ...axis, size: 28, grid: { show: false }, values: (plot, ticks) => ticks.map(ago) },
      { ...axis, size: 44, values: (plot, ticks) => ticks.map(tick => tick + unit) },
    ],
    series: [{}, outage, ...series],
    bands: band ? [{ series: [2, 3], fill: `${series[0].stroke}22` }] : [],
  }, data, box);
  new ResizeObserver(() => plot.setSize(size())).observe(box);

  return (time, now, rate, outage) => {
    const values = lines.map(([, , value]) => now && value(rate, now)).map(value => Number.isFinite(value) ? value : null);
    [time, outage ? 1 : null, ...values].forEach((value, i) => data[i].push(value));
    while (data[0][1] < time - SHOWN_SECONDS) data.forEach(column => column.shift());
    plot.setData([data[0].map(each => each - time), ...data.slice(1)]);
    // The canvas says nothing to a screen reader.
    box.role = 'img';
    box.ariaLabel = lines.map(([label], i) => `${label}: ${whole(values[i] ?? NaN)}${unit}`).join(', ');
  };
}

/** Text that has not changed is left alone, so that a selection in it lasts. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function showMethods(now) {
  const headings = [...byId('table').tHead.rows[0].cells].map(cell => cell.textContent);
  const body = byId('methods');
  const sites = now.find(CALLS, { outcome: 'success' }).sort((a, b) => a.method.localeCompare(b.method));
  while (body.rows.length > sites.length) body.deleteRow(-1);
  sites.forEach(({ policy, method }, index) => {
    const count = outcome => now.sum(CALLS, { policy, method, outcome });
    const reasons = [...new Set(now.find(CALLS, { policy, method }).map(sample => sample.outcome))]
      .filter(outcome => !NOT_FAILED.includes(outcome) && count(outcome) > 0);
    const row = body.rows[index] ?? body.insertRow();
    [
      method === 'none' ? 'RetryInterceptor' : method,
      policy,
      ...NOT_FAILED.map(count).map(whole),
      whole(reasons.reduce((sum, reason) => sum + count(reason), 0)),
      reasons.map(reason => `${reason} ${whole(count(reason))}`).join(' · '),
    ].forEach((text, column) => {
      const cell = row.cells[column] ?? row.insertCell();
      cell.dataset.heading = headings[column];
      setText(cell, text);
    });
  });
}

function showPill(id, text, mood) {
  setText(byId(id), text);
  byId(id).dataset.mood = mood;
}

function showBreakers(now) {
  for (const [policy, name] of [['alarms', 'alarms'], ['telemetry', 'readings']]) {
    const open = now.sum('breaker_open', { policy }) > 0;
    showPill(`${policy}-breaker`, `${name} ${open ? 'open' : 'closed'}`, open ? 'bad' : 'good');
  }
}

function showTotals(now, { charges, repeats }) {
  Object.entries({
    saved: now.sum(CALLS, { outcome: 'success_after_retry' }),
    unsafe: now.sum(CALLS, { outcome: 'unsafe' }),
    charges,
    repeats,
    dropped: now.sum('dropped_total'),
    dead: now.sum('dead_letters'),
  }).forEach(([id, value]) => setText(byId(id), whole(value)));
}

const form = byId('weather');
const sliders = [...form.querySelectorAll('[type=range]')];

/** For each control that the user has touched, when the shop had heard of it. An answer from before then is out of date. */
const heardAt = {};
let changes = Promise.resolve();

function labelSliders() {
  sliders.forEach(({ id, value }) => setText(form.querySelector(`output[for=${id}]`), `${value}%`));
}

function showWeather(weather, askedAt) {
  const isCurrent = ({ name }) => !(heardAt[name] >= askedAt);
  sliders.filter(isCurrent).forEach(slider => slider.value = weather[slider.name]);
  if (isCurrent(form.outage)) form.outage.checked = weather.outage;
  labelSliders();
}

form.addEventListener('input', ({ target }) => {
  heardAt[target.name] = Infinity;
  labelSliders();
});

// A slider that is dragged back to where it was sends no change.
form.addEventListener('pointerup', ({ target }) => {
  if (sliders.includes(target)) changes = changes.then(() => heardAt[target.name] = performance.now());
});

form.addEventListener('change', ({ target }) => {
  const body = JSON.stringify({ [target.name]: target === form.outage ? target.checked : target.valueAsNumber });
  // One at a time, so that the last change is the one that stays.
  changes = changes
    .then(() => request('upstream/weather', { method: 'PATCH', headers: { 'Content-Type': 'application/json' }, body }))
    .catch(lose)
    .then(() => heardAt[target.name] = performance.now());
});

let recent = [];

/** The shop may come back as a new process, with other weather and its counters at zero. */
function lose() {
  recent = [];
  charts.forEach(add => add(Date.now() / 1000));
  byId('controls').disabled = true;
  showPill('status', 'No answer from the shop', 'bad');
}

async function poll() {
  const askedAt = performance.now();
  const [state, now] = await Promise.all([
    request('upstream').then(response => response.json()),
    request('actuator/prometheus').then(response => response.text()).then(text => new Scrape(text)),
  ]);
  recent = [...recent.slice(-SMOOTHED_SECONDS), now];
  const [then] = recent;
  const rate = (name, tags) => (now.sum(name, tags) - then.sum(name, tags)) / (now.time - then.time);
  charts.forEach(add => add(now.time, now, rate, state.weather.outage));
  showWeather(state.weather, askedAt);
  showMethods(now);
  showBreakers(now);
  showTotals(now, state);
  // The tour sets the weather itself.
  byId('controls').disabled = state.touring;
  showPill('status', state.touring ? 'The tour is running in the console' : 'Live', state.touring ? 'busy' : 'good');
}

for (;;) {
  await poll().catch(lose);
  await new Promise(resolve => setTimeout(resolve, 1000));
}
