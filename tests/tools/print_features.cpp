// print_features PRICES A,B,... DATE...: a line for each date, of the covariance and then the momentum.

#include <iostream>

#include "client/files/prices.h"
#include "core/base/text.h"
#include "core/forecast/moments.h"
#include "core/learn/momentum.h"
#include "core/market/history.h"

namespace {

using namespace ballast;

void print(const std::vector<std::string>& arguments) {
  std::vector<market::Change> changes;
  for (const files::PriceSeries& column : files::read_prices(files::read_table(arguments.at(0)), {}).series) {
    changes.push_back({.info = {.id = std::ssize(changes) + 1, .name = column.asset}});
    for (std::size_t i = 0; i < column.days.size(); ++i)
      changes.back().rows.push_back({Date(Days(column.days[i])), column.adjusted[i], NAN});
  }
  const auto assets = market::PriceHistory().with(1, std::move(changes)).assets(split(arguments.at(1), ','));
  for (const std::string& date : std::span(arguments).subspan(2)) {
    const market::MarketView view(assets, parse_date("DATE", date));
    for (const RowMatrix& values : {RowMatrix(forecast::ewma_covariance(view)), learn::momentum(view)}) {
      for (const double value : values.reshaped<Eigen::RowMajor>()) std::cout << std::format("{} ", value);
    }
    std::cout << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    print({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
