#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "core/learn/kernels/kernels.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/learn/kernels/block_kernels.cpp"
#include <hwy/foreach_target.h>  // compiles this file once for each instruction set
#include "core/learn/kernels/gaussian_kernel-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace ballast::learn::kernels::HWY_NAMESPACE {
namespace {

/// Rows are taken this many at a time: a multiple of the six in a tile of the matrix product, and few enough that their
/// activations stay in the second-level cache.
constexpr Index kBlockRows = 96;

/// Runs the forward and backward passes for up to kBlockRows rows at a time.
class BlockEvaluator {
 public:
  BlockEvaluator(const Pass& pass, Index rows)
      : pass_(pass), layout_(pass.layout), width_(layout_.width), rows_(std::min(rows, kBlockRows)) {
    thread_local std::vector<float> memory;
    memory.resize(std::max<std::size_t>(
        memory.size(), rows_ * ((2 * kLayers + 2) * width_ + kLayers + layout_.outputs) + 2 * layout_.outputs));
    float* next = memory.data();
    const auto take = [&](Index count) { return std::exchange(next, next + count); };
    for (int layer = 0; layer < kLayers; ++layer) {
      normalised_[layer] = take(rows_ * width_);
      activations_[layer] = take(rows_ * width_);
    }
    for (float*& buffer : gradient_) buffer = take(rows_ * width_);
    outputs = take(rows_ * layout_.outputs);
    scratch = take(2 * layout_.outputs);
    for (float*& buffer : inverse_deviation_) buffer = take(rows_);
  }

  /// The hidden layers of `count` rows from `first`.
  void forward_hidden(Index first, Index count) {
    for (Index r = 0; r < count; ++r) {
      const float* input = pass_.inputs + (first + r) % pass_.input_rows * width_;
      const float* offset =
          pass_.offsets == nullptr ? nullptr : pass_.offsets + (first + r) / pass_.rows_per_offset * width_;
      float* row = normalised_[0] + r * width_;
      for_each_vector(width_, [&](auto at) { at.store(offset == nullptr ? at(input) : at(input) + at(offset), row); });
    }
    for (int layer = 0; layer < kLayers; ++layer) {
      if (layer > 0) project(layer, count, normalised_[layer]);
      centre(layer, count);
      activate(layer, first, count);
    }
  }

  void forward_output(Index count, float* to) {
    project(kLayers, count, to);
    const float* bias = pass_.parameters + layout_.bias(kLayers);
    for (Index r = 0; r < count; ++r, to += layout_.outputs) {
      for_each_vector(layout_.outputs, [&](auto at) { at.store(at(to) + at(bias), to); });
    }
  }

  /// The backward pass. It must follow `forward_hidden` on the same rows.
  void propagate_back(Index first, Index count, const float* upstream, const Gradients& gradients) {
    for (int layer = kLayers; layer >= 0; --layer) {
      const Index fan_out = layout_.fan_out(layer);
      if (gradients.parameters != nullptr) {
        for (Index r = 0; r < count; ++r)
          add(upstream + r * fan_out, fan_out, gradients.parameters + layout_.bias(layer));
      }
      if (layer == 0) break;
      if (gradients.parameters != nullptr) {
        multiply(Product<float>{width_, fan_out, count, activations_[layer - 1], 1, width_, upstream, fan_out,
                                gradients.parameters + layout_.weights(layer), fan_out, Update::add});
      }
      float* below = gradient_[layer % 2];
      multiply(Product<float>{count, width_, fan_out, upstream, fan_out, 1,
                              gradients.transposed + layout_.weights(layer), width_, below, width_});
      activate_backward(layer - 1, count, below, gradients.parameters);
      upstream = below;
    }
    for (Index r = 0; r < count; ++r, upstream += width_) {
      if (gradients.inputs != nullptr)
        add(upstream, width_, gradients.inputs + (first + r) % pass_.input_rows * width_);
      if (gradients.offsets != nullptr)
        add(upstream, width_, gradients.offsets + (first + r) / pass_.rows_per_offset * width_);
    }
  }

  float* outputs;
  float* scratch;

 private:
  static HWY_INLINE void add(const float* from, Index count, float* to) {
    for_each_vector(count, [&](auto at) { at.store(at(to) + at(from), to); });
  }

  void project(int layer, Index count, float* to) const {
    const Index fan_out = layout_.fan_out(layer);
    multiply(Product<float>{count, fan_out, width_, activations_[layer - 1], width_, 1,
                            pass_.parameters + layout_.weights(layer), fan_out, to, fan_out});
  }

  /// Adds the bias, takes out each row's mean and measures its deviation.
  void centre(int layer, Index count) {
    const float* bias = pass_.parameters + layout_.bias(layer);
    const float share = 1 / static_cast<float>(width_);
    for (Index r = 0; r < count; ++r) {
      float* row = normalised_[layer] + r * width_;
      Floats sum = broadcast(0);
      for_each_vector(width_, [&](auto at) { sum += at(row) + at(bias); });
      const Floats mean = broadcast(sum_lanes(sum) * share);
      Floats squares = broadcast(0);
      for_each_vector(width_, [&](auto at) {
        const Floats centred = at.masked(at(row) + at(bias) - mean);
        squares = hn::MulAdd(centred, centred, squares);
        at.store(centred, row);
      });
      inverse_deviation_[layer][r] = 1 / std::sqrt(sum_lanes(squares) * share + kNormEpsilon);
    }
  }

  /// The rest of the layer norm, the ReLU and the dropout.
  void activate(int layer, Index first, Index count) {
    const hn::RebindToUnsigned<Tag> du;
    const float* gain = pass_.parameters + layout_.gain(layer);
    const float* shift = pass_.parameters + layout_.shift(layer);
    const Floats dropout_scale = broadcast(1 / (1 - pass_.dropout));
    const auto threshold = hn::Set(du, static_cast<std::uint32_t>(pass_.dropout * 0x1p32));
    for (Index r = 0; r < count; ++r) {
      float* normalised = normalised_[layer] + r * width_;
      float* activations = activations_[layer] + r * width_;
      const Floats scale = broadcast(inverse_deviation_[layer][r]);
      const auto place = pass_.key + static_cast<std::uint32_t>(((first + r) * kLayers + layer) * width_);
      for_each_vector(width_, [&](auto at) {
        const Floats standard = at(normalised) * scale;
        at.store(standard, normalised);
        auto hash = hn::Add(hn::Iota(du, 0), hn::Set(du, place + static_cast<std::uint32_t>(at.first)));
        hash = hn::Mul(hn::Xor(hash, hn::ShiftRight<16>(hash)), hn::Set(du, kHashFirst));
        hash = hn::Mul(hn::Xor(hash, hn::ShiftRight<15>(hash)), hn::Set(du, kHashSecond));
        const Floats value = hn::ZeroIfNegative(hn::MulAdd(standard, at(gain), at(shift))) * dropout_scale;
        at.store(hn::IfThenZeroElse(hn::RebindMask(Tag(), hn::Lt(hash, threshold)), value), activations);
      });
    }
  }

  /// Turns the gradient of a layer's activations into that of its input, in place. With x the normalised row and g the
  /// gradient with respect to it, layer norm's input has the gradient (g - mean(g) - x mean(g x)) / deviation.
  void activate_backward(int layer, Index count, float* gradient, float* parameters) {
    const float* gain = pass_.parameters + layout_.gain(layer);
    const Floats dropout_scale = broadcast(1 / (1 - pass_.dropout));
    const float share = 1 / static_cast<float>(width_);
    float* gain_gradient = parameters == nullptr ? nullptr : parameters + layout_.gain(layer);
    float* shift_gradient = parameters == nullptr ? nullptr : parameters + layout_.shift(layer);
    for (Index r = 0; r < count; ++r, gradient += width_) {
      const float* normalised = normalised_[layer] + r * width_;
      const float* activations = activations_[layer] + r * width_;
      Floats sum = broadcast(0);
      Floats moment = broadcast(0);
      for_each_vector(width_, [&](auto at) {
        const Floats passed = hn::IfThenElseZero(at(activations) > broadcast(0), at(gradient) * dropout_scale);
        if (parameters != nullptr) {
          at.store(hn::MulAdd(passed, at(normalised), at(gain_gradient)), gain_gradient);
          at.store(passed + at(shift_gradient), shift_gradient);
        }
        const Floats scaled = passed * at(gain);
        sum += scaled;
        moment = hn::MulAdd(scaled, at(normalised), moment);
        at.store(scaled, gradient);
      });
      sum = broadcast(sum_lanes(sum) * share);
      moment = broadcast(sum_lanes(moment) * share);
      const Floats scale = broadcast(inverse_deviation_[layer][r]);
      for_each_vector(width_, [&](auto at) {
        at.store((at(gradient) - hn::MulAdd(at(normalised), moment, sum)) * scale, gradient);
      });
    }
  }

  const Pass& pass_;
  Layout layout_;
  Index width_;
  Index rows_;
  std::array<float*, kLayers> normalised_{};
  std::array<float*, kLayers> activations_{};
  std::array<float*, kLayers> inverse_deviation_{};
  std::array<float*, 2> gradient_{};
};

void forward_rows(const Pass& pass, Index first, Index last, float* outputs) {
  BlockEvaluator evaluator(pass, last - first);
  for (; first < last; first += kBlockRows) {
    const Index count = std::min(kBlockRows, last - first);
    evaluator.forward_hidden(first, count);
    evaluator.forward_output(count, outputs + first * pass.layout.outputs);
  }
}

void backward_rows(const Pass& pass, Index first, Index last, const float* output_gradients,
                   const Gradients& gradients) {
  BlockEvaluator evaluator(pass, last - first);
  for (; first < last; first += kBlockRows) {
    const Index count = std::min(kBlockRows, last - first);
    evaluator.forward_hidden(first, count);
    evaluator.propagate_back(first, count, output_gradients + first * pass.layout.outputs, gradients);
  }
}

double likelihood_rows(const Pass& pass, Index first, Index last, const Targets& targets, const Gradients* gradients) {
  BlockEvaluator evaluator(pass, last - first);
  const Index outputs = pass.layout.outputs;
  double loss = 0;
  for (; first < last; first += kBlockRows) {
    const Index count = std::min(kBlockRows, last - first);
    evaluator.forward_hidden(first, count);
    evaluator.forward_output(count, evaluator.outputs);
    for (Index r = 0; r < count; ++r) {
      const float* target = targets.values + (first + r) % pass.input_rows * targets.dimension;
      loss += gaussian_loss(targets, target, evaluator.outputs + r * outputs, outputs, evaluator.scratch);
    }
    if (gradients != nullptr) evaluator.propagate_back(first, count, evaluator.outputs, *gradients);
  }
  return loss;
}

}  // namespace
}  // namespace ballast::learn::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast::learn::kernels {

HWY_EXPORT(forward_rows);
HWY_EXPORT(backward_rows);
HWY_EXPORT(likelihood_rows);

void forward(const Pass& pass, Index first, Index last, float* outputs) {
  HWY_DYNAMIC_DISPATCH(forward_rows)(pass, first, last, outputs);
}

void backward(const Pass& pass, Index first, Index last, const float* output_gradients, const Gradients& gradients) {
  HWY_DYNAMIC_DISPATCH(backward_rows)(pass, first, last, output_gradients, gradients);
}

double likelihood(const Pass& pass, Index first, Index last, const Targets& targets, const Gradients* gradients) {
  return HWY_DYNAMIC_DISPATCH(likelihood_rows)(pass, first, last, targets, gradients);
}

void transpose(const float* from, Index rows, Index columns, float* to) {
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < rows; ++i) to[j * rows + i] = from[i * columns + j];
  }
}

void transpose_weights(const Layout& layout, const float* parameters, float* transposed) {
  for (int layer = 1; layer <= kLayers; ++layer) {
    transpose(parameters + layout.weights(layer), layout.width, layout.fan_out(layer),
              transposed + layout.weights(layer));
  }
}

}  // namespace ballast::learn::kernels
#endif
