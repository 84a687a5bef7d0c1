#include "core/learn/torch/neural_function.h"

#include "core/learn/torch/nn/network.h"

namespace ballast::learn::continuous {
namespace {

using nn::Tensor;
using Floats = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Tensor to_tensor(const Floats& rows) {
  return nn::to_tensor({rows.data(), static_cast<std::size_t>(rows.size())}, {rows.rows(), rows.cols()});
}

class NeuralFunction final : public Function {
 public:
  NeuralFunction(const NeuralOptions& options, nn::Noise noise)
      : options_(options),
        block_(
            "function",
            {.inputs = 2 + options.states + options.actions, .width = options.width, .outputs = 1, .output_scale = 0},
            noise) {}

  [[nodiscard]] Vector operator()(const Points& points) const override {
    const at::NoGradGuard no_gradients;
    const Tensor values = block_(inputs(points));
    return Eigen::Map<const Eigen::VectorXf>(values.const_data_ptr<float>(), points.size()).cast<double>();
  }

  void update(const Points& points, const Vector& errors, const Vector& sample_weights, double rate) override {
    // Scaled down, so that the block's clipping of gradients to a norm of one does not truncate large errors. Adam's
    // step does not depend on the scale.
    const Vector output_gradients = 1e-3 * errors.cwiseProduct(sample_weights) / static_cast<double>(points.size());
    nn::adam_step(-(block_(inputs(points)) * to_tensor(output_gradients.cast<float>())).sum(), {&block_},
                  rate * options_.rate_scale);
  }

 private:
  /// The inputs include a constant, since layer norm would otherwise see only the inputs' direction.
  [[nodiscard]] Tensor inputs(const Points& points) const {
    Floats rows = Floats::Ones(points.size(), 2 + options_.states + options_.actions);
    rows.col(1) = points.times.cast<float>();
    rows.middleCols(2, options_.states) = points.states.cast<float>();
    if (options_.actions > 0) rows.rightCols(options_.actions) = points.actions.cast<float>();
    return to_tensor(rows);
  }

  NeuralOptions options_;
  nn::Block block_;
};

}  // namespace

std::unique_ptr<Function> neural_function(const NeuralOptions& options) {
  return std::make_unique<NeuralFunction>(options, nn::Noise(options.seed, 0, at::kCPU));
}

}  // namespace ballast::learn::continuous
