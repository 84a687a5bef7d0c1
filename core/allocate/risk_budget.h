#pragma once

#include "core/mandate/problem.h"

namespace ballast::allocate {

/// Long-only weights whose risk contributions are proportional to `budgets`, which sum to one.
///
/// Minimises x'Cx/2 - sum(b_i ln x_i), which is strictly convex, and rescales x to sum to one. Every variance must be
/// positive. Throws Refused if some long-only mix has no risk, since there is then no minimum.
[[nodiscard]] Vector risk_budget(const forecast::RiskModel& risk, const Vector& budgets);

/// Richard and Roncalli's risk budgeting under limits: minimises w'Cw - 2 l sum(b_i ln w_i) within them, for the l at
/// which the weights come out fully invested. It ignores costs. An asset whose budget is zero is held as near zero as
/// it may be.
[[nodiscard]] Vector risk_budget(const mandate::Problem& problem, const Vector& budgets);

}  // namespace ballast::allocate
