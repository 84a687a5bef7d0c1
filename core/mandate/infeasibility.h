#pragma once

#include "core/mandate/problem.h"

namespace ballast::mandate {

/// Throws Refused with the reason, in the user's terms, why no weights meet the problem's linear limits.
/// If some do after all, the optimiser has failed, and it throws InternalError.
[[noreturn]] void explain_infeasibility(const Problem& problem);

}  // namespace ballast::mandate
