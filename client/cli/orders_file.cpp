#include "client/cli/orders_file.h"

#include <cmath>
#include <filesystem>
#include <format>

#include "client/cli/decision_output.h"
#include "client/cli/output.h"
#include "client/files/csv.h"
#include "client/files/headings.h"
#include "client/files/table.h"
#include "core/base/errors.h"

namespace ballast::cli {
namespace {

/// A file without orders may be a recorded decision's, so it does not count as a preview's.
bool has_only_previewed_orders(const std::string& path) {
  try {
    const files::Table table = files::read_table(path);
    const auto ids = files::find_column(table.cells(0), {"orderid"});
    if (!ids || table.rows() == 1) return false;
    files::CsvRow cells;
    for (std::size_t row = 1; row < table.rows(); ++row) {
      table.read(row, cells);
      if (!cells[*ids].empty()) return false;
    }
    return true;
  } catch (const InvalidInput&) {
    return false;
  }
}

}  // namespace

void write_orders(const v1::RebalanceRequest& request, const v1::RebalanceResponse& reply, files::OutputFile& file) {
  const std::string& name = request.account().name();
  const std::string account = files::csv_text(name.empty() ? request.portfolio() : name);
  file.write([&](std::ostream& out) {
    out << "account,order_id,asset,side,shares,price,price_date\n";
    for (const v1::Order& order : reply.orders()) {
      out << std::format("{},{},{},{},{},{},{}\n", account, order.order_id(), files::csv_text(order.asset()),
                         side(order), as_plain(std::abs(order.shares())), as_plain(order.price()), order.price_date());
    }
  });
}

void check_preview_may_replace(const std::string& path) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown) || std::filesystem::is_empty(path, unknown)) return;
  if (has_only_previewed_orders(path)) return;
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
