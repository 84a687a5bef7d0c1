#include "core/learn/state_features.h"

#include <cmath>

#include "core/base/errors.h"
#include "core/forecast/textbook.h"
#include "core/learn/model.h"
#include "core/learn/momentum.h"
#include "core/settings/learners.h"

namespace ballast::learn {

StateFeatures::StateFeatures(const ParsedSettings& settings)
    : assets_(settings[option::kFixedAssets]),
      momentum_(settings[option::kMomentum]),
      centre_(size(), 0),
      scale_(size(), 1) {}

void StateFeatures::append(const market::MarketView& view, std::vector<float>& states) const {
  std::size_t k = 0;
  const auto put = [&](double value) {
    states.push_back(static_cast<float>((value - centre_[k]) / scale_[k]));
    ++k;
  };
  const Matrix covariance = forecast::ewma_covariance(view);
  for (Index i = 0; i < assets_; ++i) {
    for (Index j = 0; j < (momentum_ ? assets_ : i + 1); ++j) put(covariance(i, j));
  }
  if (!momentum_) return;
  const RowMatrix crossovers = learn::momentum(view);
  for (const double value : crossovers.reshaped<Eigen::RowMajor>()) put(value);
}

void StateFeatures::standardise_on(const std::vector<float>& states) {
  const Matrix sample =
      Eigen::Map<const Eigen::MatrixXf>(states.data(), size(), std::ssize(states) / size()).cast<double>();
  for (int k = 0; k < size(); ++k) {
    const double mean = sample.row(k).mean();
    centre_[k] = static_cast<float>(mean);
    // The floor keeps a feature that never varies from being divided by zero.
    scale_[k] = static_cast<float>(std::max(std::sqrt((sample.row(k).array() - mean).square().mean()), 1e-9));
  }
}

void StateFeatures::require_suitable(const market::MarketView& view) const {
  if (view.size() != assets_) {
    throw Refused("WRONG_ASSET_COUNT",
                  "the model takes exactly {} assets and the request has {}; train one with the setting assets={}",
                  assets_, view.size(), view.size())
        .with("assets", std::to_string(view.size()));
  }
  require_daily(view);
}

void StateFeatures::save(Checkpoint& checkpoint) const {
  checkpoint.tensors["features/centre"] = {{size()}, centre_};
  checkpoint.tensors["features/scale"] = {{size()}, scale_};
}

void StateFeatures::load(const Checkpoint& checkpoint) {
  centre_ = checkpoint.tensor("features/centre").values;
  scale_ = checkpoint.tensor("features/scale").values;
  if (std::ssize(centre_) != size() || std::ssize(scale_) != size()) {
    throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint's features do not fit its settings");
  }
}

}  // namespace ballast::learn
