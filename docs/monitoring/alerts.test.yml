# Run with: promtool test rules alerts.test.yml
# Samples are one minute apart. A check with no exp_alerts requires the alert to be quiet.
rule_files: [alerts.yml]

tests:
  - name: the very first give-up fires, and the alert ends when no more follow
    interval: 1m
    input_series:
      - series: 'up{job="shop",instance="a"}'
        values: 1x60
      - series: 'process_uptime_seconds{job="shop",instance="a"}'
        values: 9000+60x60
      - series: 'transient_retry_calls_seconds_count{job="shop",instance="a",application="shop",policy="stock",method="Shop.stock",outcome="exhausted"}'
        values: _x10 1x50
    alert_rule_test:
      - { eval_time: 9m, alertname: RetryGivingUp }
      - eval_time: 10m
        alertname: RetryGivingUp
        exp_alerts: &RetryGivingUp
          - exp_labels: { severity: warning, application: shop, policy: stock, method: Shop.stock }
            exp_annotations: { summary: "Shop.stock (policy stock) gives up: its faults outlast its retries." }
      - { eval_time: 10m, alertname: RetryBudgetEmpty }
      - { eval_time: 10m, alertname: RetryUnsafeGiveUp }
      - { eval_time: 14m, alertname: RetryGivingUp, exp_alerts: *RetryGivingUp }
      - { eval_time: 16m, alertname: RetryGivingUp }

  - name: a later give-up fires
    interval: 1m
    input_series:
      - series: 'up{job="shop",instance="a"}'
        values: 1x60
      - series: 'process_uptime_seconds{job="shop",instance="a"}'
        values: 9000+60x60
      - series: 'transient_retry_calls_seconds_count{job="shop",instance="a",application="shop",policy="stock",method="Shop.stock",outcome="timeout"}'
        values: 7x19 8x40
    alert_rule_test:
      - { eval_time: 19m, alertname: RetryGivingUp }
      - { eval_time: 20m, alertname: RetryGivingUp, exp_alerts: *RetryGivingUp }
      - { eval_time: 26m, alertname: RetryGivingUp }

  - name: a give-up after a restart fires, though the count is the same as before
    interval: 1m
    input_series:
      - series: 'up{job="shop",instance="a"}'
        values: 1x19 0 1x39
      - series: 'process_uptime_seconds{job="shop",instance="a"}'
        values: 9000+60x19 stale 30+60x39
      - series: 'transient_retry_calls_seconds_count{job="shop",instance="a",application="shop",policy="stock",method="Shop.stock",outcome="exhausted"}'
        values: 1x19 stale 1x39
    alert_rule_test:
      - { eval_time: 19m, alertname: RetryGivingUp }
      - { eval_time: 21m, alertname: RetryGivingUp, exp_alerts: *RetryGivingUp }
      - { eval_time: 28m, alertname: RetryGivingUp }

  - name: a failed scrape, or a new Prometheus, does not make old give-ups new
    interval: 1m
    input_series:
      - series: 'up{job="shop",instance="a"}'
        values: 1x19 0 1x39
      - series: 'process_uptime_seconds{job="shop",instance="a"}'
        values: 9000+60x19 stale 10260+60x39
      - series: 'transient_retry_calls_seconds_count{job="shop",instance="a",application="shop",policy="stock",method="Shop.stock",outcome="exhausted"}'
        values: 3x19 stale 3x39
    alert_rule_test:
      - { eval_time: 1m, alertname: RetryGivingUp }
      - { eval_time: 21m, alertname: RetryGivingUp }
      - { eval_time: 25m, alertname: RetryGivingUp }

  - name: calls that succeed, are stored or fail for good are no give-ups
    interval: 1m
    input_series:
      - series: 'up{job="shop",instance="a"}'
        values: 1x60
      - series: 'process_uptime_seconds{job="shop",instance="a"}'
        values: 9000+60x60
      - series: 'transient_retry_calls_seconds_count{job="shop",instance="a",application="shop",policy="stock",method="Shop.stock",outcome="success"}'
        values: 0+9x60
      - series: 'transient_retry_calls_seconds_count{job="shop",instance="a",application="shop",policy="stock",method="Shop.stock",outcome="success_after_retry"}'
        values: 0+9x60
      - series: 'transient_retry_calls_seconds_count{job="shop",instance="a",application="shop",policy="stock",method="Shop.stock",outcome="stored"}'
        values: 0+9x60
      - series: 'transient_retry_calls_seconds_count{job="shop",instance="a",application="shop",policy="stock",method="Shop.stock",outcome="permanent"}'
        values: 0+9x60
    alert_rule_test:
      - { eval_time: 20m, alertname: RetryGivingUp }
      - { eval_time: 20m, alertname: RetryBudgetEmpty }
      - { eval_time: 20m, alertname: RetryUnsafeGiveUp }

  - name: the first retry that the budget refuses fires
    interval: 1m
    input_series:
      - series: 'up{job="shop",instance="a"}'
        values: 1x60
      - series: 'process_uptime_seconds{job="shop",instance="a"}'
        values: 9000+60x60
      - series: 'transient_retry_calls_seconds_count{job="shop",instance="a",application="shop",policy="stock",method="Shop.stock",outcome="budget"}'
        values: _x10 1x50
    alert_rule_test:
      - { eval_time: 9m, alertname: RetryBudgetEmpty }
      - eval_time: 10m
        alertname: RetryBudgetEmpty
        exp_alerts: &RetryBudgetEmpty
          - exp_labels: { severity: critical, application: shop, policy: stock, method: Shop.stock }
            exp_annotations: { summary: "Shop.stock (policy stock) has spent its budget: the dependency is down." }
      - { eval_time: 10m, alertname: RetryGivingUp }
      - { eval_time: 16m, alertname: RetryBudgetEmpty }

  - name: the first unsafe give-up fires
    interval: 1m
    input_series:
      - series: 'up{job="shop",instance="a"}'
        values: 1x60
      - series: 'process_uptime_seconds{job="shop",instance="a"}'
        values: 9000+60x60
      - series: 'transient_retry_calls_seconds_count{job="shop",instance="a",application="shop",policy="stock",method="Shop.stock",outcome="unsafe"}'
        values: _x10 1x50
    alert_rule_test:
      - { eval_time: 9m, alertname: RetryUnsafeGiveUp }
      - eval_time: 10m
        alertname: RetryUnsafeGiveUp
        exp_alerts: &RetryUnsafeGiveUp
          - exp_labels: { severity: warning, application: shop, policy: stock, method: Shop.stock }
            exp_annotations: { summary: "Shop.stock (policy stock) failed but may have taken effect: reconcile it." }
      - { eval_time: 10m, alertname: RetryGivingUp }
      - { eval_time: 16m, alertname: RetryUnsafeGiveUp }

  - name: a backlog that grows for a quarter of an hour fires, until it drains
    interval: 1m
    input_series:
      - series: 'transient_retry_stored{job="shop",instance="a",application="shop",policy="alarms"}'
        values: 0+10x30 200 100 0x27
      - series: 'transient_retry_stored{job="shop",instance="b",application="shop",policy="alarms"}'
        values: NaN NaN NaN
    alert_rule_test:
      - { eval_time: 10m, alertname: RetryBacklogGrowing }
      - eval_time: 17m
        alertname: RetryBacklogGrowing
        exp_alerts: &RetryBacklogGrowing
          - exp_labels: { severity: warning, application: shop, policy: alarms }
            exp_annotations: { summary: "Calls of policy alarms are stored faster than they are delivered." }
      - { eval_time: 32m, alertname: RetryBacklogGrowing }

  - name: a backlog that jumps once and stays is quiet
    interval: 1m
    input_series:
      - series: 'transient_retry_stored{job="shop",instance="a",application="shop",policy="alarms"}'
        values: 0 500x59
    alert_rule_test:
      - { eval_time: 9m, alertname: RetryBacklogGrowing }
      - { eval_time: 17m, alertname: RetryBacklogGrowing }
      - { eval_time: 30m, alertname: RetryBacklogGrowing }

  - name: a new dead letter fires for a quarter of an hour, and an old one does not
    interval: 1m
    input_series:
      - series: 'transient_retry_dead_letters{job="shop",instance="a",application="shop",policy="alarms"}'
        values: 2x19 3x40
    alert_rule_test:
      - { eval_time: 19m, alertname: RetryNewDeadLetters }
      - eval_time: 20m
        alertname: RetryNewDeadLetters
        exp_alerts: &RetryNewDeadLetters
          - exp_labels: { severity: critical, application: shop, policy: alarms }
            exp_annotations: { summary: "Policy alarms has new dead letters, which run only if someone replays them." }
      - { eval_time: 33m, alertname: RetryNewDeadLetters, exp_alerts: *RetryNewDeadLetters }
      - { eval_time: 36m, alertname: RetryNewDeadLetters }

  - name: a dead letter that follows a clean-up fires
    interval: 1m
    input_series:
      - series: 'transient_retry_dead_letters{job="shop",instance="a",application="shop",policy="alarms"}'
        values: 5x19 0 0 1x38
    alert_rule_test:
      - { eval_time: 21m, alertname: RetryNewDeadLetters }
      - { eval_time: 22m, alertname: RetryNewDeadLetters, exp_alerts: *RetryNewDeadLetters }

  - name: a node that joins reports the same dead letters, not new ones
    interval: 1m
    input_series:
      - series: 'transient_retry_dead_letters{job="shop",instance="a",application="shop",policy="alarms"}'
        values: 2x60
      - series: 'transient_retry_dead_letters{job="shop",instance="b",application="shop",policy="alarms"}'
        values: _x20 NaN 2x39
    alert_rule_test:
      - { eval_time: 20m, alertname: RetryNewDeadLetters }
      - { eval_time: 22m, alertname: RetryNewDeadLetters }

  - name: a breaker fires once it has been open for a minute, until it closes or calls stop coming
    interval: 1m
    input_series:
      - series: 'transient_retry_breaker_open{job="shop",instance="a",application="shop",policy="stock",method="Shop.stock"}'
        values: NaN 0x8 1x4 0x4 1x40
      - series: 'transient_retry_attempts_seconds_count{job="shop",instance="a",application="shop",policy="stock",method="Shop.stock"}'
        values: 0+12x30 360x30
    alert_rule_test:
      - { eval_time: 10m, alertname: RetryBreakerOpen }
      - eval_time: 11m
        alertname: RetryBreakerOpen
        exp_alerts: &RetryBreakerOpen
          - exp_labels: { severity: critical, application: shop, policy: stock, method: Shop.stock }
            exp_annotations: { summary: "Shop.stock (policy stock) has an open breaker: its calls fail at once." }
      - { eval_time: 15m, alertname: RetryBreakerOpen }
      - { eval_time: 30m, alertname: RetryBreakerOpen, exp_alerts: *RetryBreakerOpen }
      - { eval_time: 40m, alertname: RetryBreakerOpen }
