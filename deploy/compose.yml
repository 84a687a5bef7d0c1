# One machine's whole stack. docs/deployment.md says how to start it.
name: ballast

x-program: &program
  image: ballast
  pull_policy: build
  build: {context: .., dockerfile: docker/Dockerfile}
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  stop_grace_period: 30s
  logging: {driver: local}
  depends_on:
    postgres: {condition: service_healthy}

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password
    secrets: [postgres-password, database-password, dashboards-password]
    volumes:
      - postgres:/var/lib/postgresql
      - ./postgres/init.sh:/docker-entrypoint-initdb.d/ballast.sh:ro
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 2s
      retries: 60

  server:
    <<: *program
    command: [ballast-server]
    environment:
      BALLAST_DATABASE_URL_FILE: /run/secrets/database-url
      BALLAST_LISTEN: 0.0.0.0:7411
      BALLAST_TLS_CERT_FILE: /run/secrets/tls.crt
      BALLAST_TLS_KEY_FILE: /run/secrets/tls.key
      BALLAST_ADMIN_TOKEN_FILE: /run/secrets/admin-token
      BALLAST_METRICS_LISTEN: 0.0.0.0:7412
      BALLAST_METRICS_PASSWORD_FILE: /run/secrets/metrics-password
    secrets: [database-url, tls.crt, tls.key, admin-token, metrics-password]
    ports: ["127.0.0.1:7411:7411"]

  trainer:
    <<: *program
    command: [ballast-trainer]
    environment:
      BALLAST_DATABASE_URL_FILE: /run/secrets/database-url
    secrets: [database-url]

  prometheus:
    image: prom/prometheus:v2.55.1
    restart: unless-stopped
    secrets: [metrics-password]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.2.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
    secrets: [grafana-password, dashboards-password]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

volumes: {postgres: {}, prometheus: {}, grafana: {}}

secrets:
  admin-token: {file: secrets/admin-token}
  dashboards-password: {file: secrets/dashboards-password}
  database-password: {file: secrets/database-password}
  database-url: {file: secrets/database-url}
  grafana-password: {file: secrets/grafana-password}
  metrics-password: {file: secrets/metrics-password}
  postgres-password: {file: secrets/postgres-password}
  tls.crt: {file: secrets/tls.crt}
  tls.key: {file: secrets/tls.key}
