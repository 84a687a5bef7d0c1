#pragma once

#include <string>

#include "ballast/v1/rebalance.pb.h"
#include "client/files/output_file.h"
#include "client/files/table.h"

namespace ballast::cli {

/// Writes CSV with the columns account,order_id,asset,side,shares,price,price_date, and then currency if any is known.
/// The bytes depend only on the request and the reply, both of which are stored with a decision. The account is the
/// broker's name for it, or else the portfolio's.
void write_orders(const v1::RebalanceRequest& request, const v1::RebalanceResponse& reply, files::OutputFile& file);

/// Whether the table is an orders file whose orders have no ids. One without orders may be a recorded decision's, so it
/// does not count.
[[nodiscard]] bool has_only_previewed_orders(const files::Table& table);

/// Throws Conflict if there is a file at `path` that is not empty, and is either no orders file or one that names
/// neither the request's account nor its portfolio. An orders file that names no account cannot be checked.
void check_decision_may_replace(const std::string& path, const v1::RebalanceRequest& request);

/// Throws Conflict if there is a file at `path` that is neither empty nor the orders of a preview, which have no ids.
void check_preview_may_replace(const std::string& path);

/// Throws Conflict if `superseded_by` names a decision, since the orders of `decision_id` must then not be sent.
void check_not_superseded(const std::string& decision_id, const std::string& superseded_by);

}  // namespace ballast::cli
