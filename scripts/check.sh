#!/usr/bin/env bash
# Run by ./run check: the checks that are too long for CI.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export ASAN_OPTIONS=detect_container_overflow=0

echo "The property tests, on 20 times as many cases" >&2
BALLAST_TEST_EFFORT=20 build/release/bin/core_tests --gtest_brief=1 --gtest_filter='Quadratic.*:Strategies/*'

echo "The file readers, fuzzed under ASan and UBSan" >&2
BALLAST_TEST_EFFORT=30 build/sanitize/bin/client_tests --gtest_brief=1

echo "The core's tests under ASan and UBSan" >&2
build/sanitize/bin/core_tests --gtest_brief=1
