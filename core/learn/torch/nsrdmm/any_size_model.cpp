#include "core/learn/torch/nsrdmm/any_size_model.h"

#include "core/base/cancellation.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/forecast/expected_returns.h"
#include "core/forecast/stress.h"
#include "core/learn/periods.h"
#include "core/learn/torch/nn/inference_scope.h"
#include "core/learn/torch/nsrdmm/networks.h"

namespace ballast::learn::nsrdmm {
namespace {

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
    // A path's first month scales the forecast by the change from the prior's mean regime to its own, which moves the
    // market's part of the portfolio's variance and the rest apart.
    const double market_share =
        std::min(1.0, std::pow(first.market_exposures.dot(weights), 2) / (kMonthDays * variance + 1e-30));
    const Tensor usual_effects = networks_.regime_effects(first.prior.mean);
    const Tensor usual = networks_.next_month(first.inputs.months, first.prior.mean, nullptr).mean.select(1, 0);

    nn::Noise noise(options.seed, 0, at::kCPU);
    std::vector<WealthIndex> paths(options.paths);
    Tensor months = first.inputs.months.expand({options.paths, -1, -1});
    nn::Gaussian prior{first.prior.mean.expand({options.paths, -1}), first.prior.deviation.expand({options.paths, -1})};
    for (int month = 0; month < options.months; ++month) {
      check_cancellation();
      const Tensor latent = prior.sample(noise);
      const nn::Gaussian next = networks_.next_month(months, latent, nullptr);
      const Tensor change = (2 * (networks_.regime_effects(latent) - usual_effects)).exp();
      const Tensor ratio = month == 0 ? at::lerp(change.select(1, 1), change.select(1, 0), market_share).sqrt()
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
    nn::Gaussian prior;
    forecast::Forecast forecast;
    Vector market_exposures;  ///< Each asset's monthly return when the market moves by one deviation.
  };

  /// The learned forecast's weight against the default estimator's: (1 - 4 x mean novelty) x data sufficiency. It is
  /// zero once a quarter of the assets are wholly unlike the training data. Adds a note if either factor is under 0.9.
  double learned_share(const market::MarketView& view, const Vector& novelty, std::vector<std::string>& notes) const {
    if (view.size() == 1) {
      notes.emplace_back("One asset is forecast by the statistical estimator alone.");
      return 0;
    }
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

  [[nodiscard]] Inference infer(const market::MarketView& view) const {
    require_daily(view);
    const Observation observation = observe(view, networks_.settings.indicators);
    const MarketSplit& split = observation.split;
    std::vector<float> row;
    flatten(observation, row);
    RowReader reader(nn::to_tensor(row, {1, -1}));
    Inference result{.inputs = NetworkInputs::read(reader, view.size(), networks_.settings.month_features())};
    result.prior = networks_.infer_latent(result.inputs.months, nullptr).prior;
    const DecodedAssets decoded = networks_.decode_assets(result.inputs, nullptr);

    forecast::Forecast& forecast = result.forecast;
    const Vector novelty = networks_.training_ranges.novelty(observation.descriptors);
    const double share = learned_share(view, novelty, forecast.notes);
    // An asset that is unlike the training data gets less of a correction than the others.
    const Eigen::ArrayXf trust = (share * (1 - novelty.array())).cast<float>();
    const Correction correction =
        Corrections(result.inputs, decoded.risk * nn::to_tensor(std::span(trust.data(), trust.size()), {-1, 1}),
                    share * networks_.regime_effects(result.prior.mean))
            .first();
    forecast.statistical_risk = observation.risk;
    forecast.risk = share > 0 ? corrected(observation.risk, split, correction) : observation.risk;
    result.market_exposures =
        split.deviations.cwiseProduct(correction.scale).cwiseProduct(split.loadings + correction.shift);
    if (networks_.tilt_share > 0) {
      const Vector tilt = first_row(decoded.tilt);
      forecast.tilt = share * networks_.tilt_share * (tilt.array() - tilt.mean()) * split.deviations.array();
    }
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
