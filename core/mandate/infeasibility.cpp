#include "core/mandate/infeasibility.h"

#include <cmath>
#include <functional>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/mandate/linear_form.h"

namespace ballast::mandate {
namespace {

/// Weights that miss a limit by less than this do so by rounding error.
constexpr double kSlack = 1e-10;

const char* restriction(const CompiledMandate& mandate, Index i) {
  if (!mandate.may_buy[i] && !mandate.may_sell[i]) return "is frozen";
  return mandate.may_buy[i] ? "may not be sold" : "may not be bought";
}

void explain_bounds(const Problem& problem) {
  const CompiledMandate& mandate = problem.mandate;
  for (Index i = 0; i < problem.size(); ++i) {
    if (mandate.min_weights[i] > mandate.max_weights[i]) {
      throw Refused("INFEASIBLE", "the maximum weight of {} is {}, below its minimum of {}", mandate.assets[i],
                    percent(mandate.max_weights[i]), percent(mandate.min_weights[i]));
    }
    if (problem.lower[i] <= problem.upper[i]) continue;
    const bool above = problem.held[i] > mandate.max_weights[i];
    throw Refused("INFEASIBLE", "{} is held at {} and {}, but its {} weight is {}", mandate.assets[i],
                  percent(problem.held[i]), restriction(mandate, i), above ? "maximum" : "minimum",
                  percent(above ? mandate.max_weights[i] : mandate.min_weights[i]));
  }
  if (problem.lower.sum() > mandate.net().upper + kSlack) {
    throw Refused("INFEASIBLE", "the minimum weights{} add up to {}, but only {} can be invested",
                  problem.lower == mandate.min_weights ? "" : ", with the holdings that may not be sold,",
                  percent(problem.lower.sum()), percent(mandate.net().upper));
  }
  if (problem.upper.sum() < problem.constraints.front().lower - kSlack) {
    throw Refused("INFEASIBLE",
                  "the maximum weights{} add up to {}, but {} must be invested; raise them, or lower min_net to "
                  "leave the rest in cash",
                  problem.upper == mandate.max_weights ? "" : ", with the holdings that may not be bought,",
                  percent(problem.upper.sum()), percent(problem.constraints.front().lower));
  }
}

/// A limit that can be lifted and imposed again.
struct SwitchableLimit {
  std::string name;
  std::function<void(bool)> impose;
};

std::string describe(const Constraint& row) {
  if (row.measure != Measure::weighted_sum) return std::format("{} is {}", row.key, percent(row.upper));
  if (row.lower == row.upper) return std::format("{} is {}", row.subject, percent(row.lower));
  if (!std::isfinite(row.lower)) return std::format("{} is at most {}", row.subject, percent(row.upper));
  if (!std::isfinite(row.upper)) return std::format("{} is at least {}", row.subject, percent(row.lower));
  return std::format("{} is from {} to {}", row.subject, percent(row.lower), percent(row.upper));
}

/// Finds an irreducible infeasible set: limits that conflict, and are consistent without any one of them. It is a
/// deletion filter: each limit is lifted in turn, and imposed again only if lifting it made the program feasible. Each
/// family of bounds counts as one limit.
class ConflictSearch {
 public:
  ConflictSearch(const Problem& problem, solve::LinearProgram& program, const LinearForm& form)
      : problem_(problem), program_(program) {
    const CompiledMandate& mandate = problem.mandate;
    const auto add_row = [&](std::string name, int row, double lower, double upper) {
      limits_.push_back({std::move(name), [&program, row, lower, upper](bool on) {
                           program.bound_row(row, on ? lower : -kInfinity, on ? upper : kInfinity);
                         }});
    };
    const auto add_family = [&](std::string name, bool& flag) {
      limits_.push_back({std::move(name), [this, &flag](bool on) {
                           flag = on;
                           apply_bounds();
                         }});
    };
    for (std::size_t j = problem.constraints.size(); j-- > 0;) {
      const Constraint& constraint = problem.constraints[j];
      if (form.rows[j] >= 0 && constraint.measure != Measure::traded)
        add_row(describe(constraint), form.rows[j], constraint.lower, constraint.upper);
    }
    std::vector<std::string> restricted;
    for (Index i = 0; i < std::ssize(mandate.assets); ++i) {
      if (!mandate.may_buy[i] || !mandate.may_sell[i])
        restricted.push_back(mandate.assets[i] + " " + restriction(mandate, i));
    }
    add_family(listed(restricted, 5), restrictions_);
    add_family("the assets' maximum weights", maxima_);
    add_family(mandate.min_weights.isZero(0) ? "no asset is held short" : "the assets' minimum weights", minima_);
  }

  std::vector<std::string> find() {
    std::vector<std::string> conflict;
    for (const SwitchableLimit& limit : limits_) {
      limit.impose(false);
      if (!program_.solve()) continue;
      limit.impose(true);
      conflict.push_back(limit.name);
    }
    return conflict;
  }

 private:
  void apply_bounds() {
    const CompiledMandate& mandate = problem_.mandate;
    for (int i = 0; i < std::ssize(mandate.assets); ++i) {
      double lower = minima_ ? mandate.min_weights[i] : -kInfinity;
      double upper = maxima_ ? mandate.max_weights[i] : kInfinity;
      if (restrictions_ && !mandate.may_sell[i]) lower = std::max(lower, problem_.held[i]);
      if (restrictions_ && !mandate.may_buy[i]) upper = std::min(upper, problem_.held[i]);
      program_.bound_variable(i, lower, upper);
    }
  }

  const Problem& problem_;
  solve::LinearProgram& program_;
  std::vector<SwitchableLimit> limits_;
  bool restrictions_ = true;
  bool maxima_ = true;
  bool minima_ = true;
};

}  // namespace

void explain_infeasibility(const Problem& problem) {
  explain_bounds(problem);
  solve::LinearProgram program;
  // Without the cap on trading, the program finds the least trading that meets the other limits.
  const LinearForm form = add_problem(program, problem, Vector::Zero(problem.size()));
  const auto cap = std::ranges::find(problem.constraints, Measure::traded, &Constraint::measure);
  if (cap != problem.constraints.end())
    program.bound_row(form.rows[cap - problem.constraints.begin()], -kInfinity, kInfinity);
  for (const int trade : form.trades) program.set_cost(trade, 1);
  if (const auto least = program.solve()) {
    const double excess = (least->head(problem.size()) - problem.held).lpNorm<1>() - problem.cap(Measure::traded);
    if (excess < kSlack) throw InternalError("SOLVER_FAILED", "the optimiser missed weights that meet the mandate");
    throw Refused("TRADING_CAP",
                  "bringing the holdings inside the mandate takes {} of trading, but max_traded is {}; raise it for "
                  "this month",
                  percent(cap->stated_limit() + excess), percent(cap->stated_limit()));
  }
  std::string conflict;
  for (const std::string& limit : ConflictSearch(problem, program, form).find()) {
    conflict += (conflict.empty() ? "" : "; ") + limit;
  }
  throw Refused("INFEASIBLE", "these limits cannot all hold: {}", conflict);
}

}  // namespace ballast::mandate
