apiVersion: 1
datasources:
  - name: Ballast PostgreSQL
    uid: ballast-postgres
    type: grafana-postgresql-datasource
    url: postgres:5432
    user: ballast_dashboards
    jsonData:
      database: ballast
      sslmode: disable
    secureJsonData:
      password: $__file{/run/secrets/dashboards-password}
  - name: Ballast Prometheus
    uid: ballast-prometheus
    type: prometheus
    url: http://prometheus:9090
