#include "core/learn/nsrdmm/format_1.h"

#include <array>

#include "core/base/errors.h"
#include "core/learn/kernels/kernels.h"
#include "core/learn/nsrdmm/tables.h"

namespace ballast::learn::nsrdmm {
namespace {

// The sizes of both formats are written out, so that a later change to the networks cannot alter this step.
constexpr Index kOldFeatures = 23;
constexpr Index kNewFeatures = 66;
constexpr Index kOldOutputs = 6;
constexpr Index kNewOutputs = 5;

/// The logits of the five estimates' shares of each variance, before the risk decoder moved them.
constexpr std::array<float, 5> kShareLogits = {1.5F, 0, 0, -1, -1};

/// The tensor's values, as a table of that many rows and columns. A count of zero stands for whatever fits.
Table table_of(const StoredTensor& tensor, Index rows, Index columns) {
  const Index size = std::ssize(tensor.values);
  if (rows == 0) rows = size / columns;
  if (columns == 0) columns = size / rows;
  if (rows * columns != size) throw Corrupt("CORRUPT_CHECKPOINT", "a tensor of the checkpoint has the wrong size");
  return Eigen::Map<const Table>(tensor.values.data(), rows, columns);
}

StoredTensor tensor_of(const Table& table) {
  return {{table.rows(), table.cols()}, {table.data(), table.data() + table.size()}};
}

/// A row for each input: the asset's own features, its neighbours' and the portfolio's, and then the size.
Table with_new_inputs(const StoredTensor& tensor) {
  const Table old = table_of(tensor, 3 * kOldFeatures + 1, 0);
  Table wider = Table::Zero(3 * kNewFeatures + 1, old.cols());
  for (Index k = 0; k < 3; ++k)
    wider.middleRows(k * kNewFeatures, kOldFeatures) = old.middleRows(k * kOldFeatures, kOldFeatures);
  wider.bottomRows(1) = old.bottomRows(1);
  return wider;
}

/// A column for each output, of which the first corrects the volatility in both formats.
Table with_new_outputs(const Table& old) {
  Table outputs = Table::Zero(old.rows(), kNewOutputs);
  outputs.col(0) = old.col(0);
  return outputs;
}

/// A block's last layer, its weights and then its bias, ends its one flat tensor.
StoredTensor with_new_last_layer(const StoredTensor& body, Index width) {
  const kernels::Layout layout{width, kOldOutputs};
  const Table old = table_of(body, 1, layout.size());
  const Index start = layout.weights(kernels::kLayers);
  const Table last = with_new_outputs(Eigen::Map<const Table>(old.data() + start, width + 1, kOldOutputs));
  std::vector<float> values(old.data(), old.data() + start);
  values.insert(values.end(), last.data(), last.data() + last.size());
  return {{std::ssize(values)}, values};
}

/// The regime multiplied estimate k's variance by exp(2 e_0 + e_k). To first order that moves the log volatility by
/// e_0 plus half the mean of the e_k, which the market and the residuals now both get.
Table with_two_effects(const Table& old) {
  const Eigen::VectorXf shares = Eigen::Map<const Eigen::ArrayXf>(kShareLogits.data(), kShareLogits.size()).exp();
  const Eigen::VectorXf level =
      old.col(0).matrix() + old.rightCols(shares.size()).matrix() * shares / (2 * shares.sum());
  return level.replicate(1, 2);
}

}  // namespace

void migrate_format_1(Checkpoint& checkpoint) {
  auto& tensors = checkpoint.tensors;
  // A paused run's best model so far was scored in another way, so its search for the best starts again.
  std::erase_if(tensors, [](const auto& entry) { return entry.first.starts_with("kept/"); });
  if (checkpoint.numbers.erase("loop/score/best") > 0) checkpoint.numbers["loop/kept_step"] = 0;
  // The optimiser of a reshaped network starts again too.
  std::erase_if(tensors, [](const auto& entry) {
    return entry.first.contains("/adam_") &&
           (entry.first.starts_with("risk_decoder/") || entry.first.starts_with("linear/"));
  });

  const Table inputs = with_new_inputs(checkpoint.tensor("risk_decoder/input"));
  tensors["risk_decoder/input"] = tensor_of(inputs);
  tensors["risk_decoder/body"] = with_new_last_layer(checkpoint.tensor("risk_decoder/body"), inputs.cols());
  tensors["linear/skip"] = tensor_of(with_new_outputs(with_new_inputs(checkpoint.tensor("linear/skip"))));
  tensors["linear/regime"] = tensor_of(with_two_effects(table_of(checkpoint.tensor("linear/regime"), 0, kOldOutputs)));
  tensors["linear/offsets"] = {{kNewOutputs}, std::vector<float>(kNewOutputs, 0)};
}

}  // namespace ballast::learn::nsrdmm
