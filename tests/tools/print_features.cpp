// print_features PRICES A,B,... DATE...: a line for each date, of the covariance and then the momentum.

#include <iostream>

#include "core/base/text.h"
#include "core/forecast/textbook.h"
#include "core/learn/momentum.h"
#include "tests/support/price_file.h"

namespace {

using namespace ballast;

void print(const std::vector<std::string>& arguments) {
  const auto assets = test::read_price_file(arguments.at(0)).assets(split(arguments.at(1), ','));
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
