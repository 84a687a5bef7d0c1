#pragma once

#include "core/learn/algorithms.h"

namespace ballast::learn {

[[nodiscard]] Learner nsrdmm_any_size();
[[nodiscard]] Learner nsrdmm_paper();
[[nodiscard]] Learner ddpg();
[[nodiscard]] Learner sac();

}  // namespace ballast::learn
