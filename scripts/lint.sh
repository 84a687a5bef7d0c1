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
shellcheck --external-sources run .ci/run scripts/*.sh
ruff check --quiet
ruff format --check --quiet
mypy
python scripts/tidy.py "$@"
echo "The linters found nothing." >&2
