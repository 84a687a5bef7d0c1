// Wraps the CPU's kernels as autograd functions, and divides their rows among the threads.

#include <bit>

#include <ATen/Parallel.h>
#include <torch/csrc/autograd/custom_function.h>

#include "core/learn/torch/nn/fused_gpu.h"
#include "core/learn/torch/nn/raw.h"

namespace ballast::learn::nn {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::Function;
using torch::autograd::variable_list;

/// One part for each thread, but none with under 500,000 multiplications. Those take some tens of microseconds, and
/// less work would not repay waking a thread.
Index count_parts(Index multiplications) {
  return std::clamp<Index>(multiplications / 500'000, 1, at::get_num_threads());
}

/// Calls `work(part, first, last)` for equal parts of the rows.
template <class Work>
void in_parts(Index rows, Index parts, const Work& work) {
  at::parallel_for(0, parts, 1, [&](Index begin, Index end) {
    for (Index part = begin; part < end; ++part) work(part, rows * part / parts, rows * (part + 1) / parts);
  });
}

void multiply_in_parts(const Product<float>& whole) {
  in_parts(whole.rows, count_parts(whole.rows * whole.columns * whole.depth), [&](Index, Index first, Index last) {
    Product<float> part = whole;
    part.rows = last - first;
    part.a += first * whole.a_row_step;
    part.c += first * whole.c_step;
    multiply(part);
  });
}

/// A gradient that each part adds to a copy of its own. The copies are summed in order, so the result is repeatable.
class Accumulator {
 public:
  Accumulator(bool wanted, const Tensor& like, Index parts) {
    for (Index part = 0; wanted && part < parts; ++part) copies_.push_back(at::empty(like.sizes(), at::kFloat));
  }

  float* cleared(Index part) {
    if (copies_.empty()) return nullptr;
    std::fill_n(write(copies_[part]), copies_[part].numel(), 0.0F);
    return write(copies_[part]);
  }

  Tensor sum() {
    for (std::size_t part = 1; part < copies_.size(); ++part) copies_[0] += copies_[part];
    return copies_.empty() ? Tensor() : copies_[0];
  }

 private:
  std::vector<Tensor> copies_;
};

Tensor transposed_weights(const kernels::Layout& layout, const Tensor& parameters) {
  Tensor transposed = at::empty({layout.size()}, at::kFloat);
  kernels::transpose_weights(layout, read(parameters), write(transposed));
  return transposed;
}

kernels::Pass make_pass(const BlockCall& call, const Tensor& parameters, const Tensor& inputs) {
  return {.layout = call.layout,
          .parameters = read(parameters),
          .inputs = read(inputs),
          .input_rows = inputs.numel() / call.layout.width,
          .dropout = call.dropout,
          .key = call.key};
}

struct Linear : Function<Linear> {
  static Tensor compute(const Tensor& inputs, const Tensor& weights) {
    const Index k = weights.size(0);
    const Index n = weights.size(1);
    Tensor outputs = with_last_extent(inputs, n);
    multiply_in_parts({inputs.numel() / k, n, k, read(inputs), k, 1, read(weights), n, write(outputs), n});
    return outputs;
  }

  static Tensor forward(AutogradContext* context, const Tensor& inputs, const Tensor& weights) {
    context->save_for_backward({inputs, weights});
    return compute(inputs, weights);
  }

  static variable_list backward(AutogradContext* context, const variable_list& upstream) {
    const variable_list saved = context->get_saved_variables();
    const Tensor gradient = upstream[0].contiguous();
    const Index k = saved[1].size(0);
    const Index n = saved[1].size(1);
    variable_list result(2);
    if (context->needs_input_grad(0)) {
      const Tensor transposed = at::empty({n, k}, at::kFloat);
      kernels::transpose(read(saved[1]), k, n, write(transposed));
      result[0] = compute(gradient, transposed);
    }
    if (context->needs_input_grad(1)) {
      result[1] = at::empty({k, n}, at::kFloat);
      multiply_in_parts({k, n, gradient.numel() / n, read(saved[0]), 1, k, read(gradient), n, write(result[1]), n});
    }
    return result;
  }
};

struct Block : Function<Block> {
  static Tensor compute(const Tensor& parameters, const Tensor& inputs, const BlockCall& call) {
    const kernels::Pass pass = make_pass(call, parameters, inputs);
    Tensor outputs = with_last_extent(inputs, call.layout.outputs);
    in_parts(pass.input_rows, count_parts(pass.input_rows * call.layout.size()),
             [&](Index, Index first, Index last) { kernels::forward(pass, first, last, write(outputs)); });
    return outputs;
  }

  static Tensor forward(AutogradContext* context, const Tensor& parameters, const Tensor& inputs,
                        const BlockCall& call) {
    context->save_for_backward({parameters, inputs});
    context->saved_data["dropout"] = double{call.dropout};
    context->saved_data["key"] = std::int64_t{call.key};
    return compute(parameters, inputs, call);
  }

  static variable_list backward(AutogradContext* context, const variable_list& upstream) {
    const variable_list saved = context->get_saved_variables();
    const Tensor gradient = upstream[0].contiguous();
    const BlockCall call{{saved[1].size(-1), gradient.size(-1)},
                         static_cast<float>(context->saved_data["dropout"].toDouble()),
                         static_cast<std::uint32_t>(context->saved_data["key"].toInt())};
    const kernels::Pass pass = make_pass(call, saved[0], saved[1]);
    const Index parts = count_parts(3 * pass.input_rows * call.layout.size());
    const Tensor transposed = transposed_weights(call.layout, saved[0]);
    Accumulator parameters(context->needs_input_grad(0), saved[0], parts);
    const Tensor inputs = context->needs_input_grad(1) ? at::zeros(saved[1].sizes(), at::kFloat) : Tensor();
    in_parts(pass.input_rows, parts, [&](Index part, Index first, Index last) {
      kernels::backward(pass, first, last, read(gradient),
                        {read(transposed), parameters.cleared(part), write(inputs), nullptr});
    });
    return {parameters.sum(), inputs, {}};
  }
};

/// The loss is one number, so its gradients can be found with it and only scaled afterwards.
struct BlockLikelihood : Function<BlockLikelihood> {
  static Tensor forward(AutogradContext* context, const Tensor& parameters, const Tensor& inputs, const Tensor& offsets,
                        const kernels::Targets& targets, const BlockCall& call, bool learning) {
    kernels::Pass pass = make_pass(call, parameters, inputs);
    pass.offsets = read(offsets);
    pass.rows_per_offset = inputs.size(1);
    const Index rows = pass.input_rows * offsets.size(0);
    const Index parts = count_parts(rows * call.layout.size());
    const Tensor transposed = learning ? transposed_weights(call.layout, parameters) : Tensor();
    Accumulator of_parameters(learning && parameters.requires_grad(), parameters, parts);
    Accumulator of_inputs(learning && inputs.requires_grad(), inputs, parts);
    Accumulator of_offsets(learning && offsets.requires_grad(), offsets, parts);
    std::vector<double> losses(parts);
    in_parts(rows, parts, [&](Index part, Index first, Index last) {
      const kernels::Gradients gradients{write(transposed), of_parameters.cleared(part), of_inputs.cleared(part),
                                         of_offsets.cleared(part)};
      losses[part] = kernels::likelihood(pass, first, last, targets, learning ? &gradients : nullptr);
    });
    context->save_for_backward({of_parameters.sum(), of_inputs.sum(), of_offsets.sum()});
    return at::scalar_tensor(std::accumulate(losses.begin(), losses.end(), 0.0), at::kFloat);
  }

  static variable_list backward(AutogradContext* context, const variable_list& upstream) {
    variable_list result = context->get_saved_variables();
    for (Tensor& gradient : result) {
      if (gradient.defined()) gradient = gradient * upstream[0];
    }
    result.resize(6);
    return result;
  }
};

struct Recur : Function<Recur> {
  static Tensor forward(AutogradContext* context, const Tensor& inputs, const Tensor& weights) {
    const Tensor states = at::zeros({inputs.size(0) + 1, inputs.size(1), weights.size(0)}, at::kFloat);
    const Tensor gates = with_last_extent(inputs, 4 * weights.size(0));
    in_parts(inputs.size(1), count_parts(inputs.numel() * weights.size(0)), [&](Index, Index first, Index last) {
      kernels::recur(describe_recurrence(weights, states, gates), first, last, read(inputs));
    });
    context->save_for_backward({weights, states, gates});
    return states.slice(0, 1).clone();
  }

  static variable_list backward(AutogradContext* context, const variable_list& upstream) {
    const variable_list saved = context->get_saved_variables();
    const Tensor gradient = upstream[0].contiguous();
    const Tensor inputs = with_last_extent(gradient, saved[0].size(1));
    const Index parts = count_parts(inputs.numel() * saved[0].size(0));
    Accumulator weights(true, saved[0], parts);
    in_parts(inputs.size(1), parts, [&](Index part, Index first, Index last) {
      kernels::recur_backward(describe_recurrence(saved[0], saved[1], saved[2]), first, last, read(gradient),
                              write(inputs), weights.cleared(part));
    });
    return {inputs, weights.sum()};
  }
};

}  // namespace

Tensor project(const Tensor& inputs, const Tensor& weights) {
  if (!inputs.is_cpu()) return inputs.contiguous().matmul(weights);
  return at::GradMode::is_enabled() ? Linear::apply(inputs.contiguous(), weights)
                                    : Linear::compute(inputs.contiguous(), weights);
}

Tensor block(const BlockCall& call, const Tensor& parameters, const Tensor& inputs) {
  if constexpr (gpu::kBuilt) {
    if (inputs.is_cuda()) return gpu::block(call, parameters, inputs);
  }
  return at::GradMode::is_enabled() ? Block::apply(parameters, inputs.contiguous(), call)
                                    : Block::compute(parameters, inputs.contiguous(), call);
}

Tensor block_likelihood(const BlockCall& call, const Tensor& parameters, const Tensor& inputs, const Tensor& offsets,
                        const Tensor& targets, CovarianceForm form) {
  if constexpr (gpu::kBuilt) {
    if (inputs.is_cuda()) return gpu::block_likelihood(call, parameters, inputs, offsets, targets, form);
  }
  const bool learning =
      at::GradMode::is_enabled() && (parameters.requires_grad() || inputs.requires_grad() || offsets.requires_grad());
  const Tensor values = targets.contiguous();
  return BlockLikelihood::apply(parameters, inputs.contiguous(), offsets.contiguous(),
                                kernels::Targets{read(values), values.size(-1), form}, call, learning);
}

Tensor recur(const Tensor& inputs, const Tensor& weights) {
  if constexpr (gpu::kBuilt) {
    if (inputs.is_cuda()) return gpu::recur(inputs, weights);
  }
  return Recur::apply(inputs.contiguous(), weights);
}

Tensor drop(const Tensor& values, float share, const Tensor& key) {
  if constexpr (gpu::kBuilt) {
    if (values.is_cuda()) return gpu::drop(values, share, key);
  }
  return plain::drop(values, at::arange(values.numel(), key.options()).view(values.sizes()), share, key);
}

}  // namespace ballast::learn::nn
