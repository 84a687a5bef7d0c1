#include "client/cli/backtest_inputs.h"

#include <charconv>
#include <cmath>

#include "client/cli/account_options.h"
#include "client/files/dated_table.h"
#include "client/files/weights.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

void fill(const files::DatedTable& table, v1::DatedTable& message) {
  message.mutable_assets()->Assign(table.assets.begin(), table.assets.end());
  for (const Date date : table.dates) message.add_dates(to_string(date));
  message.mutable_values()->Assign(table.values.begin(), table.values.end());
  message.mutable_cash()->Assign(table.cash.begin(), table.cash.end());
}

}  // namespace

std::vector<Option> BacktestInputs::options() {
  return {input_file("--target", &target_, "Weights to hold or steer: a file of asset,weight or of date,ASSET,..."),
          input_file("--signal", &signal_, "A file of date,ASSET,...: annual expected returns, known on their dates"),
          input_file("--benchmark", &benchmark_, "The yardstick: SPY, or SPY=0.6,AGG=0.4, or a file like --target's"),
          {"--dates", &dates_, "The order of day and month, where those files cannot tell", false, {"dmy", "mdy"}},
          {"--every", &every_, "Decide every so many months, or every `week`; by default 1"},
          {"--value", &value_, "Trade whole shares in an account that starts with this much cash"},
          {"--fractional", &fractional_, "Allow that account fractional shares"},
          input_file("--lots", &lots_, "A file of asset,lot: each board lot in shares; 0 is fractional"),
          {"--min-trade", &min_trade_, "The value of that account's smallest order"}};
}

void BacktestInputs::read_into(v1::StartBacktestRequest& request) const {
  read_schedule(request);
  read_account(request);
  read_tables(request);
}

void BacktestInputs::read_tables(v1::StartBacktestRequest& request) const {
  std::optional<files::DayOrder> order;
  if (!dates_.empty()) order = dates_ == "dmy" ? files::DayOrder::day_first : files::DayOrder::month_first;
  if (!target_.empty()) {
    const files::DatedTable target = files::read_dated_weights(files::read_table(target_), order);
    print_file_notes(target_, target.notes);
    if (target.dates.empty()) {
      for (std::size_t i = 0; i < target.assets.size(); ++i)
        (*request.mutable_target())[target.assets[i]] = target.values[i];
      request.set_target_cash(target.cash.front());
    } else {
      fill(target, *request.mutable_dated_target());
    }
  }
  if (!signal_.empty()) {
    const files::DatedTable signal = files::read_signal(files::read_table(signal_), order);
    print_file_notes(signal_, signal.notes);
    fill(signal, *request.mutable_signal());
  }
  if (!benchmark_.empty()) {
    const files::DatedTable benchmark = files::parse_dated_weights("--benchmark", benchmark_, order);
    print_file_notes(benchmark_, benchmark.notes);
    if (benchmark.assets.empty()) throw InvalidInput("INVALID_ARGUMENT", "--benchmark names no asset");
    fill(benchmark, *request.mutable_benchmark());
  }
}

void BacktestInputs::read_schedule(v1::StartBacktestRequest& request) const {
  if (every_.empty()) return;
  if (const std::string word = lowercase(every_); word == "week" || word == "weekly") {
    request.set_weekly(true);
    return;
  }
  int months = 0;
  const char* const end = std::to_address(every_.end());
  if (std::from_chars(every_.data(), end, months).ptr != end || months < 1) {
    throw InvalidInput("INVALID_ARGUMENT", "--every is {}; give a number of months, such as 3 for quarters, or week",
                       quote(every_));
  }
  request.set_every_months(months);
}

void BacktestInputs::read_account(v1::StartBacktestRequest& request) const {
  if (!value_) {
    if (!fractional_ && lots_.empty() && !min_trade_) return;
    throw InvalidInput("INVALID_ARGUMENT", "--fractional, --lots and --min-trade describe an account; add --value");
  }
  // The request takes a value of zero for none.
  if (!std::isfinite(*value_) || *value_ <= 0)
    throw InvalidInput("INVALID_ARGUMENT", "--value takes a positive amount");
  request.set_value(*value_);
  request.set_fractional(fractional_);
  request.set_min_trade_value(min_trade_.value_or(0));
  if (lots_.empty()) return;
  const auto lots = files::read_lots(files::read_table(lots_));
  request.mutable_asset_lot_shares()->insert(lots.begin(), lots.end());
}

}  // namespace ballast::cli
