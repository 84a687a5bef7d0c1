#include "core/market/import_checks.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/base/errors.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/market/restatement.h"
#include "core/market/units.h"

namespace ballast::market {
namespace {

/// No real price lies outside these bounds, and within them no ratio or square of prices overflows.
constexpr double kSmallestPrice = 1e-12;
constexpr double kLargestPrice = 1e15;

[[noreturn]] void refuse_value(const SeriesToImport& series, Date date, std::string_view what, double value,
                               std::string_view rule) {
  throw InvalidInput("INVALID_PRICE", "the {} of {} on {} is {}; it must be {}", what, series.name,
                     ballast::to_string(date), value, rule)
      .with("asset", series.name)
      .with("date", ballast::to_string(date));
}

void check_row(const SeriesToImport& series, const Row& row, Date today) {
  // No exchange closes before its date has begun in UTC: New Zealand's, the first, closes at about 04:00.
  if (row.date > today || row.date < Date(std::chrono::year(1800) / 1 / 1)) {
    throw InvalidInput("INVALID_PRICE", "{} has a price dated {}, which is {}", series.name,
                       ballast::to_string(row.date), row.date > today ? "in the future" : "before 1800")
        .with("asset", series.name)
        .with("date", ballast::to_string(row.date));
  }
  const auto valid = [&](double value) {
    return std::abs(value) < kLargestPrice && (series.kind == Kind::indicator || value > kSmallestPrice);
  };
  if (!valid(row.adjusted) || !(std::isnan(row.close) || valid(row.close))) {
    const std::string date = ballast::to_string(row.date);
    const double price = valid(row.adjusted) ? row.close : row.adjusted;
    throw InvalidInput("INVALID_PRICE",
                       "the price of {} on {} is {}; it must be a positive number, unless the series is an indicator",
                       series.name, date, price)
        .with("asset", series.name)
        .with("date", date)
        .with("field", "kind");
  }
  if (row.volume < 0 || std::isinf(row.volume)) refuse_value(series, row.date, "volume", row.volume, "zero or more");
}

void check_action(const SeriesToImport& series, const CorporateAction& action) {
  if (!(action.dividend >= 0 && action.dividend < kLargestPrice))
    refuse_value(series, action.date, "dividend", action.dividend, "zero or more");
  if (!(action.split > kSmallestPrice && action.split < kLargestPrice))
    refuse_value(series, action.date, "split", action.split, "a positive number");
  if (action.total_return <= -1 || action.total_return >= kLargestPrice)
    refuse_value(series, action.date, "total return", action.total_return, "a fraction above -1");
}

/// Sorts by date and drops repeats. `check_repeat` throws if two of one date differ.
template <class Dated>
void sort_without_repeats(std::vector<Dated>& items, const auto& check_repeat) {
  if (std::ranges::adjacent_find(items, std::ranges::greater_equal(), &Dated::date) == items.end()) return;
  std::ranges::stable_sort(items, {}, &Dated::date);
  const auto repeats = std::ranges::unique(items, [&](const Dated& a, const Dated& b) {
    if (a.date == b.date) check_repeat(a, b);
    return a.date == b.date;
  });
  items.erase(repeats.begin(), repeats.end());
}

/// Whether the values are 1 + r for daily returns r, and not prices. For independent returns the squared changes add
/// up to twice the squared distances from 1; for a price, which wanders, they add up to far less. The threshold of 1.2
/// lies between. Changes of under 0.2% a day (4e-6 when squared) are let through, as a money-market fund's are.
bool looks_like_growth_factors(std::span<const Row> rows) {
  if (rows.size() < 30 ||
      std::ranges::any_of(rows, [](const Row& row) { return row.adjusted < 0.4 || row.adjusted > 1.8; }))
    return false;
  double changes = 0;
  double levels = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    changes += std::pow(rows[i].adjusted - rows[i - 1].adjusted, 2);
    levels += std::pow(rows[i].adjusted - 1, 2);
  }
  return changes > 1.2 * levels && changes > 4e-6 * static_cast<double>(rows.size());
}

const char* in_words(Kind kind) {
  if (kind == Kind::asset) return "an asset";
  return kind == Kind::indicator ? "an indicator" : "an exchange rate";
}

}  // namespace

void check_asset_name(const std::string& name) {
  check_name("an asset's name", name);
  if (name.find(',') != std::string::npos) {
    throw InvalidInput("INVALID_NAME", "the asset name {} has a comma, which separates assets in lists; rename it",
                       quote(name));
  }
}

void check_and_sort(SeriesToImport& series, Date today) {
  check_asset_name(series.name);
  check_multiplier(series.name, series.kind, series.multiplier);
  if (series.rows.empty())
    throw InvalidInput("INVALID_PRICE", "{} has no prices", series.name).with("asset", series.name);
  for (const Row& row : series.rows) check_row(series, row, today);
  for (const CorporateAction& action : series.actions) check_action(series, action);
  const auto conflict = [&](Date date, std::string_view what, double a, double b) {
    throw InvalidInput("CONFLICTING_PRICES", "{} has two {} on {}: {} and {}", series.name, what,
                       ballast::to_string(date), a, b)
        .with("asset", series.name)
        .with("date", ballast::to_string(date));
  };
  sort_without_repeats(series.rows, [&](const Row& a, const Row& b) {
    if (!same_prices(a, b)) conflict(a.date, "prices", a.adjusted, b.adjusted);
  });
  if (series.kind == Kind::asset && looks_like_growth_factors(series.rows)) {
    throw InvalidInput("INVALID_PRICE",
                       "{} holds one plus each day's return, not prices; import the price history instead", series.name)
        .with("asset", series.name);
  }
  sort_without_repeats(series.actions, [&](const CorporateAction& a, const CorporateAction& b) {
    if (a.dividend != b.dividend) conflict(a.date, "dividends", a.dividend, b.dividend);
    if (a.split != b.split) conflict(a.date, "splits", a.split, b.split);
    if (std::abs(a.total_return - b.total_return) > 0) conflict(a.date, "returns", a.total_return, b.total_return);
  });
}

void check_distinct(const PriceHistory& history, const std::vector<SeriesToImport>& incoming) {
  std::map<std::string, std::string_view> spellings;
  for (const auto& [name, series] : history.series()) spellings.emplace(lowercase(name), name);
  for (const SeriesToImport& series : incoming) {
    const std::string_view other = spellings.emplace(lowercase(series.name), series.name).first->second;
    if (other == series.name || history.find(series.name)) continue;
    throw InvalidInput("INVALID_NAME",
                       "{} differs from {} only in letter case; spell them alike if they are one asset, and "
                       "otherwise give one another name",
                       quote(series.name), quote(other))
        .with("asset", series.name);
  }
}

// The frequency is told from the median step. Four days is a weekend with a holiday; a weekly or monthly step may be a
// few days off when its last day is not a trading day. Missing prices only lengthen steps, so of two middle steps the
// shorter is taken.
Frequency frequency_of(const std::string& name, std::span<const Row> rows) {
  std::size_t daily_steps = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) daily_steps += rows[i].date - rows[i - 1].date <= Days(4) ? 1 : 0;
  if (2 * daily_steps + 1 >= rows.size()) return Frequency::daily;
  std::vector<double> steps;
  for (std::size_t i = 1; i < rows.size(); ++i)
    steps.push_back(day_number(rows[i].date) - day_number(rows[i - 1].date));
  constexpr double kLowerMedian = 0.5 - 1e-9;
  const double step = quantile(std::move(steps), kLowerMedian);
  if (step <= 10) return Frequency::weekly;
  if ((step >= 25 && step <= 35) || rows.size() <= kTooFewForFrequency) return Frequency::monthly;
  throw InvalidInput("UNKNOWN_FREQUENCY",
                     "the prices of {} are typically {} days apart; they must be daily, weekly or monthly", name, step)
      .with("asset", name);
}

void check_joinable(const Series& stored, const SeriesToImport& series) {
  const SeriesInfo& info = stored.info();
  const auto refuse = [&](std::string_view stored_as, std::string_view given_as) {
    throw Refused(
        "INCOMPATIBLE_SERIES",
        "{} is stored as {} and the new rows are {}; import them under another name, or replace the stored history",
        series.name, stored_as, given_as)
        .with("asset", series.name);
  };
  const auto basis = [](bool price_only) { return price_only ? "price-only (without dividends)" : "total-return"; };
  if (info.kind != series.kind) refuse(in_words(info.kind), in_words(series.kind));
  if (series.kind == Kind::asset && series.price_only && *series.price_only != info.price_only)
    refuse(basis(info.price_only), basis(*series.price_only));
  if (!unit_ratio(series.currency, info.currency)) refuse("priced in " + info.currency, "in " + series.currency);
  if (info.multiplier && series.multiplier && info.multiplier != series.multiplier)
    refuse(std::format("having a multiplier of {}", *info.multiplier), std::format("of {}", *series.multiplier));
  if (info.dating == Dating::period_start && series.dating == Dating::day_of_price)
    refuse("moved from each period's start to its end", "dated on the day of the price");

  // Corrections to a daily series can lie any distance apart, so only its new dates are evidence of a frequency.
  const std::span<const Row> old = stored.stored_rows();
  const auto is_new = [&](const Row& row) { return row.date < old.front().date || row.date > old.back().date; };
  const std::size_t evidence =
      info.frequency == Frequency::daily ? std::ranges::count_if(series.rows, is_new) : series.rows.size();
  if (series.kind == Kind::indicator || std::min(old.size(), evidence) <= kTooFewForFrequency) return;
  if (const Frequency frequency = frequency_of(series.name, series.rows); frequency != info.frequency)
    refuse(std::format("{} prices", to_string(info.frequency)), to_string(frequency));
}

void append_piece(SeriesToImport& series, SeriesToImport piece) {
  const std::optional<double> ratio = unit_ratio(piece.currency, series.currency);
  // Plain closes with no actions are their own adjusted closes, and so join any piece.
  const auto is_unfinished = [](const SeriesToImport& one) { return one.needs_adjustment && !one.actions.empty(); };
  const bool all_plain = series.needs_adjustment && piece.needs_adjustment;
  if (series.kind != piece.kind || !ratio || series.currency.empty() != piece.currency.empty() ||
      series.multiplier != piece.multiplier || series.dating != piece.dating || series.price_only != piece.price_only ||
      (!all_plain && (is_unfinished(series) || is_unfinished(piece)))) {
    throw InvalidInput("INVALID_PRICE",
                       "the pieces of {} differ in kind, currency, multiplier, dating or dividends; import them apart",
                       quote(piece.name))
        .with("asset", piece.name);
  }
  scale_prices(piece, *ratio);
  series.needs_adjustment = all_plain;
  series.lists_dividends = series.lists_dividends && piece.lists_dividends;
  series.rows.insert(series.rows.end(), piece.rows.begin(), piece.rows.end());
  series.actions.insert(series.actions.end(), piece.actions.begin(), piece.actions.end());
}

}  // namespace ballast::market
