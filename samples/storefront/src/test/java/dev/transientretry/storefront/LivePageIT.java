package dev.transientretry.storefront;

import static dev.transientretry.storefront.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.storefront.upstream.Upstream;
import dev.transientretry.storefront.upstream.Weather;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.logging.LogType;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.web.server.LocalServerPort;

/** The live page, in a real browser. */
@RunningShop
class LivePageIT {

    @TempDir
    Path folder;

    @LocalServerPort
    int port;

    @Autowired
    Upstream upstream;

    @Test
    void theChartsFollowAnOutageAndTheRecovery() throws IOException {
        try (Browser browser = Browser.start(folder, Browser.DESKTOP)) {
            open(browser);
            eventually(() -> assertThat(browser.latest("success", "With retry"))
                    .isGreaterThan(browser.latest("success", "Without")));
            eventually(() -> assertThat(browser.latest("attempts", "All attempts"))
                    .isGreaterThan(browser.latest("attempts", "First attempts")));

            browser.element("outage").click();
            eventually(() -> assertThat(browser.latest("success", "With retry")).isZero());
            eventually(
                    () -> assertThat(browser.latest("budget", "stock look-ups")).isLessThan(2));
            eventually(() -> assertThat(browser.latest("backlog", "Alarms")).isGreaterThan(25));
            eventually(() -> assertThat(browser.latest("backlog", "Readings")).isBetween(1.0, 20.0));
            eventually(() ->
                    assertThat(browser.text("methods")).containsPattern("Inventory.stock inventory .* budget \\d"));
            eventually(() -> assertThat(browser.text("alarms-breaker")).isEqualTo("alarms open"));

            browser.element("outage").click();
            browser.element("errors").sendKeys(Keys.HOME);
            eventually(() -> assertThat(browser.latest("success", "Without")).isEqualTo(100));
            eventually(() -> assertThat(browser.latest("backlog", "Alarms")).isZero());
            eventually(() -> assertThat(browser.text("alarms-breaker")).isEqualTo("alarms closed"));

            assertThat(browser.text("charges")).matches("[1-9][\\d,]*");
            assertThat(browser.text("repeats")).isEqualTo("0");
            assertThat(browser.page().findElements(By.tagName("canvas"))).hasSize(4);
            // The page's content security policy would log any use of another host here.
            assertThat(browser.page().manage().logs().get(LogType.BROWSER)).isEmpty();
        }
    }

    @Test
    void twoTabsAgreeAndEachChangesOnlyWhatWasMovedInIt() throws IOException {
        try (Browser browser = Browser.start(folder, Browser.DESKTOP)) {
            open(browser);
            String first = browser.page().getWindowHandle();
            browser.page().switchTo().newWindow(WindowType.WINDOW);
            open(browser);
            String second = browser.page().getWindowHandle();

            browser.element("outage").click();
            browser.page().switchTo().window(first);
            browser.element("errors").sendKeys(Keys.ARROW_LEFT);
            browser.element("slow").sendKeys(Keys.ARROW_RIGHT);
            browser.element("throttled").sendKeys(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT);

            eventually(() -> assertThat(upstream.weather()).isEqualTo(new Weather(true, 10, 20, 5)));
            for (String tab : List.of(first, second)) {
                browser.page().switchTo().window(tab);
                eventually(() -> assertThat(browser.text("weather"))
                        .containsIgnoringWhitespaces("Errors 20%", "Slowness 5%", "Throttling 10%"));
                eventually(
                        () -> assertThat(browser.element("outage").isSelected()).isTrue());
            }
        }
    }

    @Test
    void aSelectionInTheTableOutlastsNewNumbers() throws IOException {
        try (Browser browser = Browser.start(folder, Browser.DESKTOP)) {
            open(browser);
            String numbers = browser.text("methods");
            browser.page().executeScript("getSelection().selectAllChildren(document.querySelector('#methods td'))");

            eventually(() -> assertThat(browser.text("methods")).isNotEqualTo(numbers));

            assertThat(browser.page().executeScript("return getSelection().toString()"))
                    .isEqualTo("Agent.raise");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {390, 1024})
    void aNarrowWindowCutsNothingOffAndShowsEachChartWithTheControls(int width) throws IOException {
        try (Browser browser = Browser.start(folder, width)) {
            open(browser);

            assertThat(browser.page()
                            .executeScript("return document.documentElement.scrollWidth <= innerWidth && innerWidth"))
                    .isEqualTo((long) width);
            assertThat(browser.page().executeScript("""
                    return [...document.querySelectorAll('#table td, .u-legend tr, canvas')]
                      .filter(each => each.getBoundingClientRect().right > each.closest('.card').getBoundingClientRect().right)
                      .map(each => each.textContent)
                    """))
                    .as("what leaves its card")
                    .isEqualTo(List.of());
            for (String chart : List.of("success", "attempts", "budget", "backlog")) {
                assertThat(browser.page().executeScript("""
                        arguments[0].scrollIntoView({ block: 'end' });
                        return [arguments[0], ...document.querySelectorAll('input')].every(each => {
                          const { x, y, width, height } = each.getBoundingClientRect();
                          return each.contains(document.elementFromPoint(x + width / 2, y + height / 2));
                        });
                        """, browser.element(chart)))
                        .as("%s is in view with the controls", chart)
                        .isEqualTo(true);
            }
        }
    }

    private void open(Browser browser) {
        upstream.weather(new Weather(false, 0, 25, 0));
        browser.open(port);
        browser.awaitStatus("Live");
    }
}
