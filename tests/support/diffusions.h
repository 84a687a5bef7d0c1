#pragma once

#include <numbers>

#include "core/base/cholesky.h"
#include "core/learn/continuous_time/mean_variance.h"

// Problems with known answers, for the tests and the benchmark of the continuous-time learners.
namespace ballast::test {

namespace continuous = learn::continuous;

inline Matrix normals(Index rows, Index columns, Random& random) {
  Matrix values(rows, columns);
  for (double& value : values.reshaped()) value = random.normal();
  return values;
}

/// dX = a dt + dW / 2 from a standard normal start, over one unit of time, earning -((1 + discount) x^2 + a^2) / 2 and
/// at the end -x^2 / 2. The action moves only the drift. The best policy is normal, with mean -x and the temperature as
/// its variance, and its value is -x^2 / 2 plus a function of time.
class Regulator final : public continuous::Diffusion {
 public:
  static constexpr double kVolatility = 0.5;

  explicit Regulator(Index count, double discount = 0) : Diffusion(1, count), discount_(discount) {}

  [[nodiscard]] Matrix start(Index count, Random& random) override { return normals(count, 1, random); }

  [[nodiscard]] Matrix advance(const continuous::Points& now, Index /*step*/, Random& random) override {
    return now.states + step_length() * now.actions +
           kVolatility * std::sqrt(step_length()) * normals(now.size(), 1, random);
  }

  [[nodiscard]] Vector reward(const continuous::Points& points) const override {
    return ((1 + discount_) * points.states.array().square() + points.actions.array().square()) / -2;
  }

  [[nodiscard]] Vector payoff(const Matrix& states) const override { return states.array().square() / -2; }

  /// What is lost against the best policy, without discounting, by one with mean -gain x and this variance at each
  /// time.
  [[nodiscard]] static double regret(const continuous::GaussianPolicy& policy, double temperature) {
    constexpr int kPieces = 100;
    const double gain = policy.gain()[0];
    double lost = 0;
    double square = 1;  // E x^2
    for (int k = 0; k < kPieces; ++k) {
      const double ratio = policy.covariance((k + 0.5) / kPieces)(0, 0) / temperature;
      lost += (std::pow(gain - 1, 2) * square + temperature * (ratio - 1 - std::log(ratio))) / (2 * kPieces);
      square += (kVolatility * kVolatility - 2 * gain * square) / kPieces;
    }
    return lost;
  }

 private:
  double discount_;
};

/// x^2 and one, each times the powers of the time left up to the third.
inline Matrix quadratic_features(const continuous::Points& points) {
  Matrix features(points.size(), 8);
  features.leftCols(2) << points.states.array().square(), Vector::Ones(points.size());
  for (Index k = 2; k < 8; ++k) features.col(k) = features.col(k - 2).array() * (1 - points.times.array());
  return features;
}

/// Fresh normal returns with this annual mean and covariance, over one year.
inline continuous::ReturnSource normal_returns(const Vector& mean, const Matrix& covariance) {
  return [mean, precision_factor = Cholesky(covariance).factor()](Matrix& returns, Index count, Random& random) {
    const double step = static_cast<double>(count) / static_cast<double>(returns.rows());
    returns = std::sqrt(step) * normals(returns.rows(), returns.cols(), random) * precision_factor.transpose();
    returns.rowwise() += step * mean.transpose();
  };
}

}  // namespace ballast::test
