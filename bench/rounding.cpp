// rounding STOCKS MANY_STOCKS FIRST_SEED END_SEED: rounds seeded accounts of real stocks, and prints a line for each,
// which bench/rounding.py sums up.

#include "tests/support/rounding.h"

#include <ctime>
#include <iostream>

#include "core/base/errors.h"
#include "tests/support/price_file.h"

namespace {

using namespace ballast;

std::vector<std::string> usable_names(const market::PriceHistory& history, Date as_of) {
  std::vector<std::string> names;
  for (const auto& [name, series] : history.series()) {
    if (market::usable(*series, as_of)) names.push_back(name);
  }
  return names;
}

/// The processor time of this thread, so that other load does not count.
double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

/// No orders can be nearer than this in the sum of distances. Each asset's own bounds force it some way from its
/// target, and what they force it to buy must come from the others.
double least_distance(const strategy::RebalanceRequest& request, const strategy::RebalanceResult& result,
                      const test::OrdersJudge& judge) {
  const Vector lots = judge.lot_weights();
  const double floor = request.mandate.min_weight.value_or(0);
  double forced_up = 0;
  for (Index i = 0; i < lots.size(); ++i) {
    const double held = result.before[i] / judge.value_after_costs();
    forced_up += std::max(0.0, held + lots[i] * std::ceil((floor - held) / lots[i] - 1e-3) - result.weights[i]);
  }
  return std::abs(result.weights.sum() - 1) < 1e-9 ? 2 * forced_up : forced_up;
}

std::string judged(const strategy::RebalanceRequest& request, const market::PriceHistory& history) {
  const strategy::RebalanceResult result = strategy::rebalance(request, history, {});
  const test::OrdersJudge judge(request, result, history);
  const mandate::CompiledMandate compiled =
      mandate::compile(request.mandate, result.assets, result.strategy.default_limits);
  const double start = thread_seconds();
  std::ignore = trade::make_orders({compiled, result.before, judge.risk()}, result.account.value(),
                                   {result.weights, judge.value_after_costs()});
  const double seconds = thread_seconds() - start;
  const Vector distances = (result.after - result.weights).cwiseAbs();
  const Vector plain = judge.largest_remainder();
  const bool names_limit =
      std::ranges::any_of(result.notes, [](const std::string& note) { return note.starts_with("To keep "); });
  return std::format("ANSWERED,{},{},{},{},{},{},{},{}", seconds, distances.sum(), judge.lot_weights().sum(),
                     least_distance(request, result, judge), distances.cwiseQuotient(judge.lot_weights()).maxCoeff(),
                     names_limit ? 1 : 0, result.tracking_error_to_target.value(),
                     judge.keeps_limits(plain) ? judge.tracking_error(plain) : kInfinity);
}

void run(const std::vector<std::string>& arguments) {
  const Date as_of = parse_date("as_of", "2023-12-29");
  const std::array histories = {test::read_price_file(arguments.at(0)), test::read_price_file(arguments.at(1))};
  const std::array pools = {usable_names(histories[0], as_of), usable_names(histories[1], as_of)};
  std::cout
      << "seed,assets,strategy,largest_lot,room,outcome,seconds,distance,lots,least_distance,furthest,names_limit,"
         "tracking_error,plain_tracking_error\n";
  for (int seed = std::stoi(arguments.at(2)); seed < std::stoi(arguments.at(3)); ++seed) {
    Random random(seed);
    const auto [fewest, most] = seed % 100 == 0  ? std::pair(500, 2000)
                                : seed % 10 == 0 ? std::pair(200, 500)
                                                 : std::pair(5, 200);
    const auto n = static_cast<std::size_t>(
        seed % 500 == 0 ? most : std::exp(random.uniform(std::log(fewest), std::log(most + 1))));
    const std::size_t source = n > 400 ? 1 : 0;
    std::vector<std::string> assets = random.sample(pools[source], n);
    std::ranges::sort(assets);
    const double lot = random.uniform() < 0.6 ? 1 : 100;
    const double value = lot * static_cast<double>(n) * std::pow(10, random.uniform(3.3, 6));
    const test::RoundingCase drawn = test::random_rounding_case(random, histories[source], assets, as_of, value, lot);
    double dearest = 0;
    for (const auto& [asset, price] : drawn.request.account.value().quotes) dearest = std::max(dearest, price);
    std::cout << std::format("{},{},{},{},{},", seed, n, drawn.request.strategy, dearest * lot / value, drawn.room);
    const double start = thread_seconds();
    try {
      std::cout << judged(drawn.request, histories[source]) << '\n';
    } catch (const Error& error) {  // The time of a refusal includes finding the target.
      std::cout << error.reason() << ',' << thread_seconds() - start << '\n';
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
