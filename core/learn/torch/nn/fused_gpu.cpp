// Wraps the GPU's kernels as autograd functions, and joins them with cuBLAS's matrix products.

#include "core/learn/torch/nn/fused_gpu.h"

#include <torch/csrc/autograd/custom_function.h>

#include "core/learn/torch/nn/raw.h"

namespace ballast::learn::nn::gpu {
namespace {

using kernels::kLayers;
using kernels::Layout;
using torch::autograd::AutogradContext;
using torch::autograd::Function;
using torch::autograd::variable_list;

const std::int64_t* read_key(const Tensor& key) {
  return key.defined() ? key.const_data_ptr<std::int64_t>() : nullptr;
}

/// The weights into `layer`, as a view of a block's parameters or of their gradient.
Tensor weights_into(int layer, const Layout& layout, const Tensor& parameters) {
  return parameters.narrow(0, layout.weights(layer), layout.width * layout.fan_out(layer)).view({layout.width, -1});
}

Tensor output_bias(const Layout& layout, const Tensor& parameters) {
  return parameters.narrow(0, layout.bias(kLayers), layout.outputs);
}

/// `inputs` is [row, width]. Unlike the CPU, a GPU keeps the activations for the backward pass.
struct GpuBlock : Function<GpuBlock> {
  /// The saved tensors are the parameters, and then these three for each layer.
  enum Saved : std::uint8_t { normalised = 1, activations, inverse_deviations };

  static const Tensor& of_layer(const variable_list& saved, int layer, Saved which) { return saved[3 * layer + which]; }

  static kernels::gpu::HiddenLayer describe(const BlockCall& call, const variable_list& saved, int layer) {
    return {.layout = call.layout,
            .layer = layer,
            .rows = saved[normalised].size(0),
            .parameters = read(saved[0]),
            .dropout = kernels::gpu::Dropout{call.dropout, call.key, read_key(call.drawn_key)},
            .normalised = write(of_layer(saved, layer, normalised)),
            .activations = write(of_layer(saved, layer, activations)),
            .inverse_deviations = write(of_layer(saved, layer, inverse_deviations))};
  }

  static Tensor forward(AutogradContext* context, const Tensor& parameters, const Tensor& inputs,
                        const BlockCall& call) {
    const Layout& layout = call.layout;
    variable_list saved = {parameters};
    Tensor x = inputs;
    for (int layer = 0; layer < kLayers; ++layer) {
      if (layer > 0) x = x.mm(weights_into(layer, layout, parameters));
      saved.insert(saved.end(), {at::empty_like(x), at::empty_like(x), with_last_extent(x, 1)});
      kernels::gpu::activate(describe(call, saved, layer), read(x), current_stream());
      x = of_layer(saved, layer, activations);
    }
    context->save_for_backward(saved);
    context->saved_data["dropout"] = double{call.dropout};
    return at::addmm(output_bias(layout, parameters), x, weights_into(kLayers, layout, parameters));
  }

  static variable_list backward(AutogradContext* context, const variable_list& upstream) {
    const variable_list saved = context->get_saved_variables();
    Tensor gradient = upstream[0].contiguous();
    // The activations show which units were dropped, so no key is needed.
    const BlockCall call{{saved[normalised].size(1), gradient.size(1)},
                         static_cast<float>(context->saved_data["dropout"].toDouble())};
    const Layout& layout = call.layout;
    Tensor of_parameters;
    Tensor parts;
    if (context->needs_input_grad(0)) {
      of_parameters = at::empty_like(saved[0]);
      parts = gradient.new_empty({kernels::gpu::count_parts(gradient.size(0)), layout.weights(1)});
      Tensor of_bias = output_bias(layout, of_parameters);
      at::sum_out(of_bias, gradient, 0);
    }
    for (int layer = kLayers - 1; layer >= 0; --layer) {
      if (of_parameters.defined()) {
        Tensor of_weights = weights_into(layer + 1, layout, of_parameters);
        at::mm_out(of_weights, of_layer(saved, layer, activations).t(), gradient);
      }
      gradient = gradient.mm(weights_into(layer + 1, layout, saved[0]).t());
      kernels::gpu::activate_backward(describe(call, saved, layer), write(gradient), write(parts), current_stream());
    }
    if (of_parameters.defined()) {
      Tensor of_norms = of_parameters.narrow(0, 0, parts.size(1));
      at::sum_out(of_norms, parts, 0);
    }
    return {of_parameters, gradient, {}};
  }
};

/// The loss is one number, so its gradient can be found with it and only scaled afterwards.
struct GpuGaussianLoss : Function<GpuGaussianLoss> {
  static Tensor forward(AutogradContext* context, const Tensor& outputs, const kernels::Targets& targets,
                        Index target_rows) {
    const Tensor losses = with_last_extent(outputs, 1);
    const Tensor gradients = at::empty_like(outputs);
    kernels::gpu::gaussian_loss(targets, target_rows, losses.numel(), outputs.size(-1), read(outputs), write(losses),
                                write(gradients), current_stream());
    context->save_for_backward({gradients});
    return losses.sum();
  }

  static variable_list backward(AutogradContext* context, const variable_list& upstream) {
    return {context->get_saved_variables()[0] * upstream[0], {}, {}};
  }
};

struct GpuRecur : Function<GpuRecur> {
  static Tensor forward(AutogradContext* context, const Tensor& inputs, const Tensor& weights) {
    const Tensor states = with_last_extent(inputs, weights.size(0));
    const Tensor gates = with_last_extent(inputs, 4 * weights.size(0));
    Tensor outputs = at::empty_like(states);
    kernels::gpu::recur(describe_recurrence(weights, states, gates), read(inputs), write(outputs), current_stream());
    context->save_for_backward({weights, states, gates});
    return outputs;
  }

  static variable_list backward(AutogradContext* context, const variable_list& upstream) {
    const variable_list saved = context->get_saved_variables();
    const Tensor gradient = upstream[0].contiguous();
    const Tensor of_inputs = with_last_extent(gradient, saved[0].size(1));
    const Tensor of_products = at::empty_like(of_inputs);
    kernels::gpu::recur_backward(describe_recurrence(saved[0], saved[1], saved[2]), read(gradient), write(of_inputs),
                                 write(of_products), current_stream());
    return {of_inputs, saved[1].flatten(0, 1).t().mm(of_products.flatten(0, 1))};
  }
};

}  // namespace

Tensor block(const BlockCall& call, const Tensor& parameters, const Tensor& inputs) {
  std::vector<std::int64_t> shape = inputs.sizes().vec();
  shape.back() = call.layout.outputs;
  return GpuBlock::apply(parameters, inputs.contiguous().view({-1, call.layout.width}), call).view(shape);
}

Tensor block_likelihood(const BlockCall& call, const Tensor& parameters, const Tensor& inputs, const Tensor& offsets,
                        const Tensor& targets, CovarianceForm form) {
  const Tensor values = targets.contiguous();
  const Index dimension = values.size(-1);
  return GpuGaussianLoss::apply(gpu::block(call, parameters, inputs + offsets.unsqueeze(2)),
                                kernels::Targets{read(values), dimension, form}, values.numel() / dimension);
}

Tensor recur(const Tensor& inputs, const Tensor& weights) {
  return GpuRecur::apply(inputs.contiguous(), weights);
}

Tensor drop(const Tensor& values, float share, const Tensor& key) {
  const Tensor mask = values.new_empty(values.sizes());
  kernels::gpu::dropout_mask({share, 0, read_key(key)}, mask.numel(), write(mask), current_stream());
  return values * mask;
}

void adam(at::TensorList parameters, at::TensorList gradients, at::TensorList first_moments,
          at::TensorList second_moments, const Tensor& steps, const kernels::gpu::AdamOptions& options) {
  std::vector<kernels::gpu::AdamTensor> tensors;
  tensors.reserve(parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    tensors.push_back({parameters[i].numel(), write(parameters[i]), read(gradients[i]), write(first_moments[i]),
                       write(second_moments[i])});
  }
  const Tensor scratch = steps.new_empty({std::ssize(tensors) * kernels::gpu::kAdamParts});
  kernels::gpu::adam(tensors, options, write(steps), write(scratch), current_stream());
}

}  // namespace ballast::learn::nn::gpu
