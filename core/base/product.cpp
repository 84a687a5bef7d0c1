#include "core/base/product.h"

#include <algorithm>
#include <vector>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/base/product.cpp"
#include <hwy/foreach_target.h>  // compiles this file once for each instruction set
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A tile of C is summed in registers: 24 of AVX-512's 32, or 12 of 16 elsewhere. The rest hold a row of B and one
// element of A.
constexpr int kTileRows = 6;
constexpr int kTileVectors = HWY_MAX_BYTES == 64 ? 4 : 2;

// The sum over the depth is taken this many terms at a time. A strip of B is then 8 KB with AVX2 and 32 KB with
// AVX-512, and stays in the first-level cache while every tile of rows reads it.
constexpr Index kDepthBlock = 128;

/// One tile. Unless it is whole, its last vector holds `tail` columns. Without AVX-512 a mask takes a register that the
/// tile needs, and masked stores are slow, so whole tiles use none.
template <int kRows, int kVectors, bool kWhole, class T>
HWY_INLINE void tile(const Product<T>& p, const T* a, const T* b, T* c, std::size_t tail) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  hn::Vec<decltype(d)> sum[kRows][kVectors];
  HWY_UNROLL(24)
  for (int i = 0; i < kRows * kVectors; ++i) sum[i / kVectors][i % kVectors] = hn::Zero(d);
  for (Index k = 0; k < p.depth; ++k, a += p.a_depth_step, b += p.b_step) {
    hn::Vec<decltype(d)> right[kVectors];
    HWY_UNROLL(4)
    for (int v = 0; v < kVectors; ++v) {
      right[v] = kWhole || v + 1 < kVectors ? hn::LoadU(d, b + v * lanes) : hn::LoadN(d, b + v * lanes, tail);
    }
    HWY_UNROLL(6)
    for (int r = 0; r < kRows; ++r) {
      const auto left = hn::Set(d, a[r * p.a_row_step]);
      HWY_UNROLL(4)
      for (int v = 0; v < kVectors; ++v) sum[r][v] = hn::MulAdd(left, right[v], sum[r][v]);
    }
  }
  const bool adds = p.update != Update::assign;
  const auto sign = hn::Set(d, p.update == Update::subtract ? T{-1} : T{1});
  HWY_UNROLL(6)
  for (int r = 0; r < kRows; ++r) {
    HWY_UNROLL(4)
    for (int v = 0; v < kVectors; ++v) {
      T* out = c + r * p.c_step + v * lanes;
      if (kWhole || v + 1 < kVectors) {
        hn::StoreU(adds ? hn::MulAdd(sign, sum[r][v], hn::LoadU(d, out)) : sum[r][v], d, out);
      } else {
        hn::StoreN(adds ? hn::MulAdd(sign, sum[r][v], hn::LoadN(d, out, tail)) : sum[r][v], d, out, tail);
      }
    }
  }
}

/// Every tile of one strip of columns. The product is copied, so that the compiler need not reload its fields after
/// each store to C.
template <int kVectors, bool kWhole, class T>
HWY_NOINLINE void tiles(const Product<T>& product, Index first, std::size_t tail) {
  const Product<T> p = product;
  const T* b = p.b + first;
  T* c = p.c + first;
  Index i = 0;
  for (; i + kTileRows <= p.rows; i += kTileRows) {
    tile<kTileRows, kVectors, kWhole>(p, p.a + i * p.a_row_step, b, c + i * p.c_step, tail);
  }
  for (; i + 4 <= p.rows; i += 4) tile<4, kVectors, kWhole>(p, p.a + i * p.a_row_step, b, c + i * p.c_step, tail);
  for (; i + 2 <= p.rows; i += 2) tile<2, kVectors, kWhole>(p, p.a + i * p.a_row_step, b, c + i * p.c_step, tail);
  if (i < p.rows) tile<1, kVectors, kWhole>(p, p.a + i * p.a_row_step, b, c + i * p.c_step, tail);
}

/// All rows of the columns from `first` that fit `kVectors` vectors.
template <int kVectors, class T>
void strip(const Product<T>& p, Index first) {
  const auto lanes = static_cast<Index>(hn::Lanes(hn::ScalableTag<T>()));
  const Index last_vector = p.columns - first - (kVectors - 1) * lanes;
  if constexpr (kVectors > 1) {
    if (last_vector <= 0) {
      strip<kVectors - 1>(p, first);
      return;
    }
  }
  if (last_vector >= lanes) {
    tiles<kVectors, true>(p, first, 0);
  } else {
    tiles<kVectors, false>(p, first, static_cast<std::size_t>(last_vector));
  }
}

template <class T>
void multiply_blocks(Product<T> p) {
  const auto width = kTileVectors * static_cast<Index>(hn::Lanes(hn::ScalableTag<T>()));
  for (Index left = p.depth;; left -= kDepthBlock) {
    p.depth = std::min(left, kDepthBlock);
    for (Index first = 0; first < p.columns; first += width) strip<kTileVectors>(p, first);
    if (left <= kDepthBlock) return;
    p.a += kDepthBlock * p.a_depth_step;
    p.b += kDepthBlock * p.b_step;
    if (p.update == Update::assign) p.update = Update::add;
  }
}

void multiply_floats(const Product<float>& p) {
  multiply_blocks(p);
}

void multiply_doubles(const Product<double>& p) {
  multiply_blocks(p);
}

/// The lower triangle, a strip of columns at a time; each strip is weighted into a buffer that stays in cache.
void gram_lower(const double* x, const double* weights, Index rows, Index columns, double* gram) {
  const hn::ScalableTag<double> d;
  constexpr Index kLanes = hn::MaxLanes(d);
  constexpr Index kWidth = kTileVectors * kLanes;
  HWY_ALIGN double weighted[kDepthBlock * kWidth];
  for (Index start = 0; start < rows; start += kDepthBlock) {
    const Index depth = std::min(kDepthBlock, rows - start);
    for (Index first = 0; first < columns; first += kWidth) {
      const Index width = std::min(kWidth, columns - first);
      const double* block = x + start * columns + first;
      for (Index j = 0; j < width; j += kLanes) {
        const auto count = static_cast<std::size_t>(std::min(kLanes, width - j));
        for (Index t = 0; t < depth; ++t) {
          const auto values = hn::LoadN(d, block + t * columns + j, count);
          hn::Store(hn::Mul(values, hn::Set(d, weights[start + t])), d, weighted + t * kWidth + j);
        }
      }
      strip<kTileVectors>(Product<double>{columns - first, width, depth, block, 1, columns, weighted, kWidth,
                                          gram + first * columns + first, columns, Update::add},
                          0);
    }
  }
}

}  // namespace
}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(multiply_floats);
HWY_EXPORT(multiply_doubles);
HWY_EXPORT(gram_lower);

void multiply(const Product<float>& product) {
  HWY_DYNAMIC_DISPATCH(multiply_floats)(product);
}

void multiply(const Product<double>& product) {
  HWY_DYNAMIC_DISPATCH(multiply_doubles)(product);
}

void weighted_gram(const double* x, const double* weights, Index rows, Index columns, double* gram) {
  std::fill_n(gram, columns * columns, 0.0);
  HWY_DYNAMIC_DISPATCH(gram_lower)(x, weights, rows, columns, gram);
  for (Index i = 0; i < columns; ++i) {
    for (Index j = 0; j < i; ++j) gram[j * columns + i] = gram[i * columns + j];
  }
}

}  // namespace ballast
#endif
