#include "core/strategy/regimes.h"

#include <algorithm>

#include "core/base/parallel.h"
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

}  // namespace

std::vector<std::pair<Date, forecast::Regime>> regime_history(const ModelHandle& model,
                                                              const market::PriceHistory& history,
                                                              const std::vector<std::string>& assets,
                                                              std::optional<Date> from, std::optional<Date> to,
                                                              int threads) {
  const auto pool = assets.empty() ? history.all_assets(market::Frequency::daily) : universe(history, assets);
  Date first = Date::max();
  Date last = Date::min();
  for (const market::SeriesPtr& series : pool) {
    first = std::min(first, series->rows().front().date + Days(180));
    last = std::max(last, last_completed_month(series->rows().back().date));
  }
  std::vector<std::pair<Date, forecast::Regime>> months;
  if (pool.empty()) return months;
  for (Date end = month_end(std::max(first, from.value_or(first))); end <= std::min(last, month_end(to.value_or(last)));
       end = month_end(end, 1)) {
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
