// Shorthand for loops over floats. Highway includes this once for each instruction set, hence the toggling guard.
#if defined(BALLAST_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BALLAST_VECTORS_INL_H
#undef BALLAST_VECTORS_INL_H
#else
#define BALLAST_VECTORS_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "core/learn/kernels/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace ballast::learn::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Floats = hn::Vec<Tag>;

HWY_INLINE Floats broadcast(float value) {
  return hn::Set(Tag(), value);
}

HWY_INLINE float sum_lanes(Floats values) {
  return hn::ReduceSum(Tag(), values);
}

/// e^(-x). Exponents are kept within 80 of zero, here and in `sigmoid`, since a float ends near e^88.
HWY_INLINE Floats exp_of_negative(Floats x) {
  return hn::Exp(Tag(), hn::Max(hn::Neg(x), broadcast(-80)));
}

HWY_INLINE Floats sigmoid(Floats x) {
  return broadcast(1) / (broadcast(1) + exp_of_negative(hn::Max(x, broadcast(-80))));
}

/// One vector's position in a row. In the last, partial one, lanes past the end read as zero and are not written.
template <bool kWhole>
struct VectorSlot {
  Index first;
  std::size_t count;

  HWY_INLINE Floats operator()(const float* row) const {
    return kWhole ? hn::LoadU(Tag(), row + first) : hn::LoadN(Tag(), row + first, count);
  }
  HWY_INLINE void store(Floats values, float* row) const {
    kWhole ? hn::StoreU(values, Tag(), row + first) : hn::StoreN(values, Tag(), row + first, count);
  }
  [[nodiscard]] HWY_INLINE Floats masked(Floats values) const {
    return kWhole ? values : hn::IfThenElseZero(hn::FirstN(Tag(), count), values);
  }
};

/// Calls `body` with each VectorSlot of a row of `size` floats.
template <class Body>
HWY_INLINE HWY_FLATTEN void for_each_vector(Index size, const Body& body) {
  constexpr Index kLanes = hn::MaxLanes(Tag());
  Index i = 0;
  for (; i + kLanes <= size; i += kLanes) body(VectorSlot<true>{i, kLanes});
  if (i < size) body(VectorSlot<false>{i, static_cast<std::size_t>(size - i)});
}

}  // namespace ballast::learn::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
