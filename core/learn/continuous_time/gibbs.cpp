#include "core/learn/continuous_time/gibbs.h"

namespace ballast::learn::continuous {

GibbsPolicy::GibbsPolicy(Function& q, double temperature, double least, double most, Index cells)
    : q_(q),
      temperature_(temperature),
      width_((most - least) / static_cast<double>(cells)),
      centres_(Vector::LinSpaced(cells, least + width_ / 2, most - width_ / 2)) {}

Points GibbsPolicy::with_every_action(const Points& points) const {
  return {points.times.replicate(centres_.size(), 1), points.states.replicate(centres_.size(), 1),
          centres_.transpose().replicate(points.size(), 1).reshaped()};
}

Matrix GibbsPolicy::log_probabilities(const Points& expanded) const {
  Matrix scores = (q_(expanded) / temperature_).reshaped(expanded.size() / centres_.size(), centres_.size());
  scores.colwise() -= Vector(scores.rowwise().maxCoeff());
  scores.colwise() -= Vector(scores.array().exp().rowwise().sum().log());
  return scores;
}

Index GibbsPolicy::cell_of(double action) const {
  return std::clamp<Index>(std::lround((action - centres_[0]) / width_), 0, centres_.size() - 1);
}

Vector GibbsPolicy::operator()(const Points& points) const {
  const Matrix logs = log_probabilities(with_every_action(points));
  return Vector::NullaryExpr(points.size(),
                             [&](Index i) { return logs(i, cell_of(points.actions(i, 0))) - std::log(width_); });
}

// The log-density's gradient is q's at the action taken less its mean over the policy, over the temperature.
void GibbsPolicy::update(const Points& points, const Vector& errors, const Vector& sample_weights, double rate) {
  const Points all = with_every_action(points);
  Matrix shares = -log_probabilities(all).array().exp();
  for (Index i = 0; i < points.size(); ++i) shares(i, cell_of(points.actions(i, 0))) += 1;
  shares.array().colwise() *= temperature_ * static_cast<double>(centres_.size()) * errors.array();
  q_.update(all, shares.reshaped(), sample_weights.replicate(centres_.size(), 1), rate);
}

Matrix GibbsPolicy::draw(const Points& points, Random& random) const {
  const Matrix probabilities = log_probabilities(with_every_action(points)).array().exp();
  Matrix actions(points.size(), 1);
  for (Index i = 0; i < points.size(); ++i) {
    Index cell = 0;
    for (double left = random.uniform(); cell + 1 < centres_.size() && (left -= probabilities(i, cell)) > 0;) ++cell;
    actions(i, 0) = centres_[cell];
  }
  return actions;
}

Vector GibbsPolicy::mean(const Points& points) const {
  return log_probabilities(with_every_action(points)).array().exp().matrix() * centres_;
}

}  // namespace ballast::learn::continuous
