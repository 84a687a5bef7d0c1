// A GRU layer, with a thread block that takes each row through all the steps. ../gru_kernels.cpp gives the formulas and
// the layout of the gates.

#include "core/learn/kernels/gpu/launch.cuh"

namespace ballast::learn::kernels::gpu {
namespace {

/// The steps wait for each other, so each is spread thinly: at a width of 64, a warp has four rows of the weights.
constexpr int kThreads = 512;

Grid block_for_each_row(const Recurrence& gru) {
  return {dim3(gru.rows), kThreads, 4 * gru.width};
}

__global__ void recur_rows(Recurrence gru, const float* inputs, float* outputs) {
  const int w = gru.width;
  float* state = shared_floats();
  float* product = state + w;
  for (int j = threadIdx.x; j < w; j += kThreads) state[j] = 0;
  for (Index row = blockIdx.x; row < gru.steps * gru.rows; row += gru.rows) {
    __syncthreads();
    for (int column = threadIdx.x; column < 3 * w; column += kThreads) {
      float sum = 0;
#pragma unroll 16
      for (int k = 0; k < w; ++k) sum += state[k] * gru.weights[k * 3 * w + column];
      product[column] = sum;
    }
    __syncthreads();
    const float* input = inputs + row * 3 * w;
    float* gates = gru.gates + row * 4 * w;
    for (int j = threadIdx.x; j < w; j += kThreads) {
      const float reset = sigmoid(input[j] + product[j]);
      const float update = sigmoid(input[w + j] + product[w + j]);
      const float candidate = tanhf(input[2 * w + j] + reset * product[2 * w + j]);
      gates[j] = reset;
      gates[w + j] = update;
      gates[2 * w + j] = product[2 * w + j];
      gates[3 * w + j] = candidate;
      gru.states[row * w + j] = state[j];
      outputs[row * w + j] = state[j] = candidate + update * (state[j] - candidate);
    }
  }
}

__global__ void recur_rows_backward(Recurrence gru, const float* output_gradients, float* input_gradients,
                                    float* product_gradients) {
  const int w = gru.width;
  float* carried = shared_floats();
  float* of_product = carried + w;
  for (int j = threadIdx.x; j < w; j += kThreads) carried[j] = 0;
  for (Index row = (gru.steps - 1) * gru.rows + blockIdx.x; row >= 0; row -= gru.rows) {
    __syncthreads();
    const float* gates = gru.gates + row * 4 * w;
    float* to_input = input_gradients + row * 3 * w;
    float* to_product = product_gradients + row * 3 * w;
    for (int j = threadIdx.x; j < w; j += kThreads) {
      const float upstream = output_gradients[row * w + j] + carried[j];
      const float reset = gates[j];
      const float update = gates[w + j];
      const float candidate = gates[3 * w + j];
      const float of_candidate = upstream * (1 - update) * (1 - candidate * candidate);
      const float of_update = upstream * (gru.states[row * w + j] - candidate) * update * (1 - update);
      const float of_reset = of_candidate * gates[2 * w + j] * reset * (1 - reset);
      to_input[j] = to_product[j] = of_product[j] = of_reset;
      to_input[w + j] = to_product[w + j] = of_product[w + j] = of_update;
      to_input[2 * w + j] = of_candidate;
      to_product[2 * w + j] = of_product[2 * w + j] = of_candidate * reset;
      carried[j] = upstream * update;
    }
    __syncthreads();
    for (int k = warp(); k < w; k += kThreads / kLanes) {
      float sum = 0;
      for (int column = lane(); column < 3 * w; column += kLanes)
        sum += of_product[column] * gru.weights[k * 3 * w + column];
      sum = sum_lanes(sum);
      if (lane() == 0) carried[k] += sum;
    }
  }
}

}  // namespace

void recur(const Recurrence& recurrence, const float* inputs, float* outputs, Stream stream) {
  launch(recur_rows, block_for_each_row(recurrence), stream, recurrence, inputs, outputs);
}

void recur_backward(const Recurrence& recurrence, const float* output_gradients, float* input_gradients,
                    float* product_gradients, Stream stream) {
  launch(recur_rows_backward, block_for_each_row(recurrence), stream, recurrence, output_gradients, input_gradients,
         product_gradients);
}

}  // namespace ballast::learn::kernels::gpu
