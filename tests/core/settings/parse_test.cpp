#include "core/settings/parse.h"

#include "tests/support/expect.h"

namespace ballast {
namespace {

constexpr NumberOption kRate{"rate", 1e-4, 1e-8, 1, "A rate."};
constexpr OptionalNumberOption kTarget{"target", -1, 1, "A target."};
constexpr IntegerOption kSteps{"steps", 7, 1, 9, "Some steps."};
constexpr FlagOption kShorts{"shorts", false, "Whether to sell short."};
constexpr ChoiceOption kRisk{"risk", "sample", {"sample", "learned"}, "A forecaster."};
constexpr TextOption kModel{"model", "latest", "A model."};

ParsedSettings parsed(const SettingMap& given) {
  return parse("x", {kRate, kTarget, kSteps, kShorts, kRisk, Option(kModel).only_when(kRisk, "learned")}, given);
}

TEST(Settings, TakeTheirDefaults) {
  const ParsedSettings settings = parsed({});
  EXPECT_EQ(settings[kRate], 1e-4);
  EXPECT_EQ(settings[kTarget], std::nullopt);
  EXPECT_EQ(settings[kSteps], 7);
  EXPECT_FALSE(settings[kShorts]);
  EXPECT_EQ(settings[kRisk], "sample");
  EXPECT_EQ(settings.texts(), (SettingMap{{"rate", "1e-04"}, {"steps", "7"}, {"shorts", "false"}, {"risk", "sample"}}));
}

TEST(Settings, AreStoredAsGivenExceptThatWordsAreInLowerCase) {
  const SettingMap given = {{"rate", "0.50"},   {"target", "-1"},    {"steps", "9.0"},
                            {"shorts", "TRUE"}, {"risk", "Learned"}, {"model", "Mine"}};
  const ParsedSettings settings = parsed(given);
  EXPECT_EQ(settings[kRate], 0.5);
  EXPECT_EQ(settings[kTarget], -1);
  EXPECT_EQ(settings[kSteps], 9);
  EXPECT_TRUE(settings[kShorts]);
  EXPECT_EQ(settings[kModel], "Mine");
  SettingMap stored = given;
  stored["shorts"] = "true";
  stored["risk"] = "learned";
  EXPECT_EQ(settings.texts(), stored);
}

TEST(Settings, NameTheKeyTheValueAndTheRule) {
  EXPECT_FAILS(parsed({{"steps", "1.5"}}), "INVALID_SETTING", "x: steps is '1.5'", "a whole number from 1 to 9");
  EXPECT_FAILS(parsed({{"steps", "10"}}), "INVALID_SETTING", "steps");
  EXPECT_FAILS(parsed({{"rate", "nan"}}), "INVALID_SETTING", "a number from 1e-08 to 1");
  EXPECT_FAILS(parsed({{"target", "-1.01"}}), "INVALID_SETTING", "a number from -1 to 1");
  EXPECT_FAILS(parsed({{"shorts", "yes"}}), "INVALID_SETTING", "one of false, true");
  EXPECT_FAILS(parsed({{"risk", ""}}), "INVALID_SETTING", "one of sample, learned");
  EXPECT_FAILS(parsed({{"stpes", "3"}}), "UNKNOWN_SETTING", "'stpes'", "rate, target, steps, shorts, risk");
  EXPECT_FAILS(parse_settings({"a=1", "a=2"}), "INVALID_SETTING", "twice");
}

TEST(Settings, ExistOnlyWhileTheirConditionHolds) {
  EXPECT_EQ(parsed({{"risk", "learned"}}).texts().at("model"), "latest");
  EXPECT_FAILS(parsed({{"model", "mine"}}), "UNKNOWN_SETTING", "'model'");
  EXPECT_FAILS(parsed({})[kModel], "UNDECLARED_SETTING", "model");
}

TEST(Settings, MayHaveAnotherDefaultForAnotherOwner) {
  const Options options = {with_default(kSteps, 3), with_default(kRisk, "learned")};
  EXPECT_EQ(parse("y", options, {})[kSteps], 3);
  EXPECT_EQ(parse("y", options, {})[kRisk], "learned");
  EXPECT_EQ(options[1].range_text(), "one of learned, sample");
}

}  // namespace
}  // namespace ballast
