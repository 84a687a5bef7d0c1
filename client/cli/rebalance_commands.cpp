#include "ballast/v1/allocation_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/decision_output.h"
#include "client/cli/hints.h"
#include "client/cli/json_file.h"
#include "client/cli/orders_file.h"
#include "client/cli/output.h"
#include "client/cli/retry.h"
#include "client/files/holdings.h"
#include "client/files/output_file.h"
#include "client/files/request_tables.h"
#include "client/files/weights.h"
#include "core/base/system.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

using Stub = v1::AllocationService::Stub;

void read_values_into(google::protobuf::Map<std::string, double>& map, const std::string& path,
                      std::initializer_list<std::string_view> keys) {
  if (path.empty()) return;
  for (const auto& [asset, value] : files::read_named_values(files::read_table(path), keys)) map[asset] = value;
}

void add_holdings(google::protobuf::RepeatedPtrField<v1::Holding>& holdings, const files::HoldingsFile& file) {
  for (const files::Position& position : file.positions) {
    v1::Holding& holding = *holdings.Add();
    holding.set_asset(position.asset);
    holding.set_shares(position.amount);
    if (position.price) holding.set_price(*position.price);
  }
}

class Rebalance final : public Command {
  std::vector<Option> options() override {
    return {
        {"--assets", &assets_, "A,B,...; by default what is held or in the target"},
        {"--as-of", request_.mutable_as_of(), "YYYY-MM-DD; by default today"},
        {"--strategy", request_.mutable_strategy(), "NAME[:key=value,...]; by default nsrdmm, or target with --target"},
        input_file("--target", &target_, "A file of asset,weight to hold, with or without a row for cash"),
        input_file("--benchmark", &benchmark_, "SPY, or SPY=0.6,AGG=0.4, or a file of asset,weight"),
        {"--fallback", request_.mutable_fallback_strategy(), "A strategy to use if that one is refused"},
        input_file("--mandate", &mandate_, "A JSON file of limits"),
        input_file("--holdings", &holdings_, "A file of asset,shares or asset,weight, or a broker's export"),
        {"--account", &account_, "Which account of that file"},
        {"--cash", &cash_, "Cash in the account, if the holdings file has none"},
        {"--deposit", &deposit_, "Money arriving"},
        {"--withdraw", &withdrawal_, "Money leaving"},
        input_file("--open-orders", &open_orders_, "A file of orders still working, such as an earlier --orders"),
        input_file("--quotes", &quotes_, "A file of asset,price to trade at"),
        {"--fractional", &fractional_, "Allow fractional shares"},
        input_file("--lots", &lots_, "A file of asset,lot: each board lot in shares; 0 is fractional"),
        {"--min-trade", &min_trade_, "The value of the smallest order"},
        {"--cash-buffer", &cash_buffer_, "Money to leave in cash"},
        {"--outside", &outside_, "What to do with holdings that are not among --assets", false, {"sell", "keep"}},
        input_file("--covariance", &covariance_, "A file of your own annual covariances"),
        input_file("--expected-returns", &expected_returns_, "A file of asset,return for a year"),
        input_file("--views", &views_, R"(A JSON file: {"views": [{"weights": {...}, "annual_return": ...}]})"),
        {"--cash-rate", &cash_rate_, "What cash earns in a year, as a fraction"},
        {"--goal-start", goal_.mutable_start_date(), "For emv: when the goal began; by default now"},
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
        output_file("--orders", &orders_, "Write the orders to this CSV file")};
  }

  void run(const GlobalOptions& globals) override {
    for (const std::string& asset : split(assets_, ',')) request_.add_assets(asset);
    if (!mandate_.empty()) read_json(mandate_, *request_.mutable_mandate());
    read_target_and_benchmark();
    read_account();
    read_beliefs();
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
      if (failure.reason != "UNKNOWN_ASSET" || !holds_target() || suggests_spelling) throw;
      throw NotFound("UNKNOWN_ASSET",
                     "{}; for a fund without stored prices, --quotes is enough unless the mandate limits risk",
                     message);
    }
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
    if (target_.empty() && !request_.mandate().benchmark().empty())
      throw Refused("NO_MODEL", "{}, or hold the benchmark: `{} --strategy target`", message, command);
    throw Refused("NO_MODEL", "{}, or use a classical strategy: `{} --strategy equal-risk`", message, command);
  }

  void read_target_and_benchmark() {
    if (!target_.empty()) {
      const files::Weights target = files::read_weights(files::read_table(target_));
      request_.mutable_target()->insert(target.assets.begin(), target.assets.end());
      request_.set_target_cash(target.cash);
    }
    if (benchmark_.empty()) return;
    if (!request_.mandate().benchmark().empty())
      throw InvalidInput("INVALID_ARGUMENT", "{} has a benchmark already; take it out, or leave out --benchmark",
                         mandate_);
    const files::Weights benchmark = files::parse_weights("--benchmark", benchmark_);
    if (benchmark.assets.empty()) throw InvalidInput("INVALID_ARGUMENT", "--benchmark names no asset");
    request_.mutable_mandate()->mutable_benchmark()->insert(benchmark.assets.begin(), benchmark.assets.end());
  }

  void read_holdings(v1::Account& account) {
    const files::HoldingsFile file = files::read_holdings(files::read_table(holdings_), account_);
    for (const std::string& note : file.notes) print_diagnostic(holdings_ + ": " + note);
    account_ = file.account;
    if (file.weights) {
      for (const files::Position& position : file.positions)
        (*request_.mutable_held_weights())[position.asset] += position.amount;
      return;
    }
    if (file.cash && cash_)
      throw InvalidInput("INVALID_ARGUMENT",
                         "{} already has {:.2f} in cash; leave out --cash, or use --deposit for new money", holdings_,
                         *file.cash);
    if (!cash_) cash_ = file.cash.value_or(0);
    add_holdings(*account.mutable_holdings(), file);
  }

  void read_open_orders(v1::Account& account) const {
    const files::Table table = files::read_table(open_orders_);
    add_holdings(*account.mutable_open_orders(), files::read_open_orders(table, account_, request_.portfolio()));
    if (has_only_previewed_orders(table)) {
      print_diagnostic(open_orders_ +
                       ": these orders have no ids, so they are a preview's; they are taken as filled all the same");
    }
  }

  void read_account() {
    v1::Account account;
    if (!holdings_.empty()) read_holdings(account);
    if (withdrawal_ && *withdrawal_ < 0) throw InvalidInput("INVALID_ARGUMENT", "--withdraw takes a positive amount");
    account.set_cash(cash_.value_or(0));
    account.set_deposit(deposit_.value_or(0) - withdrawal_.value_or(0));
    if (!open_orders_.empty()) read_open_orders(account);
    read_values_into(*account.mutable_quotes(), quotes_, {"price", "quote", "last", "lastprice", "mid", "close"});
    read_values_into(*account.mutable_asset_lot_shares(), lots_, {"lot", "lots", "lotsize", "shares"});
    if (fractional_) account.set_lot_shares(0);
    account.set_min_trade_value(min_trade_.value_or(0));
    account.set_cash_buffer(cash_buffer_.value_or(0));
    if (!outside_.empty())
      account.set_outside_holdings(outside_ == "sell" ? v1::OUTSIDE_HOLDINGS_SELL : v1::OUTSIDE_HOLDINGS_KEEP);
    const bool wants_orders = cash_ || account.ByteSizeLong() > 0 || !orders_.empty();
    if (wants_orders && (!request_.held_weights().empty() || (!cash_ && !deposit_))) {
      throw InvalidInput("INVALID_ARGUMENT", "orders need an account: --holdings in shares, not weights, or --cash");
    }
    account.set_name(account_);
    if (wants_orders) *request_.mutable_account() = std::move(account);
  }

  void read_beliefs() {
    v1::Beliefs& beliefs = *request_.mutable_beliefs();
    if (!views_.empty()) read_json(views_, beliefs);
    if (!covariance_.empty()) {
      const files::NamedMatrix matrix = files::read_matrix(files::read_table(covariance_));
      beliefs.mutable_covariance_assets()->Assign(matrix.assets.begin(), matrix.assets.end());
      beliefs.mutable_covariance()->Assign(matrix.values.begin(), matrix.values.end());
    }
    read_values_into(*beliefs.mutable_expected_returns(), expected_returns_,
                     {"return", "expectedreturn", "annualreturn", "mean", "mu"});
    if (cash_rate_) beliefs.set_annual_cash_rate(*cash_rate_);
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
  std::string assets_, target_, benchmark_, mandate_, holdings_, account_, open_orders_, quotes_, lots_, outside_,
      covariance_, expected_returns_, views_, orders_;
  std::optional<double> cash_, deposit_, withdrawal_, min_trade_, cash_buffer_, cash_rate_, goal_return_, start_wealth_,
      wealth_;
  std::optional<int> max_age_, goal_months_;
  bool fractional_ = false;
  bool preview_ = false;
  bool in_sample_ = false;
};

}  // namespace

std::vector<CommandEntry> rebalance_commands() {
  return {entry<Rebalance>("rebalance", "Decide the weights and, for an account, the orders")};
}

}  // namespace ballast::cli
