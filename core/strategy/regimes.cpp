#include "core/strategy/regimes.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/market/conversion.h"
#include "core/strategy/universe.h"

namespace ballast::strategy {
namespace {

constexpr std::size_t kMarketSample = 200;

/// The usable assets, thinned evenly to at most `most`.
std::vector<market::SeriesPtr> usable_sample(const std::vector<market::SeriesPtr>& assets, Date date,
                                             std::size_t most) {
  std::vector<market::SeriesPtr> usable;
  std::ranges::copy_if(assets, std::back_inserter(usable),
                       [&](const market::SeriesPtr& series) { return market::usable(*series, date); });
  std::vector<market::SeriesPtr> sample(std::min(most, usable.size()));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = usable[i * usable.size() / sample.size()];
  return sample;
}

std::vector<market::SeriesPtr> whole_market(const market::PriceHistory& history, const RegimeRequest& request) {
  if (request.currency.empty()) return request.market;
  return market::Converter(history, market::parse_base_currency(request.currency), market::Frequency::daily)
      .convert_declared(request.market);
}

/// The months before the rates begin have no regime, like those before the prices do.
std::vector<market::SeriesPtr> named_assets(const market::PriceHistory& history, const std::vector<std::string>& names,
                                            const std::string& currency, std::optional<Date> to) {
  std::vector<market::SeriesPtr> assets = universe(history, names);
  const market::Currencies currencies = market::settle_currencies(assets, currency);
  market::Converter converter(history, currencies.base, assets.front()->info().frequency);
  for (market::SeriesPtr& series : assets) {
    const Date last = last_completed_month(series->rows().back().date);
    series = converter.convert_covering(series, currencies.of(series->name()), std::min(last, to.value_or(last)));
  }
  return assets;
}

}  // namespace

std::vector<std::pair<Date, forecast::Regime>> regime_history(const ModelHandle& model,
                                                              const market::PriceHistory& history,
                                                              const RegimeRequest& request, int threads) {
  const std::vector<std::string>& assets = request.assets;
  const std::optional<Date>& to = request.to;
  const auto pool =
      assets.empty() ? whole_market(history, request) : named_assets(history, assets, request.currency, to);
  Date first = Date::max();
  Date last = Date::min();
  for (const market::SeriesPtr& series : pool) {
    first = std::min(first, series->rows().front().date + Days(180));
    last = std::max(last, last_completed_month(series->rows().back().date));
  }
  std::vector<std::pair<Date, forecast::Regime>> months;
  if (pool.empty()) return months;
  for (Date end = month_end(std::max(first, request.from.value_or(first)));
       end <= std::min(last, month_end(to.value_or(last))); end = month_end(end, 1)) {
    months.emplace_back(std::min(end, to.value_or(end)), forecast::Regime{});
  }
  parallel_for(months.size(), threads, [&](std::size_t i) {
    auto sample = usable_sample(pool, months[i].first, assets.empty() ? kMarketSample : kMostAssets);
    if (sample.empty()) return;
    const market::MarketView view(std::move(sample), months[i].first, std::nullopt, history.indicators());
    months[i].second =
        dynamic_cast<const learn::WorldModel&>(*model.model).forecast(view).regime.value_or(forecast::Regime{});
  });
  std::erase_if(months, [](const auto& month) { return month.second.mean.empty(); });
  return months;
}

}  // namespace ballast::strategy
