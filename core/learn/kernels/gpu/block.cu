// The hidden layers of a block, with a warp for each row. ../block_kernels.cpp gives the formulas.

#include <algorithm>

#include "core/learn/kernels/gpu/launch.cuh"

namespace ballast::learn::kernels::gpu {
namespace {

/// About two thread blocks for each multiprocessor of a large GPU. More would only leave more parts to add up.
constexpr Index kMostParts = 256;

/// Gives the factor by which dropout multiplies the value at each place.
class DropoutFactors {
 public:
  __device__ explicit DropoutFactors(const Dropout& dropout)
      : key_(dropout.drawn_key == nullptr ? dropout.key : static_cast<std::uint32_t>(*dropout.drawn_key)),
        threshold_(static_cast<std::uint32_t>(dropout.share * 0x1p32F)),
        scale_(1 / (1 - dropout.share)) {}

  __device__ float operator()(Index place) const {
    std::uint32_t hash = key_ + static_cast<std::uint32_t>(place);
    hash = (hash ^ (hash >> 16U)) * kHashFirst;
    hash = (hash ^ (hash >> 15U)) * kHashSecond;
    return hash < threshold_ ? 0 : scale_;
  }

 private:
  std::uint32_t key_;
  std::uint32_t threshold_;
  float scale_;
};

__global__ void mask_values(Dropout dropout, Index count, float* mask) {
  const Index place = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (place < count) mask[place] = DropoutFactors(dropout)(place);
}

/// The layer's gain follows `bias`, and its shift follows that.
__global__ void activate_rows(HiddenLayer hidden, const float* bias, const float* products) {
  const Index row = warp_row();
  if (row >= hidden.rows) return;
  const int width = hidden.layout.width;
  const float* product = products + row * width;
  const DropoutFactors dropout(hidden.dropout);
  float sum = 0;
  for (int j = lane(); j < width; j += kLanes) sum += product[j] + bias[j];
  const float mean = sum_lanes(sum) / width;
  float squares = 0;
  for (int j = lane(); j < width; j += kLanes) {
    const float centred = product[j] + bias[j] - mean;
    squares += centred * centred;
  }
  const float scale = 1 / sqrtf(sum_lanes(squares) / width + kNormEpsilon);
  if (lane() == 0) hidden.inverse_deviations[row] = scale;
  for (int j = lane(); j < width; j += kLanes) {
    const float standard = (product[j] + bias[j] - mean) * scale;
    const float value = standard * bias[width + j] + bias[2 * width + j];
    hidden.normalised[row * width + j] = standard;
    hidden.activations[row * width + j] = (value < 0 ? 0 : value) * dropout((row * kLayers + hidden.layer) * width + j);
  }
}

/// Each warp adds up the gradients of the bias, gain and shift over its rows, and the block then adds its warps'.
__global__ void activate_rows_backward(HiddenLayer hidden, const float* gain, float* gradients, float* parts) {
  const int width = hidden.layout.width;
  float* of_bias = shared_floats() + warp() * 3 * width;
  float* of_gain = of_bias + width;
  float* of_shift = of_gain + width;
  for (int j = lane(); j < width; j += kLanes) of_bias[j] = of_gain[j] = of_shift[j] = 0;
  const float dropout_scale = 1 / (1 - hidden.dropout.share);
  for (Index row = warp_row(); row < hidden.rows; row += Index{gridDim.x} * kWarps) {
    const float* normalised = hidden.normalised + row * width;
    const float* activations = hidden.activations + row * width;
    float* gradient = gradients + row * width;
    const auto passed = [&](int j) { return activations[j] > 0 ? gradient[j] * dropout_scale : 0; };
    float sum = 0;
    float moment = 0;
    for (int j = lane(); j < width; j += kLanes) {
      const float upstream = passed(j);
      of_gain[j] += upstream * normalised[j];
      of_shift[j] += upstream;
      sum += upstream * gain[j];
      moment += upstream * gain[j] * normalised[j];
    }
    sum = sum_lanes(sum) / width;
    moment = sum_lanes(moment) / width;
    for (int j = lane(); j < width; j += kLanes) {
      gradient[j] = (passed(j) * gain[j] - sum - normalised[j] * moment) * hidden.inverse_deviations[row];
      of_bias[j] += gradient[j];
    }
  }
  if (parts == nullptr) return;
  __syncthreads();
  for (int j = threadIdx.x; j < 3 * width; j += blockDim.x) {
    float total = 0;
    for (int other = 0; other < kWarps; ++other) total += shared_floats()[other * 3 * width + j];
    parts[(Index{blockIdx.x} * kLayers + hidden.layer) * 3 * width + j] = total;
  }
}

}  // namespace

void dropout_mask(const Dropout& dropout, Index count, float* mask, Stream stream) {
  constexpr int kThreads = kWarps * kLanes;
  launch(mask_values, {dim3(divide_up(count, kThreads)), kThreads}, stream, dropout, count, mask);
}

void activate(const HiddenLayer& hidden, const float* products, Stream stream) {
  launch(activate_rows, warp_for_each(hidden.rows), stream, hidden,
         hidden.parameters + hidden.layout.bias(hidden.layer), products);
}

Index count_parts(Index rows) {
  return std::min(divide_up(rows, kWarps), kMostParts);
}

void activate_backward(const HiddenLayer& hidden, float* gradient, float* parts, Stream stream) {
  launch(activate_rows_backward, warp_for_each(count_parts(hidden.rows) * kWarps, 3 * hidden.layout.width), stream,
         hidden, hidden.parameters + hidden.layout.gain(hidden.layer), gradient, parts);
}

}  // namespace ballast::learn::kernels::gpu
