apiVersion: 1
providers:
  - name: Ballast
    folder: Ballast
    options:
      path: /etc/grafana/dashboards
