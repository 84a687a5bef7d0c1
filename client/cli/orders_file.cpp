#include "client/cli/orders_file.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <optional>
#include <set>

#include "client/cli/decision_output.h"
#include "client/cli/output.h"
#include "client/files/csv.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

constexpr std::string_view kHeader = "account,order_id,asset,side,shares,price,price_date";
constexpr std::string_view kCurrencyHeading = "currency";
constexpr std::size_t kAccountColumn = 0;
constexpr std::size_t kOrderIdColumn = 1;

bool is_orders_file(const files::Table& table) {
  std::vector<std::string> headings = table.cells(0);
  if (!headings.empty() && headings.back() == kCurrencyHeading) headings.pop_back();
  return headings == split(kHeader, ',');
}

/// Whether writing to `path` would lose anything. A device or a pipe is never replaced.
bool has_contents(const std::string& path) {
  std::error_code unknown;
  return std::filesystem::is_regular_file(path, unknown) && !std::filesystem::is_empty(path, unknown);
}

/// The accounts that an orders file names, or nothing if the file is of another kind.
std::optional<std::set<std::string>> accounts_in(const std::string& path) {
  try {
    const files::Table table = files::read_table(path);
    if (!is_orders_file(table)) return std::nullopt;
    std::set<std::string> accounts;
    files::CsvRow cells;
    for (std::size_t row = 1; row < table.rows(); ++row) {
      table.read(row, cells);
      if (!cells[kAccountColumn].empty()) accounts.insert(table.name_in(row, cells[kAccountColumn]));
    }
    return accounts;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

bool has_only_previewed_orders(const files::Table& table) {
  if (!is_orders_file(table) || table.rows() == 1) return false;
  files::CsvRow cells;
  for (std::size_t row = 1; row < table.rows(); ++row) {
    table.read(row, cells);
    if (!cells[kOrderIdColumn].empty()) return false;
  }
  return true;
}

void write_orders(const v1::RebalanceRequest& request, const v1::RebalanceResponse& reply, files::OutputFile& file) {
  const std::string& name = request.account().name();
  const std::string account = files::csv_text(name.empty() ? request.portfolio() : name);
  const bool has_currencies =
      !reply.currency().empty() ||
      std::ranges::any_of(reply.orders(), [](const v1::Order& order) { return !order.currency().empty(); });
  const auto end_of_row = [&](std::string_view currency) {
    return has_currencies ? "," + files::csv_text(currency) + "\n" : "\n";
  };
  file.write([&](std::ostream& out) {
    out << kHeader << end_of_row(kCurrencyHeading);
    for (const v1::Order& order : reply.orders()) {
      out << std::format("{},{},{},{},{},{},{}", account, order.order_id(), files::csv_text(order.asset()), side(order),
                         as_plain(std::abs(order.shares())), as_plain(order.price()), order.price_date())
          << end_of_row(order.currency());
    }
  });
}

void check_decision_may_replace(const std::string& path, const v1::RebalanceRequest& request) {
  if (!has_contents(path)) return;
  const auto accounts = accounts_in(path);
  if (!accounts) {
    throw Conflict("FILE_EXISTS", "{} exists and is not an orders file; give --orders another file, or remove that one",
                   path);
  }
  for (const std::string& account : *accounts) {
    if (account == request.account().name() || account == request.portfolio()) continue;
    throw Conflict("FILE_EXISTS",
                   "{} has the orders of another account, {}; give --orders another file, or remove that one", path,
                   quote(account));
  }
}

void check_preview_may_replace(const std::string& path) {
  if (!has_contents(path)) return;
  if (accounts_in(path).has_value() && has_only_previewed_orders(files::read_table(path))) return;
  throw Conflict("FILE_EXISTS",
                 "{} may hold a recorded decision's orders, and a preview replaces only another preview's; give "
                 "--orders another file, or remove that one",
                 path);
}

void check_not_superseded(const std::string& decision_id, const std::string& superseded_by) {
  if (superseded_by.empty()) return;
  throw Conflict("SUPERSEDED",
                 "decision {0} has been superseded by {1}, so its orders must not be sent and none were written; "
                 "`ballast decisions show {1}` shows the one that replaced it",
                 decision_id, superseded_by);
}

}  // namespace ballast::cli
