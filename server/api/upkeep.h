#pragma once

#include "server/api/backend.h"
#include "server/api/schedule.h"

// What a server does between calls. Each runs until the program stops, and outlasts any failure.
namespace ballast::server {

/// Loads new prices and models before a call needs them, and fires the retraining schedule.
void follow_changes(const Backend& backend, const std::vector<Retraining>& schedule);

/// Keeps the portfolios' tracks and the market's regimes up to date for the dashboards, at a low priority. It
/// leaves the loading of prices to others, since calls would wait for that.
void keep_histories(const Backend& backend);

}  // namespace ballast::server
