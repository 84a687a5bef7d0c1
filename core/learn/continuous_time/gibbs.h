#pragma once

#include "core/learn/continuous_time/paths.h"

namespace ballast::learn::continuous {

/// The Gibbs policy of any q-function, for one action in an interval: its density is proportional to
/// exp(q / temperature), and is constant over each of a few equal cells.
///
/// As a function it is the log of that density, so temperature times it is a q-function that meets the normalisation
/// constraint. The Gibbs policy of a policy's own q-function is at least as good as that policy.
class GibbsPolicy final : public Function {
 public:
  /// `q` must outlive it.
  GibbsPolicy(Function& q, double temperature, double least, double most, Index cells);

  /// Each action must be one that `draw` can give.
  [[nodiscard]] Vector operator()(const Points& points) const override;
  void update(const Points& points, const Vector& errors, const Vector& sample_weights, double rate) override;

  /// The centres of the cells drawn.
  [[nodiscard]] Matrix draw(const Points& points, Random& random) const;
  [[nodiscard]] Vector mean(const Points& points) const;

 private:
  /// Every point with every cell's action.
  [[nodiscard]] Points with_every_action(const Points& points) const;
  /// A row for each point and a column for each cell.
  [[nodiscard]] Matrix log_probabilities(const Points& expanded) const;
  [[nodiscard]] Index cell_of(double action) const;

  Function& q_;
  double temperature_;
  double width_;
  Vector centres_;
};

}  // namespace ballast::learn::continuous
