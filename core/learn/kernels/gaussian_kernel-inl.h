// The Gaussian likelihood of one row. Highway includes this once for each instruction set.
#if defined(BALLAST_GAUSSIAN_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BALLAST_GAUSSIAN_KERNEL_INL_H
#undef BALLAST_GAUSSIAN_KERNEL_INL_H
#else
#define BALLAST_GAUSSIAN_KERNEL_INL_H
#endif

#include <algorithm>

#include "core/learn/kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ballast::learn::kernels::HWY_NAMESPACE {

/// With the factor L, solves Lu = error and L'v = u in place, and overwrites L's packed rows with their gradient,
/// which is -v_i u_j. The factor is never unpacked.
HWY_INLINE void solve_packed(Index d, const float* inverse_diagonal, float* below, float* u, float* v) {
  const float scale = 1 / static_cast<float>(d);
  for (Index i = 0; i < d; ++i) {
    const float* row = below + i * (i - 1) / 2;
    Floats sum = broadcast(0);
    for_each_vector(i, [&](auto at) { sum = hn::MulAdd(at(row), at(u), sum); });
    u[i] = (u[i] - scale * sum_lanes(sum)) * inverse_diagonal[i];
  }
  std::copy_n(u, d, v);
  for (Index i = d - 1; i >= 0; --i) {
    float* row = below + i * (i - 1) / 2;
    v[i] *= inverse_diagonal[i];
    const Floats scaled_v = broadcast(-scale * v[i]);
    for_each_vector(i, [&](auto at) {
      at.store(hn::MulAdd(scaled_v, at(row), at(v)), v);
      at.store(scaled_v * at(u), row);
    });
  }
}

/// Returns the negative log-likelihood of `target`, and overwrites the `size` outputs with its gradient.
/// With the factor L and u = L^-1 (target - mean), the loss is u'u / 2 + sum(ln L_ii) + d ln(2 pi) / 2.
/// `scratch` holds three floats for each dimension.
HWY_INLINE float gaussian_loss(const Targets& targets, const float* target, float* outputs, Index size,
                               float* scratch) {
  constexpr float kHalfLogTwoPi = 0.918938533F;
  const Index d = targets.dimension;
  float* mean = outputs;
  float* raw = outputs + d;
  Floats loss = broadcast(0);
  if (targets.form == CovarianceForm::unit) {
    for_each_vector(d, [&](auto at) {
      const Floats error = at(mean) - at(target);
      loss = hn::MulAdd(broadcast(0.5F) * error, error, loss);
      at.store(error, mean);
    });
    std::fill(raw, outputs + size, 0.0F);
    return sum_lanes(loss) + kHalfLogTwoPi * static_cast<float>(d);
  }

  float* inverse = scratch;
  float* u = scratch + d;
  float* v = scratch + 2 * d;
  const bool diagonal = targets.form == CovarianceForm::diagonal;
  for_each_vector(d, [&](auto at) {
    const Floats x = at(raw);
    const Floats small = exp_of_negative(hn::Abs(x));
    const Floats deviation = hn::ZeroIfNegative(x) + hn::Log(Tag(), broadcast(1) + small) + broadcast(kLeastDeviation);
    loss += at.masked(hn::Log(Tag(), deviation));
    at.store(hn::IfThenElse(x > broadcast(0), broadcast(1), small) / (broadcast(1) + small),
             raw);  // the softplus's slope
    const Floats reciprocal = broadcast(1) / deviation;
    const Floats error = at(target) - at(mean);
    at.store(reciprocal, inverse);
    at.store(diagonal ? error * reciprocal : error, u);
    at.store(error * reciprocal * reciprocal, v);
  });
  if (!diagonal) solve_packed(d, inverse, outputs + 2 * d, u, v);
  for_each_vector(d, [&](auto at) {
    loss = hn::MulAdd(broadcast(0.5F) * at(u), at(u), loss);
    at.store(hn::Neg(at(v)), mean);
    at.store(hn::NegMulAdd(at(v), at(u), at(inverse)) * at(raw), raw);
  });
  return sum_lanes(loss) + kHalfLogTwoPi * static_cast<float>(d);
}

}  // namespace ballast::learn::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
