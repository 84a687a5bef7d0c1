#include "core/learn/episodes.h"

#include <cmath>

#include "core/base/errors.h"
#include "core/forecast/moments.h"
#include "core/learn/model.h"
#include "core/learn/momentum.h"

namespace ballast::learn {
namespace {

// The same for every seed, so that seeds are compared on the same portfolios.
constexpr std::uint64_t kFixedSeed = 1;

using Columns = Eigen::Map<const Eigen::MatrixXf>;

}  // namespace

StateFeatures::StateFeatures(Settings& settings)
    : assets_(settings.integer("assets", 10, 2, 50)),
      momentum_(settings.flag("momentum", true)),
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

void StateFeatures::standardise_like(const std::vector<float>& states) {
  const Matrix sample = Columns(states.data(), size(), std::ssize(states) / size()).cast<double>();
  for (int k = 0; k < size(); ++k) {
    const double mean = sample.row(k).mean();
    centre_[k] = static_cast<float>(mean);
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

Episodes::Episodes(const TrainingTask& task, StateFeatures& features, int months)
    : periods_(task),
      features_(features),
      months_(months),
      starts_(periods_.training_starts(features.assets(), months)) {
  Random random(kFixedSeed);
  Paths sample;
  for (int i = 0; i < 300; ++i) {
    const Cursor cursor = draw(random);
    append(cursor.assets, cursor.month, cursor.month + months, sample);
  }
  features.standardise_like(sample.states);
}

Episodes::Cursor Episodes::draw(Random& random) const {
  const int month = starts_[random.below(starts_.size())];
  return {random.sample(periods_.usable(month, month + months_), features_.assets()), month};
}

bool Episodes::has_year(const Cursor& cursor) const {
  const int end = cursor.month + kMonths;
  return !cursor.assets.empty() && end <= periods_.training_end() &&
         periods_.all_usable(cursor.assets, cursor.month, end);
}

Paths Episodes::next_year(Cursor& cursor) const {
  Paths paths;
  append(cursor.assets, cursor.month, cursor.month + kMonths, paths);
  cursor.month += kMonths;
  return paths;
}

Paths Episodes::validation(int lead) const {
  Random random(kFixedSeed, 1);
  const int first = periods_.training_end() - lead;
  const std::vector<int> usable = periods_.usable(first, periods_.validation_end());
  Paths paths;
  for (int i = 0; i < kValidationPortfolios; ++i) {
    append(random.sample(usable, features_.assets()), first, periods_.validation_end(), paths);
  }
  return paths;
}

void Episodes::append(const std::vector<int>& assets, int first, int last, Paths& paths) const {
  const market::MarketView whole = periods_.view(assets, first, last);
  for (int month = first; month <= last; ++month) {
    const market::MarketView view = whole.at(periods_.date(month));
    features_.append(view, paths.states);
    if (month == first) continue;
    for (const double growth : view.growth_since(periods_.date(month - 1)))
      paths.returns.push_back(static_cast<float>(growth));
  }
}

double mean_sharpe(const std::vector<float>& returns) {
  const Matrix years = Columns(returns.data(), kMonths, std::ssize(returns) / kMonths).cast<double>();
  const Eigen::RowVectorXd mean = years.colwise().mean();
  const Eigen::RowVectorXd variance = (years.rowwise() - mean).colwise().squaredNorm() / (kMonths - 1);
  return std::sqrt(12.0) * (mean.array() / (variance.array() + 1e-18).sqrt()).mean();
}

}  // namespace ballast::learn
