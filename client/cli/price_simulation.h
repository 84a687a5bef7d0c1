#pragma once

#include <ostream>

#include "client/cli/command_line.h"

namespace ballast::cli {

/// Writes the default simulated market as date,SIM01,SIM02,...
void write_simulated_prices(std::ostream& out);

[[nodiscard]] CommandEntry price_simulation_command();

}  // namespace ballast::cli
