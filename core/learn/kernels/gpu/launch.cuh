#pragma once

#include <stdexcept>
#include <string>

#include <cuda_runtime.h>

#include "core/learn/kernels/gpu/kernels.h"

namespace ballast::learn::kernels::gpu {

inline constexpr int kLanes = 32;  ///< The threads of a warp.
inline constexpr int kWarps = 8;   ///< Of a thread block, in the kernels that give each row to one warp.

/// The size of a launch.
struct Grid {
  dim3 blocks;
  int threads;
  Index shared_floats = 0;
};

inline Index divide_up(Index count, Index size) {
  return (count + size - 1) / size;
}

inline Grid warp_for_each(Index rows, Index shared_floats_per_warp = 0) {
  return {dim3(divide_up(rows, kWarps)), kWarps * kLanes, kWarps * shared_floats_per_warp};
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Grid& grid, Stream stream, const Arguments&... arguments) {
  kernel<<<grid.blocks, grid.threads, grid.shared_floats * sizeof(float), stream>>>(arguments...);
  const cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess)
    throw std::runtime_error(std::string("a GPU kernel could not start: ") + cudaGetErrorString(error));
}

__device__ inline int lane() {
  return threadIdx.x % kLanes;
}

__device__ inline int warp() {
  return threadIdx.x / kLanes;
}

/// The row of this warp, in a launch by `warp_for_each`.
__device__ inline Index warp_row() {
  return Index{blockIdx.x} * kWarps + warp();
}

/// Every lane gets the sum.
__device__ inline float sum_lanes(float value) {
  for (int distance = kLanes / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(0xffffffff, value, distance);
  return value;
}

/// The thread block's `Grid::shared_floats`.
__device__ inline float* shared_floats() {
  extern __shared__ float floats[];
  return floats;
}

__device__ inline float sigmoid(float x) {
  return 1 / (1 + expf(-x));
}

}  // namespace ballast::learn::kernels::gpu
