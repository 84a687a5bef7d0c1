#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include <gtest/gtest.h>

#include "core/base/date.h"
#include "core/base/errors.h"

namespace ballast::test {

inline Date day(std::string_view text) {
  return parse_date("a test's date", text);
}

/// Whether `work` throws an Error with this reason and each of these words in its message.
inline ::testing::AssertionResult fails(const std::function<void()>& work, std::string_view reason,
                                        std::initializer_list<std::string_view> words = {}) {
  try {
    work();
  } catch (const Error& error) {
    bool matches = error.reason() == reason;
    for (const std::string_view word : words)
      matches = matches && std::string_view(error.what()).find(word) != std::string_view::npos;
    return ::testing::AssertionResult(matches) << error.reason() << ": " << error.what();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

/// A strategy's name as part of a test's.
inline std::string identifier(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

/// How many cases a seeded property test tries: `usual`, times BALLAST_TEST_EFFORT if that is set.
inline int cases(int usual) {
  const char* effort = std::getenv("BALLAST_TEST_EFFORT");
  return usual * (effort == nullptr ? 1 : std::stoi(effort));
}

}  // namespace ballast::test

/// EXPECT_FAILS(expression, reason, words...)
#define EXPECT_FAILS(expression, reason, ...) \
  EXPECT_TRUE(::ballast::test::fails([&] { static_cast<void>(expression); }, reason, {__VA_ARGS__}))
