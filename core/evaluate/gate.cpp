#include "core/evaluate/gate.h"

#include <set>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/evaluate/gate_checks.h"
#include "core/forecast/estimators.h"
#include "core/learn/registry/algorithms.h"

namespace ballast::evaluate {
namespace {

using learn::kMonths;

constexpr int kPortfolios = 40;
constexpr std::size_t kPortfolioSize = 10;
/// On fewer assets, one asset's year decides the verdict.
constexpr std::size_t kFewestAssets = 5;

/// Draws the portfolios from the assets that are usable through the held-out months and the year before them.
Finding hold_out(const strategy::ModelHandle& candidate, const GateContext& context, std::optional<HeldOut>& held_out) {
  const learn::Periods periods(context.task);
  const int first = periods.validation_end();
  if (first < kMonths) return {false, "the assets share fewer than 24 months"};
  const int last = first + kMonths;
  const std::vector<int> usable = periods.usable(first - kMonths, last);
  // Quarantines and gaps must not leave a minority to speak for the market.
  const auto spans_period = [&](const market::SeriesPtr& series) {
    return series->rows().front().date <= periods.date(std::max(first - kMonths - 2, 0)) &&
           market::fresh(*series, periods.date(last), market::kDefaultMaxAgeDays);
  };
  const std::size_t half = std::ranges::count_if(context.task.assets, spans_period) / 2 + 1;
  const auto* policy = dynamic_cast<const learn::Policy*>(candidate.model.get());
  const std::size_t size = policy != nullptr ? policy->assets() : std::min(usable.size(), kPortfolioSize);
  const std::size_t needed = std::max({kFewestAssets, half, size});
  const std::string seen =
      std::format("{} of the {} assets last through the months from {} to {}", usable.size(),
                  context.task.assets.size(), to_string(periods.date(first) + Days(1)), to_string(periods.date(last)));
  if (usable.size() < needed) return {false, std::format("{}, and {} are needed", seen, needed)};

  Random random(2);
  std::set<std::vector<int>> portfolios;
  for (int i = 0; i < kPortfolios; ++i) {
    std::vector<int> assets = random.sample(usable, size);
    std::ranges::sort(assets);
    portfolios.insert(std::move(assets));
  }
  HeldOut drawn{.threads = context.threads};
  for (int month = first; month <= last; ++month) drawn.dates.push_back(periods.date(month));
  for (const std::vector<int>& assets : portfolios) drawn.portfolios.push_back(periods.view(assets, first, last));
  drawn.default_risks = drawn.forecast(*forecast::estimator(forecast::estimator_names().front()));
  held_out = std::move(drawn);
  return {true, seen};
}

/// Why the two cannot be compared on the candidate's held-out months, or nothing if they can.
std::string obstacle_to_comparison(const strategy::ModelHandle& candidate, const strategy::ModelHandle& serving) {
  // It was trained or validated on those months, and so would have an unfair edge.
  if (last_completed_month(serving.last_seen) > last_completed_month(candidate.last_seen)) {
    return std::format("it has seen prices to {}, and this one only to {}", to_string(serving.last_seen),
                       to_string(candidate.last_seen));
  }
  if (!serving.model) return "its checkpoint cannot be loaded";
  if (serving.algorithm != candidate.algorithm) return "it was trained by " + serving.algorithm;
  return {};
}

}  // namespace

void add_check(GateVerdict& verdict, const std::string& name, const std::string& remedy,
               const std::function<Finding()>& check) {
  Finding finding;
  try {
    finding = check();
  } catch (const Error& error) {
    if (error.fault() == Fault::interrupted || error.fault() == Fault::cancelled || error.fault() == Fault::unavailable)
      throw;
    finding = {false, std::format("it could not be run ({})", error.what())};
  }
  verdict.checks.push_back({name, finding.passed, finding.passed ? finding.text : finding.text + "; " + remedy});
}

HeldOutRisks HeldOut::forecast(const forecast::Forecaster& forecaster) const {
  HeldOutRisks risks(portfolios.size());
  parallel_for(portfolios.size(), threads, [&](std::size_t p) {
    risks[p].reserve(kMonths);
    for (int month = 0; month < kMonths; ++month) {
      if (!risks[p].emplace_back(forecaster.forecast(portfolios[p].at(dates[month])).risk).dense().allFinite())
        throw Refused("GATE_FAILED", "the forecast for {} is not a number", to_string(dates[month]));
    }
  });
  return risks;
}

GateVerdict judge_held_out(const strategy::ModelHandle& candidate, const GateContext& context) {
  GateVerdict verdict;
  std::optional<HeldOut> held_out;
  add_check(verdict, "held-out data", "import more assets' prices, or settle the alerts on those that are stored",
            [&] { return hold_out(candidate, context, held_out); });
  const strategy::ModelHandle* serving = context.serving ? &*context.serving : nullptr;
  if (const std::string obstacle = serving != nullptr ? obstacle_to_comparison(candidate, *serving) : "";
      !obstacle.empty()) {
    add_check(verdict, "comparison with the serving model", "train under another name, or promote this one by force",
              [&] { return Finding{false, std::format("none is possible with model {}: {}", serving->id, obstacle)}; });
    serving = nullptr;
  }
  if (!held_out) return verdict;

  // A risk forecast is compared with the serving one by likelihood, which tells far more than twelve returns do.
  const auto* world = dynamic_cast<const learn::WorldModel*>(candidate.model.get());
  if (world != nullptr) {
    check_forecasts(*world, serving != nullptr ? dynamic_cast<const learn::WorldModel*>(serving->model.get()) : nullptr,
                    *held_out, verdict);
  }
  check_decisions(candidate, world != nullptr ? nullptr : serving, *held_out, context, verdict);
  return verdict;
}

GateVerdict run_gate(const TrainingRun& run, const GateContext& context) {
  const learn::Checkpoint& model = run.result.model;
  const auto is_finite = [](const auto& tensor) {
    return std::ranges::all_of(tensor.second.values, [](float value) { return std::isfinite(value); });
  };
  GateVerdict verdict;
  strategy::ModelHandle candidate{0, model.algorithm, model.algorithm, context.task.until};
  add_check(verdict, "checkpoint", kTrainAgain, [&]() -> Finding {
    if (!std::ranges::all_of(model.tensors, is_finite)) return {false, "some of its weights are not numbers"};
    candidate.model = learn::load_model(learn::decode(learn::encode(model)));
    return {true, "it loads, and its weights are finite"};
  });
  if (!candidate.model) return verdict;
  check_training(run, dynamic_cast<const learn::WorldModel*>(candidate.model.get()) != nullptr, verdict);
  std::ranges::move(judge_held_out(candidate, context).checks, std::back_inserter(verdict.checks));
  return verdict;
}

}  // namespace ballast::evaluate
