#include "ballast/v1/job_service.grpc.pb.h"
#include "client/cli/backtest_inputs.h"
#include "client/cli/backtest_output.h"
#include "client/cli/interruption.h"
#include "client/cli/jobs.h"
#include "client/cli/json_file.h"
#include "client/cli/output.h"
#include "client/files/output_file.h"
#include "client/files/request_tables.h"
#include "client/report/csv_export.h"
#include "client/report/report.h"
#include "core/base/settings.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

class Backtest final : public Command {
  std::vector<Option> options() override {
    std::vector<Option> options = {
        {"--strategy", &strategies_,
         "NAME[:key=value,...]; one or more; by default as in rebalance. 1/N is always shown"},
        {"--from", request_.mutable_from_date(), "The first decision is at this month's last close", kRequired},
        {"--to", request_.mutable_to_date(), "The last return ends here", kRequired},
        {"--assets", &assets_, "A,B,...: one portfolio; by default the target's, the signal's or the benchmark's"},
        input_file("--portfolios", &portfolios_, "A file with a portfolio on each line"),
        {"--random", &random_, "This many random portfolios"},
        {"--size", &size_, "Of this many assets"},
        {"--seed", &seed_, "For the draw and for retraining; by default 0"}};
    std::ranges::copy(inputs_.options(), std::back_inserter(options));
    options.insert(
        options.end(),
        {{"--cost-bps", &cost_, "Charged on what is traded; by default the mandate's, or 10"},
         {"--lag-days", &lag_, "Trading days from a decision to its trades; by default 1"},
         input_file("--mandate", &mandate_, "A JSON file of limits"),
         {"--currency", request_.mutable_currency(), "The base currency; by default the assets' one currency"},
         {"--cash-series", request_.mutable_cash_series(),
          "What cash earns: an asset, or an indicator in percent a year; by default the stored cash rate"},
         {"--retrain-every", &retrain_, "Retrain learned strategies every so many months"},
         {"--set", &settings_, "KEY=VALUE for that training"},
         {"--in-sample", &in_sample_, "Allow models that have seen these prices"},
         output_file("--report", &report_, "Write an HTML report"),
         output_file("--returns", &returns_, "Write the monthly returns as CSV"),
         output_file("--weights", &weights_, "Write the monthly weights as CSV"),
         {"--request-id", request_.mutable_request_id(), "Makes a retry return the first answer"}});
    return options;
  }

  void run(const GlobalOptions& globals) override {
    fill_request();
    const auto open = [](const std::string& path) {
      return path.empty() ? nullptr : std::make_unique<files::OutputFile>(path);
    };
    const auto report = open(report_);
    const auto returns = open(returns_);
    const auto weights = open(weights_);
    request_.set_detail(report || returns || weights);
    const v1::Job job = start_and_wait(globals);
    const v1::BacktestResult& result = job.backtest();
    if (returns) returns->write([&](std::ostream& out) { report::write_returns(result, out); });
    if (weights) weights->write([&](std::ostream& out) { report::write_weights(result, out); });
    if (report) report->write([&](std::ostream& out) { report::write_html(with_hints(result), out); });
    if (!printed_as_json(globals, result)) print(result);
  }

  /// A Ctrl-C that comes before the job's id is known takes effect as soon as it is.
  [[nodiscard]] v1::Job start_and_wait(const GlobalOptions& globals) const {
    const Interruption interruption;
    const Connection connection(globals);
    const v1::Job started = connection.call(&v1::JobService::Stub::StartBacktest, request_);
    return wait_for(connection, started.job_id(), interruption.token());
  }

  void fill_request() {
    const auto sources =
        std::ranges::count(std::array{!assets_.empty(), !portfolios_.empty(), random_.has_value()}, true);
    if (sources > 1 || (sources == 0 && !inputs_.names_assets()) || random_.has_value() != size_.has_value()) {
      throw InvalidInput(
          "INVALID_ARGUMENT",
          "give one of --assets, --portfolios, and --random with --size; or --target, --signal or --benchmark");
    }
    inputs_.read_into(request_);
    request_.mutable_strategies()->Assign(strategies_.begin(), strategies_.end());
    std::vector<std::vector<std::string>> portfolios;
    if (!assets_.empty()) portfolios = {split(assets_, ',')};
    if (!portfolios_.empty()) portfolios = files::read_portfolios(files::read_table(portfolios_));
    for (const auto& assets : portfolios)
      request_.add_portfolios()->mutable_assets()->Assign(assets.begin(), assets.end());
    request_.set_random_count(random_.value_or(0));
    request_.set_random_size(size_.value_or(0));
    request_.set_seed(seed_.value_or(0));
    if (cost_) request_.set_cost_bps(*cost_);
    if (lag_) request_.set_lag_days(*lag_);
    if (!mandate_.empty()) read_json(mandate_, *request_.mutable_mandate());
    request_.set_retrain_every_months(retrain_.value_or(0));
    for (const auto& [key, value] : parse_settings(settings_)) (*request_.mutable_training_settings())[key] = value;
    request_.set_in_sample(in_sample_);
  }

  v1::StartBacktestRequest request_;
  BacktestInputs inputs_;
  std::vector<std::string> strategies_, settings_;
  std::string assets_, portfolios_, mandate_, report_, returns_, weights_;
  std::optional<int> random_, size_, seed_, lag_, retrain_;
  std::optional<double> cost_;
  bool in_sample_ = false;
};

}  // namespace

std::vector<CommandEntry> backtest_commands() {
  return {
      entry<Backtest>("backtest", "Walk strategies forward over history, and compare them with a benchmark or 1/N")};
}

}  // namespace ballast::cli
