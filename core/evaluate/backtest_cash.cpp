// What cash earns in a backtest.

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/evaluate/backtest_inputs.h"
#include "core/evaluate/simulator.h"
#include "core/market/view.h"

namespace ballast::evaluate {
namespace {

using market::SeriesPtr;

constexpr std::string_view kCashRate = "CASH_RATE";
/// A monthly series is this old at most.
constexpr Days kOldestRate{45};

/// The base currency's cash rate. One that is stored without a currency serves if no stored asset is in another, and
/// assets that are stored without one take the only rate that there is. Null if there is none.
SeriesPtr stored_cash_rate(const market::PriceHistory& history, const BacktestPlan& plan) {
  const std::string& currency = plan.currency;
  if (SeriesPtr own =
          history.find(currency.empty() ? std::string(kCashRate) : std::format("{}_{}", kCashRate, currency)))
    return own;
  if (!currency.empty()) {
    const bool one_currency = std::ranges::all_of(history.series(), [&](const auto& entry) {
      const auto unit = market::declared_unit(entry.second->info());
      return entry.second->info().kind != market::Kind::asset || !unit || unit->currency == currency;
    });
    return one_currency ? history.find(kCashRate) : nullptr;
  }
  const bool declared = std::ranges::any_of(
      plan.listed, [](const ListedAssets& listed) { return !listed.series.front()->info().currency.empty(); });
  std::vector<SeriesPtr> rates = history.indicators();
  std::erase_if(rates, [](const SeriesPtr& series) { return !series->name().starts_with(kCashRate); });
  return !declared && rates.size() == 1 ? rates.front() : nullptr;
}

/// The first day of the backtest for which the series has no recent value.
std::optional<Date> first_day_without(const market::Series& series, const BacktestPlan& plan) {
  for (const Date date : std::span(plan.days).first(plan.days.size() - 1)) {
    const auto row = series.last_row(date);
    if (!row || date - row->date > kOldestRate) return date;
  }
  return std::nullopt;
}

void earn_rate(const market::Series& series, BacktestPlan& plan) {
  const auto rate = [&](Date date) { return series.last_row(date).value().adjusted / 100; };
  for (std::size_t i = 1; i < plan.days.size(); ++i)
    plan.cash_growth[i] +=
        rate(plan.days[i - 1]) * static_cast<double>((plan.days[i] - plan.days[i - 1]).count()) / 365;
  for (Index month = 0; month < plan.months(); ++month) plan.cash_rates[month] = rate(plan.date(month)) / 12;
}

/// A decision expects of the asset what it earned in the quarter before.
void earn_as_asset(const ListedAssets& asset, BacktestPlan& plan) {
  const RowMatrix growth = daily_growth(asset.series, plan.days.front(), std::span(plan.days).subspan(1), asset.rates);
  std::ranges::copy(growth.col(0), plan.cash_growth.begin() + 1);
  const market::Series& series = *asset.series.front();
  for (Index month = 0; month < plan.months(); ++month) {
    const market::Row now = series.last_row(plan.date(month)).value();
    const market::Row before = series.last_row(now.date - Days(91)).value_or(series.rows().front());
    const auto days = static_cast<double>((now.date - before.date).count());
    plan.cash_rates[month] = days > 0 ? (now.adjusted / before.adjusted - 1) * 365 / 12 / days : 0;
  }
}

}  // namespace

void plan_cash(const market::PriceHistory& history, const ListedAssets& asset, BacktestPlan& plan) {
  plan.cash_growth.assign(plan.days.size(), 1);
  plan.cash_rates.assign(plan.months(), 0);
  const bool named = !plan.request.cash_series.empty();
  const SeriesPtr series = named ? history.get(plan.request.cash_series) : stored_cash_rate(history, plan);
  std::string lack = "No cash rate is stored" + (plan.currency.empty() ? "" : " for " + plan.currency);
  if (series && (named || series->info().kind == market::Kind::indicator)) {
    if (series->info().kind == market::Kind::exchange_rate) {
      throw InvalidInput("INVALID_ARGUMENT",
                         "cash must earn an indicator in percent a year, or an asset, and {} is an exchange rate",
                         series->name());
    }
    const std::optional<Date> gap = first_day_without(*series, plan);
    if (!gap) {
      plan.cash_series = series->name();
      asset.series.empty() ? earn_rate(*series, plan) : earn_as_asset(asset, plan);
      return;
    }
    const std::string fault = std::format("{} has no value in the 45 days up to {}", series->name(), to_string(*gap));
    if (named) throw Refused("STALE_PRICE", "the cash rate {}", fault);
    lack = "The cash rate " + fault + " and does not cover the backtest";
  }
  plan.notes.push_back(
      lack +
      ", so the rate is taken as zero. That flatters the Sharpe ratio of whatever holds bills or bonds, "
      "so a verdict is given only if it holds for every rate from 0 to 5%.");
}

}  // namespace ballast::evaluate
