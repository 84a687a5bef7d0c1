#include "core/learn/torch/nn/replay_batch.h"

namespace ballast::learn::nn {

Tensor gather(const Replay& replay, Field field, std::span<const ReplayIndex> picks, Index width, Index ahead) {
  Tensor rows = at::empty({std::ssize(picks), width}, at::kFloat);
  auto* next = rows.mutable_data_ptr<float>();
  for (const ReplayIndex& pick : picks)
    next = std::copy_n((replay[pick.trajectory].*field).data() + (pick.month + ahead) * width, width, next);
  return rows;
}

}  // namespace ballast::learn::nn
