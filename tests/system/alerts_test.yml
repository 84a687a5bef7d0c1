# For `promtool test rules`: each alert is quiet before its trouble, and fires after.
rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  - name: a database that stays away
    interval: 1m
    input_series: [{series: 'ballast_database_up', values: 1x9 0x20}]
    alert_rule_test:
      - {alertname: BallastDown, eval_time: 11m, exp_alerts: []}
      - alertname: BallastDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No server can reach the database., runbook: "docs/runbook.md#ballastdown"}
  - name: no server to scrape
    interval: 1m
    input_series: [{series: 'ballast_database_up', values: 1x9 stale}]
    alert_rule_test:
      - {alertname: BallastDown, eval_time: 11m, exp_alerts: []}
      - alertname: BallastDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No server can reach the database., runbook: "docs/runbook.md#ballastdown"}
  - name: an internal error
    interval: 1m
    input_series: [{series: 'ballast_calls_total{code="INTERNAL"}', values: 1x9 2x20}]
    alert_rule_test:
      - {alertname: BallastErrors, eval_time: 9m, exp_alerts: []}
      - alertname: BallastErrors
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Calls fail inside Ballast., runbook: "docs/runbook.md#ballasterrors"}
  - name: five days without prices
    interval: 1m
    input_series: [{series: 'ballast_price_age_seconds', values: 345600x99 432000x99}]
    alert_rule_test:
      - {alertname: BallastStalePrices, eval_time: 99m, exp_alerts: []}
      - alertname: BallastStalePrices
        eval_time: 165m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Prices are too old for a decision., runbook: "docs/runbook.md#ballaststaleprices"}
  - name: one stale holding
    interval: 1m
    input_series: [{series: 'ballast_stale_assets_in_use', values: 0x99 1x99}]
    alert_rule_test:
      - {alertname: BallastStalePrices, eval_time: 99m, exp_alerts: []}
      - alertname: BallastStalePrices
        eval_time: 165m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Prices are too old for a decision., runbook: "docs/runbook.md#ballaststaleprices"}
  - name: a held holding
    interval: 1m
    input_series: [{series: 'ballast_held_assets_in_use', values: 0x9 1x20}]
    alert_rule_test:
      - {alertname: BallastHeldPrices, eval_time: 9m, exp_alerts: []}
      - alertname: BallastHeldPrices
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A held price will stop a portfolio., runbook: "docs/runbook.md#ballastheldprices"}
  - name: 39 days without a decision
    interval: 1m
    input_series: [{series: 'ballast_rebalance_age_seconds', values: 3024000x99 3369600x99}]
    alert_rule_test:
      - {alertname: BallastMissedRebalance, eval_time: 99m, exp_alerts: []}
      - alertname: BallastMissedRebalance
        eval_time: 165m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: A portfolio missed its month., runbook: "docs/runbook.md#ballastmissedrebalance"}
  - name: a job that stands still
    interval: 1m
    input_series: [{series: 'ballast_job_stalled_seconds', values: 0+60x30}]
    alert_rule_test:
      - {alertname: BallastStuckJob, eval_time: 15m, exp_alerts: []}
      - alertname: BallastStuckJob
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A job is not advancing., runbook: "docs/runbook.md#ballaststuckjob"}
  - name: a model of 401 days
    interval: 1m
    input_series: [{series: 'ballast_model_age_seconds{name="nsrdmm"}', values: 31536000x99 34646400x99}]
    alert_rule_test:
      - {alertname: BallastOldModel, eval_time: 99m, exp_alerts: []}
      - alertname: BallastOldModel
        eval_time: 165m
        exp_alerts:
          - exp_labels: {severity: warning, name: nsrdmm}
            exp_annotations: {summary: A serving model is over a year old., runbook: "docs/runbook.md#ballastoldmodel"}
  - name: a retraining that fails and is then mended
    interval: 1m
    input_series: [{series: 'ballast_retraining_failures', values: 0x9 1x20 0x9}]
    alert_rule_test:
      - {alertname: BallastRetrainingFailed, eval_time: 9m, exp_alerts: []}
      - alertname: BallastRetrainingFailed
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A scheduled retraining failed., runbook: "docs/runbook.md#ballastretrainingfailed"}
      - {alertname: BallastRetrainingFailed, eval_time: 33m, exp_alerts: []}
  - name: twice the forecast risk
    interval: 1m
    input_series: [{series: 'ballast_risk_ratio', values: 1.3x99 2x99}]
    alert_rule_test:
      - {alertname: BallastRiskAboveForecast, eval_time: 99m, exp_alerts: []}
      - alertname: BallastRiskAboveForecast
        eval_time: 165m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Realised risk is far above forecast., runbook: "docs/runbook.md#ballastriskaboveforecast"}
