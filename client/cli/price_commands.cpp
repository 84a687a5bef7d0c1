#include <algorithm>
#include <iostream>

#include "ballast/v1/market_data_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/output.h"
#include "client/cli/price_alerts.h"
#include "client/cli/price_import.h"
#include "client/cli/price_simulation.h"
#include "client/files/csv.h"
#include "core/base/date.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

using Stub = v1::MarketDataService::Stub;

v1::ListAssetsResponse all_assets(const GlobalOptions& globals) {
  v1::ListAssetsRequest request;
  request.set_page_size(1000);
  return Connection(globals).list(&Stub::ListAssets, request);
}

void print(const GlobalOptions& globals, const v1::Revision& revision) {
  if (printed_as_json(globals, revision)) return;
  print_line(revision.series_changed() == 0 ? "Nothing changed."
                                            : std::format("Revision {}: {} ({} series).", revision.price_revision(),
                                                          revision.description(), revision.series_changed()));
}

/// Each argument may be a list with commas.
void add_assets(const std::vector<std::string>& arguments, auto& request) {
  for (const std::string& list : arguments) {
    for (const std::string& name : split(list, ',')) request.add_assets(name);
  }
}

class List final : public Command {
  void run(const GlobalOptions& globals) override {
    const auto reply = all_assets(globals);
    if (printed_as_json(globals, reply)) return;
    Rows rows = {{"asset", "kind", "frequency", "currency", "first", "last", "prices", "multiplier"}};
    for (const v1::Asset& asset : reply.assets()) {
      const char* kind = asset.price_only() ? "price-only" : "total-return";
      if (asset.indicator()) kind = "indicator";
      if (asset.exchange_rate()) kind = "exchange-rate";
      rows.push_back({asset.asset(), kind, asset.frequency(), asset.currency(), asset.first_date(), asset.last_date(),
                      std::to_string(asset.rows()), asset.has_multiplier() ? as_plain(asset.multiplier()) : ""});
    }
    print_table(rows);
  }
};

class Export final : public Command {
  std::vector<Option> options() override {
    return {{"assets", &assets_, "By default all"},
            {"--from", &from_, "YYYY-MM-DD"},
            {"--to", &to_, "YYYY-MM-DD"},
            {"--revision", &revision_, "By default the latest"}};
  }

  void run(const GlobalOptions& globals) override {
    v1::GetPricesRequest request;
    add_assets(assets_, request);
    request.set_from_date(from_);
    request.set_to_date(to_);
    request.set_price_revision(revision_.value_or(0));
    const auto reply = Connection(globals).list(&Stub::GetPrices, request);
    if (printed_as_json(globals, reply)) return;
    std::string line = "date";
    for (const v1::PriceSeries& series : reply.series()) line += "," + files::csv_text(series.asset());
    std::vector<int> next(reply.series_size(), 0);
    const auto next_day = [&](int i) {
      return next[i] < reply.series(i).epoch_days_size() ? reply.series(i).epoch_days(next[i]) : INT_MAX;
    };
    while (std::cout << line << '\n') {
      int day = INT_MAX;
      for (int i = 0; i < reply.series_size(); ++i) day = std::min(day, next_day(i));
      if (day == INT_MAX) break;
      line = to_string(Date(Days(day)));
      for (int i = 0; i < reply.series_size(); ++i) {
        line += ',';
        if (next_day(i) == day) line += as_plain(reply.series(i).adjusted_closes(next[i]++));
      }
    }
  }

  std::vector<std::string> assets_;
  std::string from_;
  std::string to_;
  std::optional<int> revision_;
};

class Alerts final : public Command {
  std::vector<Option> options() override {
    return {{"--all", &all_, "Include splits, unadjusted days and what is accepted"}};
  }

  void run(const GlobalOptions& globals) override {
    const auto reply = all_assets(globals);
    v1::PriceAlerts alerts;
    Rows rows = {{"asset", "date", "kind", "state", "finding"}};
    for (const v1::Asset& asset : reply.assets()) {
      for (const v1::PriceAlert& alert : asset.alerts()) {
        if (!all_ && (alert.state() == "accepted" || is_noted(alert))) continue;
        *alerts.add_alerts() = alert;
        rows.push_back({alert.asset(), alert.date(), alert.kind(), state_in_words(alert), alert.finding()});
      }
    }
    if (printed_as_json(globals, alerts)) return;
    rows.size() == 1 ? print_line("No alerts.") : print_table(rows);
  }

  bool all_ = false;
};

class Accept final : public Command {
  std::vector<Option> options() override {
    return {{"asset", request_.mutable_asset(), "The asset"},
            {"date", request_.mutable_date(), "The alert's date; by default all that quarantine the asset"},
            {"--all", &all_, "Every jump and flat stretch; spikes stay set aside"},
            {"--unit-changed", &unit_changed_,
             "The price moved a hundredfold because its unit did, as from pence to pounds"},
            {"--split", &split_, "The price moved a hundredfold because the shares were split"}};
  }

  void run(const GlobalOptions& globals) override {
    request_.set_all(all_);
    if (unit_changed_ && split_) throw InvalidInput("INVALID_ARGUMENT", "give --unit-changed or --split, not both");
    if (unit_changed_ || split_) request_.set_unit_changed(unit_changed_);
    print(globals, Connection(globals).call(&Stub::ResolvePriceAlert, request_));
    if (!all_) return;
    const auto reply = all_assets(globals);
    std::vector<std::string> waiting;
    for (const v1::Asset& asset : reply.assets()) {
      if (std::ranges::any_of(asset.alerts(), is_quarantined)) waiting.push_back(asset.asset());
    }
    if (!waiting.empty()) print_diagnostic(std::format("Still quarantined: {}. {}", listed(waiting), kUnitQuestion));
  }

  v1::ResolvePriceAlertRequest request_;
  bool all_ = false;
  bool unit_changed_ = false;
  bool split_ = false;
};

class Set final : public Command {
  std::vector<Option> options() override {
    return declaration_.added_to({{"assets", &assets_, "The stored series", kRequired}});
  }

  void run(const GlobalOptions& globals) override {
    v1::UpdateAssetsRequest request;
    add_assets(assets_, request);
    declaration_.fill(request);
    print(globals, Connection(globals).call(&Stub::UpdateAssets, request));
  }

  std::vector<std::string> assets_;
  DeclarationOptions declaration_;
};

class Rename final : public Command {
  std::vector<Option> options() override {
    return {{"asset", request_.mutable_asset(), "Its present name", kRequired},
            {"name", request_.mutable_new_name(), "Its new one", kRequired}};
  }

  void run(const GlobalOptions& globals) override {
    print(globals, Connection(globals).call(&Stub::RenameAsset, request_));
  }

  v1::RenameAssetRequest request_;
};

class Undo final : public Command {
  std::vector<Option> options() override {
    return {{"revision", &revision_, "As `ballast prices revisions` lists it", kRequired}};
  }

  void run(const GlobalOptions& globals) override {
    v1::UndoRevisionRequest request;
    request.set_price_revision(revision_.value_or(0));
    print(globals, Connection(globals).call(&Stub::UndoRevision, request));
  }

  std::optional<int> revision_;
};

class Revisions final : public Command {
  void run(const GlobalOptions& globals) override {
    const auto reply = Connection(globals).list(&Stub::ListRevisions, v1::ListRevisionsRequest());
    if (printed_as_json(globals, reply)) return;
    Rows rows = {{"revision", "time", "caller", "series", "change"}};
    for (const v1::Revision& one : reply.revisions()) {
      rows.push_back({std::to_string(one.price_revision()), as_time(one.create_time()), one.caller(),
                      std::to_string(one.series_changed()), one.description()});
    }
    print_table(rows);
  }
};

}  // namespace

std::vector<CommandEntry> price_commands() {
  return {{"prices", "Import, inspect and correct the price history", nullptr},
          price_import_command(),
          entry<List>("prices list", "List the stored series"),
          entry<Export>("prices export", "Print adjusted closes as date,ASSET,..."),
          entry<Alerts>("prices alerts", "List the prices that are quarantined or set aside"),
          entry<Accept>("prices accept", "Accept quarantined prices as real"),
          entry<Set>("prices set", "Declare the currency, multiplier or dating of stored series"),
          entry<Rename>("prices rename", "Rename a series and keep its history"),
          entry<Undo>("prices undo", "Put back what a revision changed"),
          entry<Revisions>("prices revisions", "List the changes to the history"),
          price_simulation_command()};
}

}  // namespace ballast::cli
