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
buf breaking proto --against <(git archive "$BALLAST_RELEASE:proto" | buf build -#format=tar -o -)#format=binpb
files run .ci/run '*.sh' | xargs -0 shellcheck --external-sources
ruff check --quiet
ruff format --check --quiet
mypy
scripts/lint_deploy.sh
python scripts/tidy.py "$@"
echo "The linters found nothing." >&2
