#include <vector>

#include "core/learn/kernels/kernels.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/learn/kernels/gru_kernels.cpp"
#include <hwy/foreach_target.h>  // compiles this file once for each instruction set
#include "core/learn/kernels/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace ballast::learn::kernels::HWY_NAMESPACE {
namespace {

// With the projected input x and the state h, a step is
//   r = sigmoid(x_r + h W_r),  z = sigmoid(x_z + h W_z),  c = tanh(x_c + r (h W_c)),  h' = z h + (1 - z) c,
// as in PyTorch's GRU cell. A row of gates holds r, z, h W_c and c, and tanh(x) is computed as 2 sigmoid(2x) - 1.

void recur_rows(const Recurrence& gru, Index first, Index last, const float* inputs) {
  const Index w = gru.width;
  for (Index t = 0; t < gru.steps; ++t) {
    const Index row = t * gru.rows + first;
    const float* input = inputs + row * 3 * w;
    float* gates = gru.gates + row * 4 * w;
    float* state = gru.states + row * w;
    multiply(Product<float>{last - first, 3 * w, w, state, w, 1, gru.weights, 3 * w, gates, 4 * w});
    for (Index r = first; r < last; ++r, input += 3 * w, gates += 4 * w, state += w) {
      // In two passes, so that no exponential waits for another.
      for_each_vector(2 * w, [&](auto at) { at.store(sigmoid(at(input) + at(gates)), gates); });
      for_each_vector(w, [&](auto at) {
        const Floats candidate =
            broadcast(2) * sigmoid(broadcast(2) * hn::MulAdd(at(gates), at(gates + 2 * w), at(input + 2 * w))) -
            broadcast(1);
        at.store(candidate, gates + 3 * w);
        at.store(hn::MulAdd(at(gates + w), at(state) - candidate, candidate), state + gru.rows * w);
      });
    }
  }
}

void recur_back(const Recurrence& gru, Index first, Index last, const float* state_gradients, float* input_gradients,
                float* weight_gradients) {
  const Index w = gru.width;
  std::vector<float> transposed(3 * w * w);
  transpose(gru.weights, w, 3 * w, transposed.data());
  const Index count = last - first;
  std::vector<float> carried(count * w, 0.0F);
  std::vector<float> recurrent(count * 3 * w);
  for (Index t = gru.steps - 1; t >= 0; --t) {
    for (Index r = 0; r < count; ++r) {
      const Index row = t * gru.rows + first + r;
      const float* gates = gru.gates + row * 4 * w;
      float* to_input = input_gradients + row * 3 * w;
      float* to_state = recurrent.data() + r * 3 * w;
      float* carry = carried.data() + r * w;
      for_each_vector(w, [&](auto at) {
        const Floats upstream = at(state_gradients + row * w) + at(carry);
        const Floats reset = at(gates);
        const Floats update = at(gates + w);
        const Floats candidate = at(gates + 3 * w);
        const Floats of_candidate = upstream * (broadcast(1) - update) * (broadcast(1) - candidate * candidate);
        const Floats of_update = upstream * (at(gru.states + row * w) - candidate) * update * (broadcast(1) - update);
        const Floats of_reset = of_candidate * at(gates + 2 * w) * reset * (broadcast(1) - reset);
        for (float* to : {to_input, to_state}) {
          at.store(of_reset, to);
          at.store(of_update, to + w);
        }
        at.store(of_candidate, to_input + 2 * w);
        at.store(of_candidate * reset, to_state + 2 * w);
        at.store(upstream * update, carry);
      });
    }
    multiply(Product<float>{count, w, 3 * w, recurrent.data(), 3 * w, 1, transposed.data(), w, carried.data(), w,
                            Update::add});
    multiply(Product<float>{w, 3 * w, count, gru.states + (t * gru.rows + first) * w, 1, w, recurrent.data(), 3 * w,
                            weight_gradients, 3 * w, Update::add});
  }
}

}  // namespace
}  // namespace ballast::learn::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast::learn::kernels {

HWY_EXPORT(recur_rows);
HWY_EXPORT(recur_back);

void recur(const Recurrence& recurrence, Index first, Index last, const float* inputs) {
  HWY_DYNAMIC_DISPATCH(recur_rows)(recurrence, first, last, inputs);
}

void recur_backward(const Recurrence& recurrence, Index first, Index last, const float* state_gradients,
                    float* input_gradients, float* weight_gradients) {
  HWY_DYNAMIC_DISPATCH(recur_back)(recurrence, first, last, state_gradients, input_gradients, weight_gradients);
}

}  // namespace ballast::learn::kernels
#endif
