#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/random.h"
#include "core/market/view.h"

namespace ballast::learn {

/// The months of a trajectory, of the validation period and of the held-out period.
inline constexpr int kMonths = 12;

/// What a training run is given.
struct TrainingTask {
  std::vector<market::SeriesPtr> assets;  ///< Daily, and sorted by name.
  std::vector<market::SeriesPtr> indicators;
  Date until;  ///< No later price is read.
  std::uint64_t seed = 0;
  std::string device = "cpu";
};

/// A task's month ends, numbered from 0, and which assets can be used at each.
///
/// The last twelve months are held out, and the twelve before are for validation.
class Periods {
 public:
  explicit Periods(const TrainingTask& task);

  /// Training returns end at this month end, and validation returns start from it.
  [[nodiscard]] int training_end() const { return validation_end() - kMonths; }
  [[nodiscard]] int validation_end() const { return static_cast<int>(ends_.size()) - 1 - kMonths; }
  [[nodiscard]] Date date(int month) const { return ends_.at(month); }

  /// The positions in the task of the assets usable at every month end from `first` to `last`.
  [[nodiscard]] std::vector<int> usable(int first, int last) const;
  [[nodiscard]] bool all_usable(const std::vector<int>& assets, int first, int last) const;

  /// A view of those assets at month end `last`, which can be rewound to `first`.
  [[nodiscard]] market::MarketView view(const std::vector<int>& assets, int first, int last) const;

  /// The month ends from which `count` assets stay usable for `months` months of training.
  /// Throws Refused, saying what is needed, unless there are some and as many assets last through validation.
  [[nodiscard]] std::vector<int> training_starts(int count, int months) const;

 private:
  std::vector<market::SeriesPtr> assets_;
  std::vector<market::SeriesPtr> indicators_;
  std::vector<Date> ends_;
  std::vector<std::vector<int>>
      usable_since_;  // [month][asset]: the month from which it has been usable without a break
};

}  // namespace ballast::learn
