// The Gaussian likelihood of one row. Highway includes this once for each instruction set.
#if defined(BALLAST_GAUSSIAN_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BALLAST_GAUSSIAN_KERNEL_INL_H
#undef BALLAST_GAUSSIAN_KERNEL_INL_H
#else
#define BALLAST_GAUSSIAN_KERNEL_INL_H
#endif

#include <algorithm>

#include "core/learn/nn/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ballast::learn::nn::kernels::HWY_NAMESPACE {

/// With the factor L, solves Lu = error and L'v = u in place, and overwrites L's packed rows with their gradient,
/// which is -v_i u_j. The factor is never unpacked.
HWY_INLINE void solve_packed(Index d, const float* inverse_diagonal, float* below, float* u, float* v) {
  const float scale = 1 / static_cast<float>(d);
  for (Index i = 0; i < d; ++i) {
    const float* row = below + i * (i - 1) / 2;
    Floats sum = all(0);
    each(i, [&](auto at) { sum = hn::MulAdd(at(row), at(u), sum); });
    u[i] = (u[i] - scale * total(sum)) * inverse_diagonal[i];
  }
  std::copy_n(u, d, v);
  for (Index i = d - 1; i >= 0; --i) {
    float* row = below + i * (i - 1) / 2;
    v[i] *= inverse_diagonal[i];
    const Floats pull = all(-scale * v[i]);
    each(i, [&](auto at) {
      at.store(hn::MulAdd(pull, at(row), at(v)), v);
      at.store(pull * at(u), row);
    });
  }
}

/// Returns the negative log-likelihood of `target`, and overwrites the `size` outputs with its gradient.
/// `scratch` holds three floats for each dimension.
HWY_INLINE float gaussian_loss(const Targets& targets, const float* target, float* outputs, Index size,
                               float* scratch) {
  constexpr float kHalfLogTwoPi = 0.918938533F;
  const Index d = targets.dimension;
  float* mean = outputs;
  float* raw = outputs + d;
  Floats loss = all(0);
  if (targets.spread == Spread::unit) {
    each(d, [&](auto at) {
      const Floats error = at(mean) - at(target);
      loss = hn::MulAdd(all(0.5F) * error, error, loss);
      at.store(error, mean);
    });
    std::fill(raw, outputs + size, 0.0F);
    return total(loss) + kHalfLogTwoPi * static_cast<float>(d);
  }

  float* inverse = scratch;
  float* u = scratch + d;
  float* v = scratch + 2 * d;
  const bool diagonal = targets.spread == Spread::diagonal;
  each(d, [&](auto at) {
    const Floats x = at(raw);
    const Floats small = exp_of_negative(hn::Abs(x));
    const Floats deviation = hn::ZeroIfNegative(x) + hn::Log(Tag(), all(1) + small) + all(kLeastDeviation);
    loss += at.masked(hn::Log(Tag(), deviation));
    at.store(hn::IfThenElse(x > all(0), all(1), small) / (all(1) + small), raw);  // the softplus's slope
    const Floats reciprocal = all(1) / deviation;
    const Floats error = at(target) - at(mean);
    at.store(reciprocal, inverse);
    at.store(diagonal ? error * reciprocal : error, u);
    at.store(error * reciprocal * reciprocal, v);
  });
  if (!diagonal) solve_packed(d, inverse, outputs + 2 * d, u, v);
  each(d, [&](auto at) {
    loss = hn::MulAdd(all(0.5F) * at(u), at(u), loss);
    at.store(hn::Neg(at(v)), mean);
    at.store(hn::NegMulAdd(at(v), at(u), at(inverse)) * at(raw), raw);
  });
  return total(loss) + kHalfLogTwoPi * static_cast<float>(d);
}

}  // namespace ballast::learn::nn::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
