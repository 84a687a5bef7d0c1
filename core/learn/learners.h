#pragma once

#include "core/learn/algorithms.h"

namespace ballast::learn {

[[nodiscard]] Learner nsrdmm_any_size();
[[nodiscard]] Learner nsrdmm_paper();
[[nodiscard]] Learner ddpg();
[[nodiscard]] Learner sac();
[[nodiscard]] Learner reinforce();
[[nodiscard]] Learner actor_critic();
[[nodiscard]] Learner dqn();
[[nodiscard]] Learner tabular_q_learning();
[[nodiscard]] Learner emv();

}  // namespace ballast::learn
