#include "core/allocate/diagnosis.h"

#include <cmath>
#include <functional>

#include "core/allocate/linear.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::allocate {
namespace {

constexpr double kSlack = 1e-10;

const char* restriction(const Limits& limits, Index i) {
  if (!limits.may_buy[i] && !limits.may_sell[i]) return "is frozen";
  return limits.may_buy[i] ? "may not be sold" : "may not be bought";
}

void explain_bounds(const Problem& problem) {
  const Limits& limits = problem.limits;
  for (Index i = 0; i < problem.size(); ++i) {
    if (limits.lower[i] > limits.upper[i]) {
      throw Refused("INFEASIBLE", "the maximum weight of {} is {}, below its minimum of {}", limits.assets[i],
                    percent(limits.upper[i]), percent(limits.lower[i]));
    }
    if (problem.lower[i] <= problem.upper[i]) continue;
    const bool above = problem.held[i] > limits.upper[i];
    throw Refused("INFEASIBLE", "{} is held at {} and {}, but its {} weight is {}", limits.assets[i],
                  percent(problem.held[i]), restriction(limits, i), above ? "maximum" : "minimum",
                  percent(above ? limits.upper[i] : limits.lower[i]));
  }
  if (problem.lower.sum() > limits.net().upper + kSlack) {
    throw Refused("INFEASIBLE", "the minimum weights{} add up to {}, but only {} can be invested",
                  problem.lower == limits.lower ? "" : ", with the holdings that may not be sold,",
                  percent(problem.lower.sum()), percent(limits.net().upper));
  }
  if (problem.upper.sum() < limits.net().lower - kSlack) {
    throw Refused("INFEASIBLE",
                  "the maximum weights{} add up to {}, but {} must be invested; raise them, or lower min_net to "
                  "leave the rest in cash",
                  problem.upper == limits.upper ? "" : ", with the holdings that may not be bought,",
                  percent(problem.upper.sum()), percent(limits.net().lower));
  }
}

/// A limit that can be lifted and imposed again.
struct Switch {
  std::string name;
  std::function<void(bool)> impose;
};

std::string describe(const Row& row) {
  if (row.lower == row.upper) return std::format("{} is {}", row.name, percent(row.lower));
  if (!std::isfinite(row.lower)) return std::format("{} is at most {}", row.name, percent(row.upper));
  if (!std::isfinite(row.upper)) return std::format("{} is at least {}", row.name, percent(row.lower));
  return std::format("{} is from {} to {}", row.name, percent(row.lower), percent(row.upper));
}

/// Finds limits that conflict and are consistent without any one of them. Each family of bounds counts as one limit.
class ConflictSearch {
 public:
  ConflictSearch(const Problem& problem, LinearProgram& program, const Placement& placement)
      : problem_(problem), program_(program) {
    const Limits& limits = problem.limits;
    const auto add_row = [&](std::string name, int row, double lower, double upper) {
      switches_.push_back({std::move(name), [&program, row, lower, upper](bool on) {
                             program.bound_row(row, on ? lower : -kInfinity, on ? upper : kInfinity);
                           }});
    };
    const auto add_family = [&](std::string name, bool& flag) {
      switches_.push_back({std::move(name), [this, &flag](bool on) {
                             flag = on;
                             apply_bounds();
                           }});
    };
    add_row("max_gross is " + percent(limits.max_gross), placement.gross_row, -kInfinity, limits.max_gross);
    for (std::size_t j = limits.rows.size(); j-- > 0;) {
      add_row(describe(limits.rows[j]), placement.rows[j], limits.rows[j].lower, limits.rows[j].upper);
    }
    std::vector<std::string> restricted;
    for (Index i = 0; i < limits.size(); ++i) {
      if (!limits.may_buy[i] || !limits.may_sell[i])
        restricted.push_back(limits.assets[i] + " " + restriction(limits, i));
    }
    add_family(listed(restricted, 5), restrictions_);
    add_family("the assets' maximum weights", maxima_);
    add_family(limits.lower.isZero(0) ? "no asset is held short" : "the assets' minimum weights", minima_);
  }

  std::vector<std::string> find() {
    std::vector<std::string> conflict;
    for (const Switch& limit : switches_) {
      limit.impose(false);
      if (!program_.solve()) continue;
      limit.impose(true);
      conflict.push_back(limit.name);
    }
    return conflict;
  }

 private:
  void apply_bounds() {
    const Limits& limits = problem_.limits;
    for (int i = 0; i < limits.size(); ++i) {
      double lower = minima_ ? limits.lower[i] : -kInfinity;
      double upper = maxima_ ? limits.upper[i] : kInfinity;
      if (restrictions_ && !limits.may_sell[i]) lower = std::max(lower, problem_.held[i]);
      if (restrictions_ && !limits.may_buy[i]) upper = std::min(upper, problem_.held[i]);
      program_.bound_variable(i, lower, upper);
    }
  }

  const Problem& problem_;
  LinearProgram& program_;
  std::vector<Switch> switches_;
  bool restrictions_ = true;
  bool maxima_ = true;
  bool minima_ = true;
};

}  // namespace

void explain_infeasibility(const Problem& problem) {
  explain_bounds(problem);
  LinearProgram program;
  const Placement placement = add_limits(program, problem, false);
  program.bound_row(placement.traded_row, -kInfinity, kInfinity);
  for (const int trade : placement.trades) program.set_cost(trade, 1);
  if (const auto least = program.solve()) {
    const double excess = (least->head(problem.size()) - problem.held).lpNorm<1>() - problem.tradable;
    if (excess < kSlack) throw InternalError("SOLVER_FAILED", "the optimiser missed weights that meet the mandate");
    throw Refused("TRADING_CAP",
                  "bringing the holdings inside the mandate takes {} of trading, but max_traded is {}; raise it for "
                  "this month",
                  percent(problem.limits.max_traded + excess), percent(problem.limits.max_traded));
  }
  std::string conflict;
  for (const std::string& limit : ConflictSearch(problem, program, placement).find()) {
    conflict += (conflict.empty() ? "" : "; ") + limit;
  }
  throw Refused("INFEASIBLE", "these limits cannot all hold: {}", conflict);
}

}  // namespace ballast::allocate
