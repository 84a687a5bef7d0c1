#include "core/learn/nsrdmm/any_size_model.h"

#include "core/base/cancellation.h"
#include "core/base/text.h"
#include "core/forecast/expected_returns.h"
#include "core/learn/nn/serving.h"
#include "core/learn/nsrdmm/networks.h"
#include "core/learn/periods.h"

namespace ballast::learn::nsrdmm {
namespace {

constexpr int kMonthDays = 21;

/// The change in log volatility, against the usual, that moves the stress level from 0.5 to 0.73.
constexpr double kStressScale = 0.3;

template <class Dense>
Dense to_dense(const Tensor& tensor, Index rows, Index columns) {
  const Tensor values = tensor.contiguous();
  return Eigen::Map<const Eigen::MatrixXf>(values.const_data_ptr<float>(), rows, columns).cast<double>();
}

class AnySizeModel final : public WorldModel {
 public:
  AnySizeModel(Settings& settings, const Checkpoint& checkpoint)
      : networks_(AnySizeSettings(settings), nn::Noise(0, 0, at::kCPU)) {
    networks_.load(checkpoint);
  }

  [[nodiscard]] forecast::Forecast forecast(const market::MarketView& view) const override {
    const nn::Serving serving;
    return look(view).forecast;
  }

  // The first month's risk is the reward decoder's, for a regime drawn from the prior. After that the state decoder
  // rolls the months forward, and the risk follows the portfolio's volatility in them.
  [[nodiscard]] Scenarios simulate(const market::MarketView& view, const Vector& weights,
                                   const ScenarioOptions& options) const override {
    const nn::Serving serving;
    Look first = look(view);
    const double variance = weights.dot(first.forecast.covariance * weights) / kMonthDays;
    Vector mean = forecast::equilibrium_returns(first.forecast.covariance, Vector::Ones(view.size()));
    if (first.forecast.tilt.size() > 0) mean += first.forecast.tilt;
    const Eigen::VectorXf amounts = weights.cast<float>();
    const Tensor scaled =
        nn::to_tensor({amounts.data(), static_cast<std::size_t>(amounts.size())}, {-1}) * first.seen.deviation[0];
    const Tensor parts = first.reading.components[0].matmul(scaled).matmul(scaled).clamp_min(1e-30);
    const Tensor usual = networks_.next_month(first.seen.months, first.prior.mean, nullptr).mean.select(1, 0);

    nn::Noise noise(options.seed, 0, at::kCPU);
    Scenarios scenarios{std::vector<double>(options.paths, 1), std::vector<double>(options.paths, 0),
                        std::move(first.forecast)};
    std::vector<double> peaks(options.paths, 1);
    Tensor months = first.seen.months.expand({options.paths, -1, -1});
    nn::Gaussian prior{first.prior.mean.expand({options.paths, -1}), first.prior.deviation.expand({options.paths, -1})};
    for (int month = 0; month < options.months; ++month) {
      check_cancellation();
      const Tensor latent = prior.sample(noise);
      const nn::Gaussian next = networks_.next_month(months, latent, nullptr);
      const Tensor ratio =
          month == 0 ? (networks_.blend(latent).matmul(parts) / networks_.blend(first.prior.mean).matmul(parts)).sqrt()
                     : (next.mean.select(1, 0) - usual).exp();
      const std::vector<float> ratios = nn::to_values(ratio);
      for (int path = 0; path < options.paths; ++path) {
        double& wealth = scenarios.growth[path];
        for (int day = 0; day < kMonthDays; ++day) {
          const double shock = noise.student_scale(kDegrees);
          wealth *= std::max(
              0.0, 1 + mean.dot(weights) / kMonthDays + ratios[path] * std::sqrt(variance) * shock * noise.normal());
          peaks[path] = std::max(peaks[path], wealth);
          scenarios.drawdowns[path] = std::max(scenarios.drawdowns[path], 1 - wealth / peaks[path]);
        }
      }
      if (month + 1 == options.months) break;
      months = at::cat({months.slice(1, 1), next.sample(noise).clamp(-3, 3).unsqueeze(1)}, 1);
      prior = networks_.believe(months, nullptr).next;
    }
    return scenarios;
  }

 private:
  struct Look {
    Seen seen;
    Reading reading;
    nn::Gaussian prior;
    forecast::Forecast forecast;
  };

  /// The learned forecast's share, which is less for strange assets and after little training. Says so if it is low.
  double trust(const market::MarketView& view, const Observation& observation, std::vector<std::string>& notes) const {
    if (view.size() == 1) {
      notes.emplace_back("One asset is forecast by the statistical estimator alone.");
      return 0;
    }
    const Vector strangeness = networks_.familiarity.strangeness(observation.traits);
    const double familiar = std::clamp(1 - 4 * strangeness.mean(), 0.0, 1.0);
    const double share = familiar * networks_.evidence;
    std::vector<std::string> strange;
    for (Index i = 0; i < view.size(); ++i) {
      if (strangeness[i] > 0) strange.push_back(view.names()[i]);
    }
    if (familiar < 0.9) {
      notes.push_back(std::format(
          "Unlike the model's training data, or too new: {}. The forecast is {:.0f}% the statistical estimator's.",
          listed(strange), 100 * (1 - share)));
    } else if (networks_.evidence < 0.9) {
      notes.push_back(
          std::format("The model was trained on little data, so the forecast is {:.0f}% the statistical estimator's.",
                      100 * (1 - share)));
    }
    return share;
  }

  [[nodiscard]] Look look(const market::MarketView& view) const {
    require_daily(view);
    const Index n = view.size();
    const Observation observation = observe(view, networks_.settings.indicators);
    std::vector<float> row;
    flatten(observation, row);
    Look result{.seen = Seen::from(nn::to_tensor(row, {1, -1}), n, networks_.settings.month_features())};
    result.prior = networks_.believe(result.seen.months, nullptr).next;
    result.reading = networks_.read(result.seen, nullptr);

    forecast::Forecast& forecast = result.forecast;
    const double share = trust(view, observation, forecast.notes);
    const auto learned = to_dense<Matrix>(networks_.covariance(result.reading, result.prior.mean), n, n);
    const Vector deviation = std::sqrt(double{kMonthDays}) * observation.deviation;
    forecast.covariance = (share / 2 * (learned + learned.transpose()) + (1 - share) * observation.correlations[0])
                              .cwiseProduct(deviation * deviation.transpose());
    const auto tilt = to_dense<Vector>(result.reading.tilt, n, 1);
    if (networks_.tilt_share > 0)
      forecast.tilt = share * networks_.tilt_share * (tilt.array() - tilt.mean()) * deviation.array();

    const double equal_weight = std::sqrt(forecast.covariance.sum() / kMonthDays) / static_cast<double>(n);
    forecast.regime = {nn::to_values<double>(result.prior.mean), nn::to_values<double>(result.prior.deviation),
                       1 / (1 + std::pow(observation.usual_deviation / equal_weight, 1 / kStressScale))};
    return result;
  }

  Networks networks_;
};

}  // namespace

std::shared_ptr<const Model> load_any_size(Settings& settings, const Checkpoint& checkpoint) {
  return std::make_shared<AnySizeModel>(settings, checkpoint);
}

}  // namespace ballast::learn::nsrdmm
