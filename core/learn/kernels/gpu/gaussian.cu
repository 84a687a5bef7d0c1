// The Gaussian likelihood, with a warp for each row. ../gaussian_kernel-inl.h gives the formulas.

#include "core/learn/kernels/gpu/launch.cuh"

namespace ballast::learn::kernels::gpu {
namespace {

constexpr float kHalfLogTwoPi = 0.918938533F;

__device__ float deviation_of(float raw) {
  return fmaxf(raw, 0) + log1pf(expf(-fabsf(raw))) + kLeastDeviation;
}

/// With the factor L, turns `u` from the error into the solution of Lu = error, and solves L'v = u. The gradient of L's
/// packed rows is -v_i u_j. The factor is never unpacked.
__device__ void solve_packed(int d, const float* inverse_diagonal, const float* below, float* u, float* v,
                             float* below_gradient) {
  const float scale = 1.0F / d;
  for (int i = 0; i < d; ++i) {
    const float* row = below + i * (i - 1) / 2;
    float sum = 0;
    for (int j = lane(); j < i; j += kLanes) sum += row[j] * u[j];
    sum = sum_lanes(sum);
    // Element i is only ever touched by this lane, here and below, until the warp is synchronised.
    if (lane() == i % kLanes) v[i] = u[i] = (u[i] - scale * sum) * inverse_diagonal[i];
  }
  for (int i = d - 1; i >= 0; --i) {
    if (lane() == i % kLanes) v[i] *= inverse_diagonal[i];
    __syncwarp();
    const float scaled_v = -scale * v[i];
    const int row = i * (i - 1) / 2;
    for (int j = lane(); j < i; j += kLanes) {
      v[j] += scaled_v * below[row + j];
      below_gradient[row + j] = scaled_v * u[j];
    }
  }
}

__global__ void gaussian_rows(Targets targets, Index target_rows, Index rows, Index size, const float* outputs,
                              float* losses, float* gradients) {
  const Index row = warp_row();
  if (row >= rows) return;
  const int d = targets.dimension;
  const float* target = targets.values + row % target_rows * d;
  const float* mean = outputs + row * size;
  const float* raw = mean + d;
  float* gradient = gradients + row * size;
  float loss = 0;
  const auto add_dimension = [&](int j, float inverse, float u, float v) {
    loss += u * u / 2 - logf(inverse);
    gradient[j] = -v;
    gradient[d + j] = targets.form == CovarianceForm::unit ? 0 : (inverse - v * u) * sigmoid(raw[j]);
  };
  if (targets.form == CovarianceForm::cholesky) {
    float* inverse = shared_floats() + warp() * 3 * d;
    float* u = inverse + d;
    float* v = u + d;
    for (int j = lane(); j < d; j += kLanes) {
      inverse[j] = 1 / deviation_of(raw[j]);
      u[j] = target[j] - mean[j];
    }
    solve_packed(d, inverse, raw + d, u, v, gradient + 2 * d);
    for (int j = lane(); j < d; j += kLanes) add_dimension(j, inverse[j], u[j], v[j]);
  } else {
    for (int j = lane(); j < d; j += kLanes) {
      const float inverse = targets.form == CovarianceForm::unit ? 1 : 1 / deviation_of(raw[j]);
      const float u = (target[j] - mean[j]) * inverse;
      add_dimension(j, inverse, u, u * inverse);
    }
    for (Index j = 2 * d + lane(); j < size; j += kLanes) gradient[j] = 0;
  }
  loss = sum_lanes(loss);
  if (lane() == 0) losses[row] = loss + kHalfLogTwoPi * d;
}

}  // namespace

void gaussian_loss(const Targets& targets, Index target_rows, Index rows, Index size, const float* outputs,
                   float* losses, float* gradients, Stream stream) {
  launch(gaussian_rows, warp_for_each(rows, targets.form == CovarianceForm::cholesky ? 3 * targets.dimension : 0),
         stream, targets, target_rows, rows, size, outputs, losses, gradients);
}

}  // namespace ballast::learn::kernels::gpu
