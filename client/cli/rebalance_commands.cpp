#include <algorithm>
#include <iterator>

#include "ballast/v1/allocation_service.grpc.pb.h"
#include "client/cli/account_options.h"
#include "client/cli/belief_options.h"
#include "client/cli/connection.h"
#include "client/cli/decision_output.h"
#include "client/cli/hints.h"
#include "client/cli/json_file.h"
#include "client/cli/orders_file.h"
#include "client/cli/output.h"
#include "client/cli/retry.h"
#include "client/files/output_file.h"
#include "client/files/weights.h"
#include "core/base/system.h"
#include "core/base/text.h"
#include "core/settings/strategies.h"

namespace ballast::cli {
namespace {

using Stub = v1::AllocationService::Stub;

class Rebalance final : public Command {
  std::vector<Option> options() override {
    std::vector<Option> options = {
        {"--assets", &assets_, "A,B,...; by default what is held or in the target"},
        {"--as-of", request_.mutable_as_of(), "YYYY-MM-DD; by default today"},
        {"--strategy", request_.mutable_strategy(), "NAME[:key=value,...]; by default nsrdmm, or target with --target"},
        input_file("--target", &target_, "A file of asset,weight to hold or steer, or a fund's holdings file"),
        input_file("--benchmark", &benchmark_, "SPY, or SPY=0.6,AGG=0.4, or a file of asset,weight"),
        {"--fallback", request_.mutable_fallback_strategy(), "A strategy to use if that one is refused"},
        input_file("--mandate", &mandate_, "A JSON file of limits"),
        {"--currency", request_.mutable_currency(),
         "The base currency, such as EUR; by default the assets' one currency"}};
    std::ranges::copy(account_.options(), std::back_inserter(options));
    std::ranges::copy(beliefs_.options(), std::back_inserter(options));
    options.insert(options.end(),
                   {{"--goal-start", goal_.mutable_start_date(), "For emv: when the goal began; by default now"},
                    {"--goal-months", &goal_months_, "How long it runs; by default 12"},
                    {"--goal-return", &goal_return_, "Its target return for a year, as a fraction; by default 0.08"},
                    {"--goal-start-wealth", &start_wealth_, "The account's value when it began"},
                    {"--wealth", &wealth_, "The present value, if the holdings are weights"},
                    {"--portfolio", request_.mutable_portfolio(), "A name; it can have one decision for a date"},
                    {"--supersedes", request_.mutable_supersedes(), "The decision that this one replaces"},
                    {"--request-id", request_.mutable_request_id(), "Makes a later run return the first answer"},
                    {"--preview", &preview_, "Record nothing"},
                    {"--in-sample", &in_sample_, "Allow a model that has seen later prices"},
                    {"--max-price-age", &max_age_, "In calendar days; by default 4"},
                    output_file("--orders", &orders_, "Write the orders to this CSV file")});
    return options;
  }

  void run(const GlobalOptions& globals) override {
    for (const std::string& asset : split(assets_, ',')) request_.add_assets(asset);
    if (!mandate_.empty()) read_json(mandate_, *request_.mutable_mandate());
    read_target_and_benchmark();
    account_.read_into(request_, !orders_.empty());
    beliefs_.read_into(*request_.mutable_beliefs());
    read_goal();
    request_.set_preview(preview_);
    request_.set_in_sample(in_sample_);
    if (max_age_) request_.set_max_price_age_days(*max_age_);
    if (!preview_ && request_.request_id().empty()) request_.set_request_id(random_hex(16));
    if (!orders_.empty()) check_may_replace_orders();
    std::optional<files::OutputFile> orders;
    if (!orders_.empty()) orders.emplace(orders_);

    const v1::RebalanceResponse reply = call(globals);
    check_not_superseded(reply.decision_id(), reply.superseded_by());
    if (orders) save_orders(reply, *orders);
    if (!printed_as_json(globals, reply)) print(reply);
  }

  void check_may_replace_orders() const {
    preview_ ? check_preview_may_replace(orders_) : check_decision_may_replace(orders_, request_);
  }

  /// The decision stands even if its file cannot be written, so that failure says how to get the orders.
  void save_orders(const v1::RebalanceResponse& reply, files::OutputFile& file) const {
    try {
      check_may_replace_orders();  // Another command may have written it during the call.
      write_orders(request_, reply, file);
    } catch (const std::exception& error) {
      if (preview_) throw;
      throw Unavailable("UNWRITABLE_FILE",
                        "{}; the decision is stored, and `ballast decisions show {} --orders FILE` writes its orders",
                        error.what(), reply.decision_id());
    }
  }

  /// Adds the hints that depend on the request, which a failure's reason and fields cannot give.
  [[nodiscard]] v1::RebalanceResponse call(const GlobalOptions& globals) const {
    try {
      v1::RebalanceResponse reply;
      with_retries(globals, preview_ ? "" : request_.request_id(),
                   [&](const Connection& connection) { reply = connection.call(&Stub::Rebalance, request_); });
      return reply;
    } catch (const CallFailed& failure) {
      if (failure.reason == "NO_MODEL") refuse_for_want_of_model(globals, failure.what());
      const std::string_view message = failure.what();
      const bool suggests_spelling = message.ends_with('?');
      if (failure.reason == "UNKNOWN_ASSET" && suggests_spelling) offer_rename(failure);
      if (failure.reason != "UNKNOWN_ASSET" || !holds_target() || suggests_spelling) throw;
      throw NotFound("UNKNOWN_ASSET",
                     "{}; for a fund without stored prices, --quotes is enough unless the mandate limits risk",
                     message);
    }
  }

  void offer_rename(const CallFailed& failure) const {
    const auto asset = failure.fields.find("asset"), meant = failure.fields.find("suggestion");
    if (asset == failure.fields.end() || meant == failure.fields.end() || !account_.has_read(asset->second)) return;
    throw NotFound("UNKNOWN_ASSET", "{} If so, add --rename {}", failure.what(),
                   shell_word(asset->second + "=" + meant->second))
        .with("asset", asset->second)
        .with("suggestion", meant->second);
  }

  [[nodiscard]] bool holds_target() const {
    return request_.strategy().empty() ? !target_.empty() : split(request_.strategy(), ':').front() == "target";
  }

  /// Offers the same command with a strategy that needs no model.
  [[noreturn]] void refuse_for_want_of_model(const GlobalOptions& globals, std::string_view message) const {
    std::string command = "ballast";
    for (std::size_t i = 0; i < globals.arguments.size(); ++i) {
      const std::string& word = globals.arguments[i];
      i += word == "--strategy" ? 1 : 0;
      if (!word.starts_with("--strategy")) command += " " + shell_word(word);
    }
    if (request_.strategy() == strategy::kDefaultStrategy) {
      throw Refused("NO_MODEL", "{}, or turn learning off: `{} --strategy {}`", message, command,
                    strategy::kDefaultWithoutLearning);
    }
    if (target_.empty() && !request_.mandate().benchmark().empty())
      throw Refused("NO_MODEL", "{}, or hold the benchmark: `{} --strategy target`", message, command);
    throw Refused("NO_MODEL", "{}, or use a classical strategy: `{} --strategy equal-risk`", message, command);
  }

  void set_target(const files::Weights& target) {
    request_.mutable_target()->insert(target.assets.begin(), target.assets.end());
    request_.set_target_cash(target.cash);
  }

  void read_target_and_benchmark() {
    if (!target_.empty()) {
      const files::Weights target = files::read_weights(files::read_table(target_));
      print_file_notes(target_, target.notes);
      set_target(target);
    }
    if (benchmark_.empty()) return;
    if (!request_.mandate().benchmark().empty())
      throw InvalidInput("INVALID_ARGUMENT", "{} has a benchmark already; take it out, or leave out --benchmark",
                         mandate_);
    const files::Weights benchmark = files::parse_weights("--benchmark", benchmark_);
    print_file_notes(benchmark_, benchmark.notes);
    if (benchmark.assets.empty()) throw InvalidInput("INVALID_ARGUMENT", "--benchmark names no asset");
    request_.mutable_mandate()->mutable_benchmark()->insert(benchmark.assets.begin(), benchmark.assets.end());
    // A mandate's benchmark has no place for cash, so one that has some is also sent as the target to hold.
    if (holds_target() && target_.empty() && benchmark.cash != 0) set_target(benchmark);
  }

  void read_goal() {
    if (goal_months_) goal_.set_horizon_months(*goal_months_);
    if (goal_return_) goal_.set_annual_target_return(*goal_return_);
    if (start_wealth_) goal_.set_start_wealth(*start_wealth_);
    if (wealth_) goal_.set_wealth(*wealth_);
    if (goal_.ByteSizeLong() > 0) *request_.mutable_goal() = goal_;
  }

  v1::RebalanceRequest request_;
  v1::Goal goal_;
  AccountOptions account_;
  BeliefOptions beliefs_;
  std::string assets_, target_, benchmark_, mandate_, orders_;
  std::optional<double> goal_return_, start_wealth_, wealth_;
  std::optional<int> max_age_, goal_months_;
  bool preview_ = false;
  bool in_sample_ = false;
};

}  // namespace

std::vector<CommandEntry> rebalance_commands() {
  return {entry<Rebalance>("rebalance", "Decide the weights and, for an account, the orders")};
}

}  // namespace ballast::cli
