#include "client/cli/price_simulation.h"

#include <format>
#include <iostream>

#include "core/base/errors.h"
#include "core/market/simulation.h"

namespace ballast::cli {
namespace {

void write_simulation(const market::SimulationOptions& options, std::ostream& out) {
  const market::Simulation simulation = market::simulate(options);
  out << "date";
  for (const auto& [name, series] : simulation.history.series()) out << ',' << name;
  for (std::size_t day = 0; day < simulation.dates.size(); ++day) {
    out << '\n' << to_string(simulation.dates[day]);
    for (const auto& [name, series] : simulation.history.series())
      out << std::format(",{:.7g}", series->rows()[day].adjusted);
  }
  out << '\n';
}

class Simulate final : public Command {
  std::vector<Option> options() override {
    return {{"--assets", &assets_, "How many; by default 40"},
            {"--years", &years_, "Ending with 2023; by default 20"},
            {"--seed", &seed_, "By default 1"}};
  }

  void run(const GlobalOptions& /*globals*/) override {
    const int assets = assets_.value_or(40);
    const int years = years_.value_or(20);
    if (assets < 1 || assets > 5000 || years < 1 || years > 40)
      throw InvalidInput("INVALID_ARGUMENT", "--assets must be from 1 to 5,000 and --years from 1 to 40");
    write_simulation({.assets = assets,
                      .years = years,
                      .first_year = 2024 - years,
                      .seed = static_cast<std::uint64_t>(seed_.value_or(1))},
                     std::cout);
  }

  std::optional<int> assets_, years_, seed_;
};

}  // namespace

void write_simulated_prices(std::ostream& out) {
  write_simulation({}, out);
}

CommandEntry price_simulation_command() {
  return entry<Simulate>("prices simulate", "Print the prices of a simulated market");
}

}  // namespace ballast::cli
