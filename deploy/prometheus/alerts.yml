# docs/runbook.md has an entry for each alert. Every server reports the same data, hence `max`.
groups:
  - name: ballast
    rules:
      - alert: BallastDown
        expr: (max(ballast_database_up) or vector(0)) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No server can reach the database., runbook: "docs/runbook.md#ballastdown"}
      - alert: BallastErrors
        expr: sum(increase(ballast_calls_total{code=~"INTERNAL|DATA_LOSS"}[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: Calls fail inside Ballast., runbook: "docs/runbook.md#ballasterrors"}
      - alert: BallastStalePrices
        expr: max(ballast_price_age_seconds) > 4 * 86400 or max(ballast_stale_assets_in_use) > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: Prices are too old for a decision., runbook: "docs/runbook.md#ballaststaleprices"}
      - alert: BallastHeldPrices
        expr: max(ballast_held_assets_in_use) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: A held price will stop a portfolio., runbook: "docs/runbook.md#ballastheldprices"}
      - alert: BallastMissedRebalance
        expr: max(ballast_rebalance_age_seconds) > 38 * 86400
        for: 1h
        labels: {severity: critical}
        annotations: {summary: A portfolio missed its month., runbook: "docs/runbook.md#ballastmissedrebalance"}
      - alert: BallastStuckJob
        expr: max(ballast_job_stalled_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations: {summary: A job is not advancing., runbook: "docs/runbook.md#ballaststuckjob"}
      - alert: BallastOldModel
        expr: max by (name) (ballast_model_age_seconds) > 400 * 86400
        for: 1h
        labels: {severity: warning}
        annotations: {summary: A serving model is over a year old., runbook: "docs/runbook.md#ballastoldmodel"}
      - alert: BallastRetrainingFailed
        expr: max(ballast_retraining_failures) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: A scheduled retraining failed., runbook: "docs/runbook.md#ballastretrainingfailed"}
      - alert: BallastRiskAboveForecast
        expr: max(ballast_risk_ratio) > 1.5
        for: 1h
        labels: {severity: warning}
        annotations: {summary: Realised risk is far above forecast., runbook: "docs/runbook.md#ballastriskaboveforecast"}
