#include "client/cli/price_import.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <span>

#include "ballast/v1/market_data_service.grpc.pb.h"
#include "client/cli/cash_rate.h"
#include "client/cli/connection.h"
#include "client/cli/midnights.h"
#include "client/cli/output.h"
#include "client/cli/price_alerts.h"
#include "client/files/prices.h"
#include "client/files/text_file.h"
#include "core/base/currency.h"
#include "core/base/text.h"
#include "core/market/currency_pairs.h"

namespace ballast::cli {
namespace {

constexpr std::size_t kRowsPerMessage = 100'000;
constexpr int kMostListed = 12;

/// Quarantined prices stop decisions, so they come first. Within each kind the most recent do.
void print_alerts(std::vector<v1::PriceAlert> alerts) {
  if (alerts.empty()) return;
  std::ranges::stable_sort(alerts, [](const v1::PriceAlert& a, const v1::PriceAlert& b) {
    return is_quarantined(a) != is_quarantined(b) ? is_quarantined(a) : a.date() > b.date();
  });
  const std::size_t shown = std::min<std::size_t>(alerts.size(), kMostListed);
  Rows rows = {{"asset", "date", "state", "finding"}};
  for (const v1::PriceAlert& alert : std::span(alerts).first(shown))
    rows.push_back({alert.asset(), alert.date(), state_in_words(alert), alert.finding()});
  print_line(std::format("{} new alerts; `ballast prices alerts` lists them all:", alerts.size()));
  print_table(rows);
  if (shown < alerts.size()) print_line(std::format("And {} more.", alerts.size() - shown));
  if (std::ranges::any_of(alerts,
                          [](const v1::PriceAlert& alert) { return alert.kind() == "unit" && is_quarantined(alert); }))
    print_line(kUnitQuestion);
}

void print(const v1::ImportPricesResponse& reply, bool dry_run) {
  std::string first = "9999-12-31";
  std::string last;
  std::map<std::string, std::vector<std::string>> assets_by_note;
  std::vector<v1::PriceAlert> alerts;
  std::vector<std::string> names;
  for (const v1::ImportedSeries& series : reply.series()) {
    const v1::Asset& asset = series.asset();
    names.push_back(asset.asset());
    first = std::min(first, asset.first_date());
    last = std::max(last, asset.last_date());
    if (asset.frequency() != "daily") assets_by_note["Prices are " + asset.frequency()].push_back(asset.asset());
    if (asset.price_only() && !asset.indicator())
      assets_by_note["Price-only, without dividends (--total-return overrules that)"].push_back(asset.asset());
    if (series.rescaled_by() != 1)
      assets_by_note["Stored history rescaled to join the new prices"].push_back(
          std::format("{} by {:.4g}", asset.asset(), series.rescaled_by()));
    // A name that is misspelt in one row of a long file makes a series of its own.
    if (asset.rows() == 1 && series.rows_added() == 1 && reply.rows_added() > 2 * reply.series_size())
      assets_by_note["Only one price, so check the spelling"].push_back(asset.asset());
    for (const std::string& note : series.notes()) assets_by_note[note].push_back(asset.asset());
    for (const v1::PriceAlert& alert : asset.alerts()) {
      if (alert.kind() == "split") {
        assets_by_note["Splits"].push_back(std::format("{} on {} ({})", asset.asset(), alert.date(), alert.finding()));
      } else if (is_noted(alert)) {
        assets_by_note["Price-only on the new days, until a download overlaps them"].push_back(asset.asset());
      } else if (alert.state() != "accepted") {
        alerts.push_back(alert);
      }
    }
  }
  print_line(std::format("{} series from {} to {}: {}", names.size(), first, last, listed(names)));
  print_line(std::format("{} new prices, {} corrected, {} already stored.", reply.rows_added(), reply.rows_corrected(),
                         reply.rows_unchanged()));
  for (const auto& [what, assets] : assets_by_note) print_line(what + ": " + listed(assets));
  print_alerts(std::move(alerts));
  if (reply.stored()) {
    print_line(std::format("Stored as revision {}.", reply.price_revision()));
  } else {
    print_line(dry_run ? "This was a dry run; nothing was stored." : "Nothing changed.");
  }
}

/// Daily prices are under five days apart on average, even over a long weekend.
bool may_be_daily(const std::vector<std::int32_t>& days) {
  const auto [first, last] = std::ranges::minmax(days);
  return last - first <= 4 * (std::ssize(days) - 1);
}

void fill_values(const files::PriceSeries& column, v1::PriceSeries& series) {
  const auto fill = [&](files::PriceField field, google::protobuf::RepeatedField<double>* values) {
    values->Assign(column.values[field].begin(), column.values[field].end());
  };
  fill(files::kAdjusted, series.mutable_adjusted_closes());
  fill(files::kClose, series.mutable_closes());
  fill(files::kVolume, series.mutable_volumes());
  fill(files::kDividend, series.mutable_dividends());
  fill(files::kSplit, series.mutable_splits());
  fill(files::kReturn, series.mutable_total_returns());
  // A distribution of capital gains lowers the price as a dividend does.
  const std::vector<double>& gains = column.values[files::kGain];
  if (series.dividends().empty()) series.mutable_dividends()->resize(static_cast<int>(gains.size()), 0);
  for (int i = 0; i < std::ssize(gains); ++i) {
    if (!std::isnan(gains[i]))
      series.set_dividends(i, gains[i] + (std::isnan(series.dividends(i)) ? 0 : series.dividends(i)));
  }
}

class Import final : public Command {
  std::vector<Option> options() override {
    return declaration_.added_to(
        {{"files", &paths_, "CSV, gzip or Parquet files, or folders of them", kRequired},
         {"--asset", &reading_.asset, "The name of a file's one asset; by default the file's"},
         {"--indicator", &reading_.indicator, "The series are rates or levels, such as the VIX, and cannot be held"},
         {"--cash-rate", &reading_.in_percent,
          "The file's one series is what cash in --currency earns, in percent a year"},
         {"--exchange-rates", &reading_.rates_for, "The columns are currencies, in units for one of this currency"},
         {"--price-column", &reading_.price_column, "The heading of the price to use"},
         {"--wide", &reading_.wide, "Every column is an asset, whatever it is called"},
         {"--dates", &dates_, "The order of day and month, where the file cannot tell", false, {"dmy", "mdy"}},
         {"--shift-dates", &shift_dates_, "A time zone has put daily prices a day early, all year or in summer"},
         {"--dates-as-written", &dates_as_written_, "Move no date, as for an exchange that trades on Sundays"},
         {"--decimal", &decimal_, "The decimal mark, where the file cannot tell", false, {"point", "comma"}},
         {"--price-only", &price_only_, "The prices leave out dividends"},
         {"--total-return", &total_return_, "The prices include dividends"},
         {"--replace", &replace_, "Supersede each series' stored history instead of joining it"},
         {"--dry-run", &dry_run_, "Say what would be stored, and stop"},
         {"--request-id", &request_id_, "Makes a retry return the first answer"}});
  }

  void run(const GlobalOptions& globals) override {
    fill_reading_options();
    const Connection connection(globals);
    connection.channel()->GetState(true);  // Connects while the files are read.
    const std::vector<files::Path> paths = files::expand_folders(paths_);
    if (paths.size() > 1 && !reading_.asset.empty())
      throw InvalidInput("INVALID_ARGUMENT", "--asset names one file's asset; import the files one by one");
    v1::ImportPricesResponse reply;
    const auto context = connection.context();
    v1::MarketDataService::Stub stub(connection.channel());
    const auto stream = stub.ImportPrices(context.get(), &reply);
    v1::ImportPricesRequest message;
    message.set_request_id(request_id_);
    message.set_source(files::Path(paths_.front()).filename().string() + (paths_.size() > 1 ? " and others" : ""));
    message.set_dry_run(dry_run_);
    message.set_replace(replace_);
    if (shift_dates_) message.set_sunday_dates(v1::SUNDAY_DATES_SHIFT);
    if (dates_as_written_) message.set_sunday_dates(v1::SUNDAY_DATES_AS_WRITTEN);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      std::set<std::string> moved;
      files::PriceFile file = read(paths[i], moved);
      const auto print_note = globals.json ? print_diagnostic : print_line;
      if (i < kMostListed) print_note(std::format("{}: {}", paths[i].string(), file.layout));
      for (const std::string& what : file.skipped) print_note(std::format("{}: skipped {}", paths[i].string(), what));
      if (!moved.empty() && i < kMostListed) {
        print_note(std::format("{}: midnights that UTC puts on the day before were moved to their own day: {}",
                               paths[i].string(), listed({moved.begin(), moved.end()})));
      }
      for (files::PriceSeries& column : file.series) {
        const bool is_dated = moved.contains(printable(column.asset));
        send(std::move(column), is_dated, message, *stream);
      }
    }
    message.set_last(true);
    stream->Write(message);
    stream->WritesDone();
    connection.check(stream->Finish());
    if (!printed_as_json(globals, reply)) print(reply, dry_run_);
  }

  /// `moved` gets the names of the series whose timestamps showed that their dates were early.
  [[nodiscard]] files::PriceFile read(const files::Path& path, std::set<std::string>& moved) const {
    const files::Table table = files::read_table(path);
    files::PriceFile file = files::read_prices(table, reading_);
    if (!reading_.rates_for.empty()) keep_rates(path, file);
    if (reading_.in_percent) name_as_cash_rate(path.string(), cash_rate_name(declaration_.currency), file);
    if (dates_as_written_ || std::ranges::none_of(file.seconds, std::identity())) return file;
    for (files::PriceSeries& column : file.series) {
      if (move_midnights(table, file, declaration_.currency, column)) moved.insert(printable(column.asset));
    }
    return file;
  }

  void fill_reading_options() {
    if (reading_.in_percent && !(reading_.asset.empty() && reading_.rates_for.empty() && !declaration_.multiplier))
      throw InvalidInput("INVALID_ARGUMENT", "--cash-rate takes no --asset, --exchange-rates or --multiplier");
    reading_.indicator = reading_.indicator || reading_.in_percent;
    if (!dates_.empty())
      reading_.day_order = dates_ == "dmy" ? files::DayOrder::day_first : files::DayOrder::month_first;
    if (!decimal_.empty()) reading_.decimal_mark = decimal_ == "point" ? '.' : ',';
    if (price_only_ && total_return_)
      throw InvalidInput("INVALID_ARGUMENT", "give --price-only or --total-return, not both");
    if (price_only_ || total_return_) reading_.price_only = price_only_;
    if (shift_dates_ && dates_as_written_)
      throw InvalidInput("INVALID_ARGUMENT", "give --shift-dates or --dates-as-written, not both");
    if (const auto unit = parse_price_unit(reading_.rates_for);
        !reading_.rates_for.empty() && (!unit || unit->size != 1)) {
      throw InvalidInput("INVALID_ARGUMENT", "--exchange-rates is {}; give an ISO 4217 code such as EUR",
                         quote(reading_.rates_for));
    }
  }

  /// Names a column of `--exchange-rates` as a currency pair. Returns false if it is not one.
  [[nodiscard]] bool name_as_rate(files::PriceSeries& column) const {
    const auto pair =
        market::currency_pair(column.asset.size() == 3 ? reading_.rates_for + column.asset : column.asset);
    if (pair) column.asset = *pair;
    return pair.has_value();
  }

  /// Keeps the columns that are currencies, and reports the others.
  void keep_rates(const files::Path& path, files::PriceFile& file) const {
    std::vector<std::string> others;
    std::vector<files::PriceSeries> rates;
    for (files::PriceSeries& column : file.series) {
      if (name_as_rate(column)) {
        rates.push_back(std::move(column));
      } else {
        others.push_back(quote(column.asset));
      }
    }
    if (rates.empty()) {
      throw InvalidInput("INVALID_FILE",
                         "{} has {}; with --exchange-rates each series is another currency, such as USD", path.string(),
                         listed(others));
    }
    if (!others.empty()) file.skipped.push_back("columns that are no other currency: " + listed(others));
    file.series = std::move(rates);
    file.layout = "units of each currency for one " + reading_.rates_for;
  }

  /// Adds the column to `message`, which is sent whenever it is full. A write that fails is explained by `Finish`.
  void send(files::PriceSeries column, bool is_dated, v1::ImportPricesRequest& message,
            grpc::ClientWriter<v1::ImportPricesRequest>& stream) {
    v1::PriceSeries& series = *message.add_series();
    series.set_asset(std::move(column.asset));
    series.set_indicator(reading_.indicator);
    if (reading_.wide || !reading_.rates_for.empty()) series.set_exchange_rate(!reading_.rates_for.empty());
    series.set_currency(column.currency);
    declaration_.fill(series);
    // The server must not move daily prices a second time.
    if (is_dated && shift_dates_ && series.dating() == v1::DATING_UNSPECIFIED && may_be_daily(column.days))
      series.set_dating(v1::DATING_DAY_OF_PRICE);
    if (const auto stated = parse_price_unit(column.currency);
        stated && stated != parse_price_unit(series.currency())) {
      throw InvalidInput("INVALID_ARGUMENT", "the file has {} in {}, and --currency says {}; leave the flag out",
                         quote(series.asset()), column.currency, quote(series.currency()));
    }
    if (column.price_only) series.set_price_only(*column.price_only);
    series.mutable_epoch_days()->Assign(column.days.begin(), column.days.end());
    fill_values(column, series);
    unsent_rows_ += column.days.size();
    if (unsent_rows_ < kRowsPerMessage) return;
    stream.Write(message);
    message.Clear();
    unsent_rows_ = 0;
  }

  std::vector<std::string> paths_;
  files::PriceOptions reading_;
  DeclarationOptions declaration_;
  std::string dates_;
  std::string decimal_;
  std::string request_id_;
  bool price_only_ = false;
  bool total_return_ = false;
  bool shift_dates_ = false;
  bool dates_as_written_ = false;
  bool replace_ = false;
  bool dry_run_ = false;
  std::size_t unsent_rows_ = 0;
};

}  // namespace

std::vector<Option> DeclarationOptions::added_to(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"--currency", &currency, "The currency of the prices: an ISO 4217 code, or GBp for pence"},
       {"--multiplier", &multiplier, "A share is worth this many times its price: 0.01 for a bond in percent of par"},
       {"--dated",
        &dated,
        "Weekly or monthly dates are each period's start, or the day of the price",
        false,
        {"start", "day"}}});
  return options;
}

CommandEntry price_import_command() {
  return entry<Import>("prices import", "Add prices to the history, all or nothing");
}

}  // namespace ballast::cli
