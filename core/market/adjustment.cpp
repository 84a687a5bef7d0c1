// Adjusted closes from plain ones.
//
// With plain closes P, and on day t a dividend D and a split of s new shares for each old one, the total return is
//
//   A_t / A_(t-1) = s (P_t + D) / P_(t-1),
//
// unless the source states it. Some vendors list dividends and splits beside closes that allow for them already, so the
// closes themselves are asked. A split counts only if the close shows it. One dividend is usually too small to show, so
// all of them are judged together, by the ratio of the likelihoods that the ex-dates' returns are ordinary without the
// dividends and with them.

#include "core/market/adjustment.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/base/statistics.h"

namespace ballast::market {
namespace {

/// ln(6/5) = 0.18 is the smallest usual split, and few dividends reach 14% of the price.
constexpr double kSmallestSplit = 0.15;

/// The log of the likelihood ratio beyond which closes count as adjusted already. Odds of 20 to 1 misjudge fewer than
/// one plain series in a hundred.
constexpr double kAdjustedEvidence = 3;

/// Returns are taken to follow Student's t with this many degrees of freedom, so that news on one ex-date cannot
/// decide.
constexpr double kDegreesOfFreedom = 4;

/// The spread of returns that is assumed for a download of fewer than kFewestReturns: an ordinary stock's day.
constexpr double kAssumedSpread = 0.01;
constexpr std::size_t kFewestReturns = 5;

/// A cent on a price of 100. Rounding alone moves a close by that much.
constexpr double kLeastSpread = 1e-4;

/// The actions that fall after one row and up to the next, as one.
struct Step {
  std::size_t row;
  CorporateAction action;
};

std::vector<Step> steps_of(const SeriesToImport& series) {
  std::vector<Step> steps;
  for (const CorporateAction& action : series.actions) {
    const std::size_t row = count_until(series.rows, action.date - Days(1));
    if (row == series.rows.size()) break;
    if (steps.empty() || steps.back().row != row) {
      steps.push_back({row, action});
      continue;
    }
    CorporateAction& sum = steps.back().action;
    sum.dividend += action.dividend;
    sum.split *= action.split;
    sum.total_return = (1 + sum.total_return) * (1 + action.total_return) - 1;
  }
  return steps;
}

/// The split if the closes moved nearer to it than to no split, and otherwise 1.
double shown_split(double split, double before, double after) {
  const double move = std::log(after / before);
  return std::abs(move + std::log(split)) < std::abs(move) ? split : 1;
}

/// One plus the total return from a plain close of `before` to one of `after`.
double growth(const CorporateAction& action, double before, double after) {
  if (!std::isnan(action.total_return)) return 1 + action.total_return;
  return shown_split(action.split, before, after) * (after + action.dividend) / before;
}

/// The scale of the t distribution, from the median absolute return, which is 0.74 of it.
double spread_of_returns(std::span<const Row> rows) {
  if (rows.size() <= kFewestReturns) return kAssumedSpread;
  std::vector<double> sizes;
  for (std::size_t i = 1; i < rows.size(); ++i) sizes.push_back(std::abs(std::log(rows[i].close / rows[i - 1].close)));
  return std::max(quantile(std::move(sizes), 0.5) / 0.74, kLeastSpread);
}

/// Money-market and many bond funds accrue their income outside their price, which therefore never falls by it. They
/// pay at least monthly and under 1% at a time, and their prices are whole cents, which adjusted closes seldom all are.
bool accrues_income(std::span<const Row> rows, std::span<const Step> dividends) {
  const auto in_cents = [](const Row& row) { return std::abs(std::remainder(row.close, 0.01)) < 1e-6; };
  const auto is_small = [&](const Step& step) { return step.action.dividend < 0.01 * rows[step.row].close; };
  const bool monthly = rows.back().date - rows.front().date <= Days(35) * (std::ssize(dividends) + 1);
  return monthly && std::ranges::all_of(dividends, is_small) && std::ranges::all_of(rows, in_cents);
}

/// The log of the likelihood ratio that the closes allow for the dividends already. It is negative if they fall by
/// them.
double evidence_of_adjustment(std::span<const Row> rows, std::vector<Step> steps) {
  std::erase_if(steps, [](const Step& step) {
    return step.row == 0 || step.action.dividend == 0 || !std::isnan(step.action.total_return);
  });
  if (steps.empty() || accrues_income(rows, steps)) return 0;
  const double spread = spread_of_returns(rows);
  const auto log_likelihood = [&](double ratio) {
    return -(kDegreesOfFreedom + 1) / 2 * std::log(kDegreesOfFreedom + std::pow(std::log(ratio) / spread, 2));
  };
  double evidence = 0;
  for (const auto& [row, action] : steps) {
    const double before = rows[row - 1].close;
    const double after = rows[row].close;
    evidence +=
        log_likelihood(growth({.split = action.split}, before, after)) - log_likelihood(growth(action, before, after));
  }
  return evidence;
}

}  // namespace

void find_missing_adjustment(SeriesToImport& series) {
  const auto has_close = [](const Row& row) { return !std::isnan(row.close); };
  if (series.actions.empty() || series.price_only.value_or(false) || std::ranges::any_of(series.rows, has_close))
    return;
  std::vector<Row> plain = series.rows;
  for (Row& row : plain) row.close = row.adjusted;
  if (evidence_of_adjustment(plain, steps_of(series)) >= -kAdjustedEvidence) return;
  series.rows = std::move(plain);
  series.needs_adjustment = true;
  series.notes.emplace_back("The closes fall by their dividends, so they are taken as plain and adjusted here");
}

void adjust_closes(SeriesToImport& series) {
  if (series.price_only.value_or(false)) {
    for (CorporateAction& action : series.actions) action = {.date = action.date, .split = action.split};
  }
  std::vector<Row>& rows = series.rows;
  std::vector<Step> steps = steps_of(series);
  const bool adjusted_already = evidence_of_adjustment(rows, steps) > kAdjustedEvidence;
  double factor = 1;  // The adjusted close over the plain one.
  for (std::size_t i = rows.size(); i-- > 1;) {
    if (!steps.empty() && steps.back().row == i) {
      CorporateAction& action = steps.back().action;
      if (adjusted_already) action.dividend = 0;
      factor *= rows[i].close / rows[i - 1].close / growth(action, rows[i - 1].close, rows[i].close);
      steps.pop_back();
    }
    rows[i - 1].adjusted = rows[i - 1].close * factor;
  }
  if (!adjusted_already) return;
  for (Row& row : rows) row.close = NAN;
  series.notes.emplace_back("The closes do not fall by their dividends, so they are taken as adjusted already");
}

std::optional<double> scale_across_seam(const Row& last_stored, const SeriesToImport& series) {
  if (!series.lists_dividends && series.actions.empty()) return std::nullopt;
  const Row& first = series.rows.front();
  const std::vector<Step> steps = steps_of(series);
  // Without plain closes, nothing tells whether the stored prices already allow for the later actions.
  if (std::isnan(first.close) && !steps.empty() && steps.back().row > 0) return std::nullopt;
  const CorporateAction action = !steps.empty() && steps.front().row == 0 ? steps.front().action : CorporateAction{};
  const bool both_plain = !std::isnan(last_stored.close) && !std::isnan(first.close);
  const double before = both_plain ? last_stored.close : last_stored.adjusted;
  const double after = std::isnan(first.close) ? first.adjusted : first.close;
  const double scale = first.adjusted / (last_stored.adjusted * growth(action, before, after));
  constexpr double kArithmeticError = 1e-12;
  return std::abs(scale - 1) < kArithmeticError ? 1 : scale;
}

double split_at_join(std::span<const Row> stored, const SeriesToImport& series) {
  const std::span<const Row> rows = series.rows;
  const std::size_t earlier = count_until(stored, rows.front().date - Days(1));
  if (earlier == 0) return 1;
  const auto growth_between = [](const Row& from, const Row& to) {
    return std::isnan(from.close) || std::isnan(to.close) ? to.adjusted / from.adjusted : to.close / from.close;
  };
  const std::vector<Step> steps = steps_of(series);
  double join = growth_between(stored[earlier - 1], rows.front());
  const bool overlaps = earlier < stored.size();
  if (!overlaps && !steps.empty() && steps.front().row == 0) join *= shown_split(steps.front().action.split, 1, join);
  // Stored rows that allow for a split allow for all earlier ones, so only the latest can be missing.
  double best = 1;
  double product = 1;
  for (const auto& [row, action] : std::views::reverse(steps)) {
    if (row == 0 || action.date <= stored.back().date) break;
    // Closes that show the split themselves are as they were quoted, and so meet the stored ones.
    if (shown_split(action.split, 1, growth_between(rows[row - 1], rows[row])) != 1) continue;
    product *= action.split;
    if (std::abs(std::log(join * product)) < std::abs(std::log(join * best))) best = product;
  }
  return overlaps ? shown_split(best, 1, growth_between(stored[earlier], rows.front())) : best;
}

bool is_split_sized(double ratio) {
  static const double kBound = std::exp(kSmallestSplit);
  return ratio > kBound || ratio * kBound < 1;
}

std::vector<Alert> find_splits(const SeriesToImport& series) {
  const std::span<const Row> rows = series.rows;
  std::vector<Alert> splits;
  for (const CorporateAction& action : series.actions) {
    if (action.split != 1) splits.push_back({AlertKind::split, action.date, action.date, 1 / action.split, false});
  }
  const auto step = [&](std::size_t from, std::size_t to) {
    return rows[to].close * rows[from].adjusted / (rows[from].close * rows[to].adjusted);
  };
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (std::isnan(rows[i].close) || !is_split_sized(step(i - 1, i))) continue;
    // A step that the next row takes back is one bad price.
    if (i + 1 < rows.size() && !std::isnan(rows[i + 1].close) && !is_split_sized(step(i - 1, i + 1))) {
      ++i;
      continue;
    }
    const auto action = std::ranges::lower_bound(series.actions, rows[i].date, {}, &CorporateAction::date);
    const bool is_listed =
        action != series.actions.end() && action->date == rows[i].date &&
        (action->split != 1 || !is_split_sized(step(i - 1, i) * (1 + action->dividend / rows[i].close)));
    if (!is_listed) splits.push_back({AlertKind::split, rows[i].date, rows[i].date, step(i - 1, i), false});
  }
  return splits;
}

}  // namespace ballast::market
