#include "core/learn/torch/nsrdmm/any_size_model.h"

#include "core/base/cancellation.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/forecast/estimators.h"
#include "core/forecast/expected_returns.h"
#include "core/forecast/quiet_directions.h"
#include "core/forecast/stress.h"
#include "core/learn/periods.h"
#include "core/learn/torch/nn/inference_scope.h"
#include "core/learn/torch/nsrdmm/networks.h"

namespace ballast::learn::nsrdmm {
namespace {

template <class Dense>
Dense to_dense(const Tensor& tensor, Index rows, Index columns) {
  const Tensor values = tensor.contiguous();
  return Eigen::Map<const Eigen::MatrixXf>(values.const_data_ptr<float>(), rows, columns).cast<double>();
}

class AnySizeModel final : public WorldModel {
 public:
  AnySizeModel(const ParsedSettings& settings, const Checkpoint& checkpoint)
      : networks_(AnySizeSettings(settings), nn::Noise(0, 0, at::kCPU)) {
    networks_.load(checkpoint);
  }

  [[nodiscard]] forecast::Forecast forecast(const market::MarketView& view) const override {
    const nn::InferenceScope inference;
    return infer(view).forecast;
  }

  // The first month's risk is the reward decoder's, for a regime drawn from the prior. After that the state decoder
  // rolls the months forward, and the risk follows the portfolio's volatility in them.
  [[nodiscard]] Scenarios simulate(const market::MarketView& view, const Vector& weights,
                                   const ScenarioOptions& options) const override {
    const nn::InferenceScope inference;
    Inference first = infer(view);
    const double variance = first.forecast.risk.variance(weights) / kMonthDays;
    Vector mean = forecast::equilibrium_returns(first.forecast.risk, Vector::Ones(view.size()));
    if (first.forecast.tilt.size() > 0) mean += first.forecast.tilt;
    const double daily_mean = mean.dot(weights) / kMonthDays;
    const Eigen::VectorXf amounts = weights.cast<float>();
    const Tensor scaled =
        nn::to_tensor({amounts.data(), static_cast<std::size_t>(amounts.size())}, {-1}) * first.inputs.deviation[0];
    // The portfolio's variance in each component. A path's first month scales the forecast volatility by the ratio of
    // their weighted sums under its own regime and under the prior's mean.
    const Tensor component_variances = first.decoded.components[0].matmul(scaled).matmul(scaled).clamp_min(1e-30);
    const Tensor usual = networks_.next_month(first.inputs.months, first.prior.mean, nullptr).mean.select(1, 0);

    nn::Noise noise(options.seed, 0, at::kCPU);
    std::vector<WealthIndex> paths(options.paths);
    Tensor months = first.inputs.months.expand({options.paths, -1, -1});
    nn::Gaussian prior{first.prior.mean.expand({options.paths, -1}), first.prior.deviation.expand({options.paths, -1})};
    for (int month = 0; month < options.months; ++month) {
      check_cancellation();
      const Tensor latent = prior.sample(noise);
      const nn::Gaussian next = networks_.next_month(months, latent, nullptr);
      const Tensor ratio = month == 0 ? (networks_.component_weights(latent).matmul(component_variances) /
                                         networks_.component_weights(first.prior.mean).matmul(component_variances))
                                            .sqrt()
                                      : (next.mean.select(1, 0) - usual).exp();
      const std::vector<float> ratios = nn::to_values(ratio);
      for (int path = 0; path < options.paths; ++path) {
        for (int day = 0; day < kMonthDays; ++day) {
          const double tail_scale = noise.student_scale(kDegreesOfFreedom);
          const double shock = ratios[path] * std::sqrt(variance) * tail_scale * noise.normal();
          paths[path].compound(std::max(-1.0, daily_mean + shock));  // Wealth cannot fall below zero.
        }
      }
      if (month + 1 == options.months) break;
      months = at::cat({months.slice(1, 1), next.sample(noise).clamp(-3, 3).unsqueeze(1)}, 1);
      prior = networks_.infer_latent(months, nullptr).prior;
    }
    Scenarios scenarios{.start = std::move(first.forecast)};
    for (const WealthIndex& path : paths) {
      scenarios.growth.push_back(path.growth());
      scenarios.drawdowns.push_back(path.max_drawdown());
    }
    return scenarios;
  }

 private:
  struct Inference {
    NetworkInputs inputs;
    DecodedAssets decoded;
    nn::Gaussian prior;
    forecast::Forecast forecast;
  };

  /// The learned forecast's weight against the default estimator's: (1 - 4 x mean novelty) x data sufficiency. It is
  /// zero once a quarter of the assets are wholly unlike the training data. Adds a note if either factor is under 0.9.
  double learned_share(const market::MarketView& view, const Observation& observation,
                       std::vector<std::string>& notes) const {
    if (view.size() == 1) {
      notes.emplace_back("One asset is forecast by the statistical estimator alone.");
      return 0;
    }
    const Vector novelty = networks_.training_ranges.novelty(observation.descriptors);
    const double in_range = std::clamp(1 - 4 * novelty.mean(), 0.0, 1.0);
    const double share = in_range * networks_.data_sufficiency;
    std::vector<std::string> novel;
    for (Index i = 0; i < view.size(); ++i) {
      if (novelty[i] > 0) novel.push_back(view.names()[i]);
    }
    if (in_range < 0.9) {
      notes.push_back(std::format(
          "Unlike the model's training data, or too new: {}. The forecast is {:.0f}% the statistical estimator's.",
          listed(novel), 100 * (1 - share)));
    } else if (networks_.data_sufficiency < 0.9) {
      notes.push_back(
          std::format("The model was trained on little data, so the forecast is {:.0f}% the statistical estimator's.",
                      100 * (1 - share)));
    }
    return share;
  }

  /// The monthly covariance under the prior's mean regime.
  ///
  /// Three of the network's components give every asset some risk of its own, which would part near twins, and a fund
  /// from its holdings. So each keeps the amplitudes that it learned, and takes the default estimator's covariance in
  /// place of its correlation. The other two are sample correlations, and have no such fault.
  [[nodiscard]] Matrix learned_covariance(const Inference& inference, const Observation& observation,
                                          const Matrix& statistical) const {
    const Index n = statistical.rows();
    const Tensor variances = inference.decoded.components[0].diagonal(0, 1, 2) *
                             networks_.component_weights(inference.prior.mean)[0].unsqueeze(-1);
    auto amplitudes = to_dense<Matrix>(variances.sqrt(), n, variances.size(0));
    const Vector deviation = std::sqrt(double{kMonthDays}) * observation.deviation;
    Matrix covariance = Matrix::Zero(n, n);
    for (Index k = 0; k < amplitudes.cols(); ++k) {
      const bool sampled = k > 0 && k < kCorrelations;
      if (sampled) amplitudes.col(k).array() *= deviation.array();
      const Matrix& base = sampled ? observation.correlations[k] : statistical;
      for (Index j = 0; j < n; ++j)
        covariance.col(j) += (amplitudes(j, k) * amplitudes.col(k)).cwiseProduct(base.col(j));
    }
    return covariance;
  }

  [[nodiscard]] Inference infer(const market::MarketView& view) const {
    require_daily(view);
    const Index n = view.size();
    const Observation observation = observe(view, networks_.settings.indicators);
    std::vector<float> row;
    flatten(observation, row);
    Inference result{.inputs =
                         NetworkInputs::from(nn::to_tensor(row, {1, -1}), n, networks_.settings.month_features())};
    result.prior = networks_.infer_latent(result.inputs.months, nullptr).prior;
    result.decoded = networks_.decode_assets(result.inputs, nullptr);

    forecast::Forecast& forecast = result.forecast;
    const double share = learned_share(view, observation, forecast.notes);
    const Vector deviation = std::sqrt(double{kMonthDays}) * observation.deviation;
    forecast.risk = forecast::default_risk(view, observation.aligned);
    forecast.statistical_risk = forecast.risk;
    if (share > 0) {
      const Matrix& statistical = forecast.risk.dense();
      Matrix blend = share * learned_covariance(result, observation, statistical) + (1 - share) * statistical;
      if (forecast.risk.factors() == nullptr) blend = forecast::with_quiet_directions(std::move(blend), statistical);
      forecast.risk = forecast::RiskModel(std::move(blend));
    }
    const auto tilt = to_dense<Vector>(result.decoded.tilt, n, 1);
    if (networks_.tilt_share > 0)
      forecast.tilt = share * networks_.tilt_share * (tilt.array() - tilt.mean()) * deviation.array();

    forecast.regime = {nn::to_values<double>(result.prior.mean), nn::to_values<double>(result.prior.deviation),
                       forecast::stress_level(view, observation.aligned, forecast.risk)};
    return result;
  }

  Networks networks_;
};

}  // namespace

std::shared_ptr<const Model> load_any_size(const ParsedSettings& settings, const Checkpoint& checkpoint) {
  return std::make_shared<AnySizeModel>(settings, checkpoint);
}

}  // namespace ballast::learn::nsrdmm
