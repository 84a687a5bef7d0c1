#!/usr/bin/env bash
# Run by ./run test. The unit tests run beside the system tests, which spend much of their time waiting.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

ctest --test-dir build/release --output-on-failure --no-tests=error >build/unit-tests.log 2>&1 &
unit_tests=$!
trap 'kill "$unit_tests"' INT TERM

status=0
# A file's tests stay in one process, since they share fixtures that are slow to make.
.env/test/bin/python -m pytest --numprocesses "$(nproc)" --maxprocesses 4 --dist loadfile || status=$?
wait "$unit_tests" || status=$?
cat build/unit-tests.log
exit "$status"
