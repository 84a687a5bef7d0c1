// Clipping and Adam for a whole network, in two launches. LibTorch's fused step gives each 65,536 values to one thread
// block, which leaves nearly all of a GPU idle on networks of this size.

#include <algorithm>
#include <cmath>

#include "core/learn/kernels/gpu/launch.cuh"

namespace ballast::learn::kernels::gpu {
namespace {

constexpr int kThreads = 512;

/// The tensors of one launch, which has kAdamParts thread blocks for each. A kernel's arguments are limited to 4 kB.
constexpr Index kTensorsPerLaunch = 32;
struct Tensors {
  AdamTensor all[kTensorsPerLaunch];
};

/// Every thread of the block gets the sum.
__device__ float sum_threads(float value) {
  value = sum_lanes(value);
  if (lane() == 0) shared_floats()[warp()] = value;
  __syncthreads();
  return sum_lanes(lane() < kThreads / kLanes ? shared_floats()[lane()] : 0);
}

/// Also counts the step, unless `steps` is null.
__global__ void sum_squares(Tensors tensors, float* squares, float* steps) {
  const AdamTensor tensor = tensors.all[blockIdx.y];
  float sum = 0;
  for (Index i = blockIdx.x * kThreads + threadIdx.x; i < tensor.size; i += kAdamParts * kThreads)
    sum += tensor.gradient[i] * tensor.gradient[i];
  sum = sum_threads(sum);
  if (threadIdx.x != 0) return;
  squares[blockIdx.y * kAdamParts + blockIdx.x] = sum;
  if (steps != nullptr && blockIdx.x == 0 && blockIdx.y == 0) *steps += 1;
}

/// With the gradient g, each moment moves (1 - decay) of the way to g or g^2. After t steps the moments are divided by
/// 1 - decay^t, and a value falls by learning_rate x first / (sqrt(second) + epsilon).
__global__ void update(Tensors tensors, AdamOptions options, const float* squares, Index parts, const float* steps) {
  float sum = 0;
  for (Index i = threadIdx.x; i < parts; i += kThreads) sum += squares[i];
  const float norm = sqrtf(sum_threads(sum));
  const float clip = norm < 1 ? 1 : norm;
  const auto first_rate = static_cast<float>(1 - options.first_decay);
  const auto second_rate = static_cast<float>(1 - options.second_decay);
  const float step = static_cast<float>(options.learning_rate) / -expm1f(*steps * log1pf(-first_rate));
  const float second_bias = -expm1f(*steps * log1pf(-second_rate));
  const auto epsilon = static_cast<float>(options.epsilon);
  const AdamTensor tensor = tensors.all[blockIdx.y];
  for (Index i = blockIdx.x * kThreads + threadIdx.x; i < tensor.size; i += kAdamParts * kThreads) {
    const float gradient = tensor.gradient[i] / clip;
    const float first = tensor.first_moment[i] + first_rate * (gradient - tensor.first_moment[i]);
    const float second = tensor.second_moment[i] + second_rate * (gradient * gradient - tensor.second_moment[i]);
    tensor.values[i] -= step * first / (sqrtf(second / second_bias) + epsilon);
    tensor.first_moment[i] = first;
    tensor.second_moment[i] = second;
  }
}

}  // namespace

void adam(std::span<const AdamTensor> tensors, const AdamOptions& options, float* steps, float* scratch,
          Stream stream) {
  const Index count = std::ssize(tensors);
  const auto in_launches = [&](const auto& start) {
    for (Index first = 0; first < count; first += kTensorsPerLaunch) {
      const Index size = std::min(kTensorsPerLaunch, count - first);
      Tensors some{};
      std::copy_n(tensors.begin() + first, size, some.all);
      start(Grid{dim3(kAdamParts, size), kThreads, kThreads / kLanes}, some, first);
    }
  };
  in_launches([&](const Grid& grid, const Tensors& some, Index first) {
    launch(sum_squares, grid, stream, some, scratch + first * kAdamParts, first == 0 ? steps : nullptr);
  });
  in_launches([&](const Grid& grid, const Tensors& some, Index /*first*/) {
    launch(update, grid, stream, some, options, scratch, count * kAdamParts, steps);
  });
}

}  // namespace ballast::learn::kernels::gpu
