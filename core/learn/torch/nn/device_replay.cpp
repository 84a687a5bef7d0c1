#include "core/learn/torch/nn/device_replay.h"

namespace ballast::learn::nn {

const Tensor& DeviceReplay::copy_of(const Replay& replay, Field field) {
  auto copy = std::ranges::find(copies_, field, &Copy::field);
  if (copy == copies_.end()) copy = copies_.insert(copy, {field});
  const Index size = std::ssize(replay);
  if (copy->filled == size) return copy->rows;

  std::vector<const Trajectory*> added;
  for (const Trajectory& trajectory : std::span(replay).subspan(copy->filled)) added.push_back(&trajectory);
  const Tensor rows = stack(added, field, device_);
  if (copy->filled == 0 || copy->rows.size(0) < size) {
    const Tensor larger = at::empty({2 * size, rows.size(1)}, rows.options());
    if (copy->filled > 0) larger.slice(0, 0, copy->rows.size(0)).copy_(copy->rows);
    copy->rows = larger;
  }
  copy->rows.slice(0, copy->filled, size).copy_(rows);
  copy->filled = size;
  return copy->rows;
}

Tensor DeviceReplay::gather(const Replay& replay, Field field, std::span<const ReplayIndex> picks, Index width,
                            Index ahead) {
  if (!keeps_copy_) {
    const Tensor rows = at::empty({std::ssize(picks), width}, at::kFloat);
    auto* next = rows.mutable_data_ptr<float>();
    for (const ReplayIndex& pick : picks)
      next = std::copy_n((replay[pick.trajectory].*field).data() + (pick.month + ahead) * width, width, next);
    return rows;
  }
  const Tensor& all = copy_of(replay, field);
  const Tensor places = at::empty({std::ssize(picks)}, at::kLong);
  std::ranges::transform(picks, places.mutable_data_ptr<std::int64_t>(), [&](const ReplayIndex& pick) {
    return pick.trajectory * (all.size(1) / width) + pick.month + ahead;
  });
  return all.view({-1, width}).index_select(0, upload(places, device_));
}

}  // namespace ballast::learn::nn
