#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ballast/v1/rebalance.pb.h"
#include "client/cli/command_line.h"
#include "client/files/holdings.h"

namespace ballast::cli {

/// The options of `rebalance` that describe the account, and the reading of their files.
class AccountOptions {
 public:
  /// They point into this object.
  [[nodiscard]] std::vector<Option> options();

  /// Sets the request's account, or its held weights. Its portfolio must be set already.
  void read_into(v1::RebalanceRequest& request, bool needs_orders);

  /// Whether one of the account's files has this name, so that --rename could change it.
  [[nodiscard]] bool has_read(const std::string& name) const { return names_read_.contains(name); }

 private:
  void read_renames();
  [[nodiscard]] std::string stored_name(const std::string& name);
  void add_holdings(google::protobuf::RepeatedPtrField<v1::Holding>& list, const files::Table& table,
                    const files::HoldingsFile& file);
  void read_holdings(v1::RebalanceRequest& request, v1::Account& account);
  void read_open_orders(const std::string& portfolio, v1::Account& account);
  void read_quotes(const std::string& as_of, v1::Account& account);
  void read_lots(v1::Account& account);

  std::string holdings_, name_, date_, cash_currency_, open_orders_, quotes_, lots_, outside_;
  std::vector<std::string> columns_, order_columns_, confirmed_, renames_;
  std::map<std::string, std::string> stored_names_;
  std::set<std::string> names_read_;
  std::optional<double> cash_, deposit_, withdrawal_, min_trade_, cash_buffer_;
  bool fractional_ = false;
};

/// The option --column, whose lists go to `parse_column_choices`.
[[nodiscard]] Option column_option(std::vector<std::string>* lists);

/// Reads lists such as `asset=Ticker,shares=Held`. Throws InvalidInput, naming the flag.
[[nodiscard]] files::ColumnChoices parse_column_choices(std::string_view flag, const std::vector<std::string>& lists);

/// Prints to standard error what a reader has to say of a file.
void print_file_notes(const std::string& path, const std::vector<std::string>& notes);

}  // namespace ballast::cli
