#!/usr/bin/env bash
# Run by ./run lint. With arguments, clang-tidy checks only those files.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
PATH="$PWD/.env/lint/bin:$PATH"

files() {
  git ls-files -z --cached --others --exclude-standard "$@"
}

files '*.cpp' '*.h' | xargs -0 clang-format --dry-run --Werror
buf lint proto
buf format --diff --exit-code proto
# Against the last release; until there is one, against the last commit that changed buf.yaml.
base=$(git describe --tags --abbrev=0 --match 'v*' 2>/dev/null || git log -1 --format=%H -- proto/buf.yaml)
buf breaking proto --against <(git archive "$base:proto" | buf build -#format=tar -o -)#format=binpb
files run .ci/run '*.sh' | xargs -0 shellcheck --external-sources
ruff check --quiet
ruff format --check --quiet
mypy
scripts/lint_deploy.sh
python scripts/tidy.py "$@"
echo "The linters found nothing." >&2
