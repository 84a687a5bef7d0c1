#pragma once

#include <string_view>

#include "client/files/prices.h"
#include "client/files/table.h"

// The server is sent dates alone, so what a file's times of day show is settled here.
namespace ballast::cli {

/// If the series' timestamps are its exchange's midnights written in UTC, moves each that lies before UTC's own
/// midnight to the next day, and returns true. `declared_currency` may be empty.
bool move_midnights(const files::Table& table, const files::PriceFile& file, std::string_view declared_currency,
                    files::PriceSeries& series);

}  // namespace ballast::cli
