#!/usr/bin/env bash
# make-secrets.sh FOLDER [HOST]: random passwords, an operator's token, and a self-signed certificate for localhost
# and HOST. The folder must be new.
set -euo pipefail
mkdir -m 700 "${1:?name a new folder}"
cd "$1"
for name in admin-token metrics-password database-password dashboards-password postgres-password grafana-password; do
  openssl rand -hex 32 | tr -d '\n' >"$name"
done
printf 'postgresql://ballast_service:%s@postgres/ballast' "$(cat database-password)" >database-url
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 825 -subj /CN=ballast \
  -addext "subjectAltName=DNS:localhost,IP:127.0.0.1,DNS:${2:-ballast-server}" -keyout tls.key -out tls.crt 2>/dev/null
# The containers read them as other users; the folder is what keeps this machine's other users out.
chmod 644 ./*
