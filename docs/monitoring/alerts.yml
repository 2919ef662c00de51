# Prometheus rules for Transient Retry. Check them with: promtool test rules alerts.test.yml
groups:
  - name: transient-retry
    rules:
      # A series is born with its first give-up, and increase() cannot see that one. So a series counts whole if its
      # process is younger than the window, or if a good scrape at the start of the window did not have it.
      - record: transient_retry:give_ups:increase5m
        expr: |
          sum by (application, policy, method, outcome) (
              transient_retry_calls_seconds_count{outcome=~"exhausted|timeout|budget|nested|unsafe"}
                and on (job, instance) process_uptime_seconds < 300
            or
              transient_retry_calls_seconds_count{outcome=~"exhausted|timeout|budget|nested|unsafe"}
                unless transient_retry_calls_seconds_count offset 5m
                and on (job, instance) up offset 5m == 1
            or
              increase(transient_retry_calls_seconds_count{outcome=~"exhausted|timeout|budget|nested|unsafe"}[5m])
          )

      - alert: RetryGivingUp
        expr: sum without (outcome) (transient_retry:give_ups:increase5m{outcome=~"exhausted|timeout|nested"}) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.method }} (policy {{ $labels.policy }}) gives up: its faults outlast its retries."

      # The gauge refills between scrapes, so a refused retry is the surer sign.
      - alert: RetryBudgetEmpty
        expr: sum without (outcome) (transient_retry:give_ups:increase5m{outcome="budget"}) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.method }} (policy {{ $labels.policy }}) has spent its budget: the dependency is down."

      # A breaker closes only when a call probes, so one that no call comes to stays open and says nothing.
      - alert: RetryBreakerOpen
        expr: |
          max by (application, policy, method) (transient_retry_breaker_open > 0)
            and sum by (application, policy, method) (rate(transient_retry_attempts_seconds_count[5m])) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.method }} (policy {{ $labels.policy }}) has an open breaker: its calls fail at once."

      - alert: RetryUnsafeGiveUp
        expr: sum without (outcome) (transient_retry:give_ups:increase5m{outcome="unsafe"}) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.method }} (policy {{ $labels.policy }}) failed but may have taken effect: reconcile it."

      # Every node reports the count of the one shared table, hence max and not sum. ">= 0" drops NaN.
      - record: transient_retry:stored:max
        expr: max by (application, policy) (transient_retry_stored >= 0)

      - record: transient_retry:dead_letters:max
        expr: max by (application, policy) (transient_retry_dead_letters >= 0)

      - alert: RetryBacklogGrowing
        expr: transient_retry:stored:max > min_over_time(transient_retry:stored:max[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Calls of policy {{ $labels.policy }} are stored faster than they are delivered."

      - alert: RetryNewDeadLetters
        expr: transient_retry:dead_letters:max > min_over_time(transient_retry:dead_letters:max[15m])
        labels:
          severity: critical
        annotations:
          summary: "Policy {{ $labels.policy }} has new dead letters, which run only if someone replays them."
