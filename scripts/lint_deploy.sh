#!/usr/bin/env bash
# Run by ./run lint: checks deploy/ with each tool's own validator.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
PATH="$PWD/.env/tools/bin:$PATH"

docker-compose --file deploy/compose.yml config --quiet
helm lint --quiet --strict deploy/helm/ballast --set existingSecret=mine,gpuTrainer.replicas=1,clientCertificates=true
rattler-build build --recipe deploy/conda --render-only --output-dir build/package --quiet >/dev/null
npm install --prefix scripts/grafana --silent --no-package-lock --ignore-scripts --no-audit --no-fund
node scripts/grafana/validate.mjs deploy/grafana/dashboards/*.json
