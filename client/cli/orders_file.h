#pragma once

#include <string>

#include "ballast/v1/rebalance.pb.h"
#include "client/files/output_file.h"

namespace ballast::cli {

/// Writes CSV with the columns account,order_id,asset,side,shares,price,price_date. The bytes depend only on the
/// request and the reply, both of which are stored with a decision. The account is the broker's name for it, or else
/// the portfolio's.
void write_orders(const v1::RebalanceRequest& request, const v1::RebalanceResponse& reply, files::OutputFile& file);

/// Throws Conflict if there is a file at `path` that is neither empty nor the orders of a preview, which have no ids.
void check_preview_may_replace(const std::string& path);

/// Throws Conflict if `superseded_by` names a decision, since the orders of `decision_id` must then not be sent.
void check_not_superseded(const std::string& decision_id, const std::string& superseded_by);

}  // namespace ballast::cli
