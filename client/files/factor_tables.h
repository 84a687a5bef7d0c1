#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/files/request_tables.h"

// The three tables of a vendor's factor model. Each reader throws InvalidInput, naming the line.
namespace ballast::files {

/// A square table, or rows of `factor,factor,covariance` that give each pair once or twice.
[[nodiscard]] NamedMatrix read_factor_covariance(const Table& table);

/// Each asset's exposures in the order of `factors`, from a column for each factor or from rows of
/// `asset,factor,exposure`. An exposure that is left out is zero.
[[nodiscard]] std::map<std::string, std::vector<double>> read_exposures(const Table& table,
                                                                        const std::vector<std::string>& factors);

/// Each asset's specific volatility. Under a heading that says so, the file has variances. A volatility without a
/// percent sign is multiplied by `unit`.
[[nodiscard]] std::map<std::string, double> read_specific_risk(const Table& table, double unit);

}  // namespace ballast::files
