#!/usr/bin/env bash
# Run once by PostgreSQL's image, or by hand as a superuser: makes Ballast's database, its owner and Grafana's role.
set -euo pipefail
psql --quiet --no-psqlrc --set ON_ERROR_STOP=1 --set secrets="${BALLAST_SECRETS:-/run/secrets}" "$@" <<'END'
\set owner `cat :'secrets'/database-password`
\set reader `cat :'secrets'/dashboards-password`
CREATE ROLE ballast_service LOGIN PASSWORD :'owner';
CREATE ROLE ballast_dashboards LOGIN PASSWORD :'reader' CONNECTION LIMIT 20;
ALTER ROLE ballast_dashboards SET statement_timeout = '30s';
CREATE DATABASE ballast OWNER ballast_service;
REVOKE ALL ON DATABASE ballast FROM PUBLIC;
GRANT CONNECT ON DATABASE ballast TO ballast_dashboards;
END
