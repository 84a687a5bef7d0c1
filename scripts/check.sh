#!/usr/bin/env bash
# Run by ./run check: the checks that are too long for CI.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
pytest=(.env/test/bin/python -m pytest -s)

[ $# -gt 0 ] || set -- properties sanitize chaos soak docs packages
for name in "$@"; do
  echo "Checking: $name" >&2
  case $name in
    properties)
      BALLAST_TEST_EFFORT=20 build/release/bin/core_tests --gtest_brief=1 --gtest_filter='Quadratic.*:Rounding.*:Strategies/*'
      ;;
    sanitize) (
      export ASAN_OPTIONS=detect_container_overflow=0
      BALLAST_TEST_EFFORT=30 build/sanitize/bin/client_tests --gtest_brief=1
      build/sanitize/bin/core_tests --gtest_brief=1
      BALLAST_BIN="$PWD/build/sanitize/bin" BALLAST_TEST_EFFORT=5 "${pytest[@]}" tests/system/test_malformed.py
    ) ;;
    chaos) BALLAST_TEST_EFFORT=10 "${pytest[@]}" tests/system/test_chaos.py ;;
    soak | docs | packages) "${pytest[@]}" -m long "tests/system/test_$name.py" ;;
    *)
      echo "There is no check $name; choose from properties, sanitize, chaos, soak, docs and packages." >&2
      exit 2
      ;;
  esac
done
