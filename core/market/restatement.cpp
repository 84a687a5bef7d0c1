#include "core/market/restatement.h"

#include <algorithm>
#include <cmath>

namespace ballast::market {
namespace {

constexpr std::size_t kWitnesses = 5;
constexpr double kAgreement = 2e-3;  // between ratios that differ only by the vendors' rounding
constexpr double kBadStep = 0.1;

/// A date on which both the stored rows and the file have a price.
struct Shared {
  std::size_t row;  // among the stored
  double ratio;     // the file's price over the stored one
  bool close_moved;
};

std::vector<Shared> overlap(std::span<const Row> stored, std::span<const Row> incoming) {
  std::vector<Shared> shared;
  std::size_t i = count_until(stored, incoming.front().date - Days(1));
  for (const Row& row : incoming) {
    while (i < stored.size() && stored[i].date < row.date) ++i;
    if (i < stored.size() && stored[i].date == row.date) {
      shared.push_back({i, row.adjusted / stored[i].adjusted, std::abs(row.close / stored[i].close - 1) > 1e-9});
    }
  }
  return shared;
}

/// The ratio on which most of these neighbouring dates agree, or 1 if there is none.
double agreed_ratio(std::span<const Shared> witnesses) {
  if (witnesses.back().row - witnesses.front().row >= 2 * witnesses.size()) return 1;  // scattered corrections
  std::vector<double> ratios;
  for (const Shared& day : witnesses) ratios.push_back(day.ratio);
  std::ranges::sort(ratios);
  const double median = ratios[ratios.size() / 2];
  const auto agreeing =
      std::ranges::count_if(ratios, [&](double ratio) { return std::abs(ratio / median - 1) < kAgreement; });
  const bool some_unchanged = std::ranges::any_of(ratios, [](double ratio) { return std::abs(ratio - 1) < 1e-9; });
  return 2 * agreeing > std::ssize(ratios) && !some_unchanged ? median : 1;
}

/// Whether the stored step from the row outside the file to the one at its edge is a jump that the file's price mends.
bool mends_a_jump(const Row& outside, const Row& edge, double ratio) {
  const double step = std::log(edge.adjusted / outside.adjusted);
  return std::abs(step) > kBadStep && std::abs(step + std::log(ratio)) < std::abs(step) / 2;
}

}  // namespace

bool same_prices(const Row& a, const Row& b) {
  return a.adjusted == b.adjusted && (a.close == b.close || (std::isnan(a.close) && std::isnan(b.close)));
}

Change restate(std::span<const Row> stored, std::vector<Row> incoming) {
  const std::vector<Shared> shared = overlap(stored, incoming);
  double head = 1;
  double tail = 1;
  const bool ends_early = !stored.empty() && incoming.back().date < stored.back().date;
  const bool extends =
      !stored.empty() && (incoming.back().date > stored.back().date || incoming.front().date < stored.front().date);
  // One or two changed prices with nothing new beside them are corrections.
  if (shared.size() >= 3 || (!shared.empty() && extends)) {
    const std::size_t count = std::min(kWitnesses, shared.size());
    head = agreed_ratio(std::span(shared).first(count));
    const Shared& first = shared.front();
    if (first.row > 0 && mends_a_jump(stored[first.row - 1], stored[first.row], first.ratio)) head = 1;
    // A dividend leaves the plain close alone and a split moves it far, so a small move in it is a late correction.
    if (count == 1 && first.close_moved && std::abs(std::log(head)) < kBadStep) head = 1;
    const Shared& last = shared.back();
    if (ends_early && !mends_a_jump(stored[last.row + 1], stored[last.row], last.ratio))
      tail = agreed_ratio(std::span(shared).last(count));
  }

  Change change{.scale = head / tail, .scale_until = incoming.back().date};
  if (std::abs(change.scale - 1) < (tail == 1 ? 1e-9 : kAgreement)) change.scale = 1;
  const double tolerance = tail == 1 ? 0 : kAgreement;  // a rescaled file carries its rounding with it
  std::size_t i = 0;
  for (Row& row : incoming) {
    row.adjusted /= tail;
    while (i < stored.size() && stored[i].date < row.date) ++i;
    if (i < stored.size() && stored[i].date == row.date) {
      const Row old{row.date, stored[i].adjusted * change.scale, stored[i].close};
      if (std::abs(row.adjusted / old.adjusted - 1) <= tolerance) row.adjusted = old.adjusted;
      const bool corrected = std::abs(row.adjusted / old.adjusted - 1) > kAgreement;
      if (std::isnan(row.close) ? !corrected : tail != 1 && !corrected && !std::isnan(old.close)) row.close = old.close;
      if (same_prices(row, old)) continue;
    }
    change.rows.push_back(row);
  }
  return change;
}

std::vector<Row> difference(std::span<const Row> from, std::span<const Row> to) {
  std::vector<Row> rows;
  auto old = from.begin();
  for (const Row& row : to) {
    for (; old != from.end() && old->date < row.date; ++old) rows.push_back({old->date, NAN, NAN});
    const bool shared = old != from.end() && old->date == row.date;
    if (!shared || !same_prices(*old, row)) rows.push_back(row);
    if (shared) ++old;
  }
  for (; old != from.end(); ++old) rows.push_back({old->date, NAN, NAN});
  return rows;
}

}  // namespace ballast::market
