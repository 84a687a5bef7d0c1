#pragma once

#include <vector>

#include "core/learn/checkpoint.h"
#include "core/market/view.h"
#include "core/settings/parse.h"

namespace ballast::learn {

/// The state that the thesis gives a policy for a fixed number of assets: their exponentially weighted covariance and,
/// optionally, their momentum. Each feature is standardised.
class StateFeatures {
 public:
  /// Reads `assets` and `momentum`.
  explicit StateFeatures(const ParsedSettings& settings);

  [[nodiscard]] int assets() const { return assets_; }
  [[nodiscard]] bool momentum() const { return momentum_; }
  /// With momentum, the whole covariance and two crossovers an asset; without, the covariance's lower triangle.
  [[nodiscard]] int size() const { return momentum_ ? assets_ * (assets_ + 2) : assets_ * (assets_ + 1) / 2; }

  /// Adds the view's state to the end of `states`.
  void append(const market::MarketView& view, std::vector<float>& states) const;

  /// From now on, subtracts from each feature its mean in `states` and divides it by its standard deviation there.
  void standardise_on(const std::vector<float>& states);

  /// Throws Refused unless the view has daily prices of as many assets as the model takes.
  void require_suitable(const market::MarketView& view) const;

  void save(Checkpoint& checkpoint) const;
  void load(const Checkpoint& checkpoint);

 private:
  int assets_;
  bool momentum_;
  std::vector<float> centre_;
  std::vector<float> scale_;
};

}  // namespace ballast::learn
