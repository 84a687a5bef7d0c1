#include <algorithm>

#include "core/learn/selection/selection.h"

namespace ballast::learn {
namespace selection {
namespace {

/// Watkins's Q-learning. A state is reduced to one of 144 rows: the candidate with the best trend, the one nearest to
/// the holdings, whether the market has risen, and whether it is more volatile than usual.
class QTable final : public ActionValues {
 public:
  [[nodiscard]] Index best(std::span<const float> state) const override {
    const auto row = std::span(values_).subspan(row_of(state), kCandidates);
    return std::ranges::max_element(row) - row.begin();
  }

  double update(std::span<const Transition> batch, double discount) override {
    double squares = 0;
    for (const Transition& transition : batch) {
      const Index cell = row_of(transition.state) + transition.action;
      const double error = transition.reward +
                           discount * values_[row_of(transition.next_state) + best(transition.next_state)] -
                           values_[cell];
      // The step is 1 / (100 + visits / 2). It falls as 1 / visits, as convergence needs, and starts small so that a
      // few lucky months do not decide a cell.
      values_[cell] += static_cast<float>(error / (100 + ++visits_[cell] / 2));
      squares += error * error;
    }
    return squares / static_cast<double>(batch.size());
  }

  void save(Checkpoint& checkpoint, bool /*resumable*/) const override {
    checkpoint.tensors["values"] = {{kRows, kCandidates}, values_};
    checkpoint.tensors["visits"] = {{kRows, kCandidates}, visits_};
  }

  void load(const Checkpoint& checkpoint) override {
    values_ = checkpoint.tensor("values").values;
    visits_ = checkpoint.tensor("visits").values;
    if (std::ssize(values_) != kRows * kCandidates || visits_.size() != values_.size())
      throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint's table has the wrong size");
  }

 private:
  static constexpr Index kRows = 4 * kCandidates * kCandidates;

  /// Where the state's row starts.
  static Index row_of(std::span<const float> state) {
    const auto trends = state.subspan(kTrendAt, kCandidates);
    const auto trades = state.subspan(kTradeAt, kCandidates);
    const Index pair = (std::ranges::max_element(trends) - trends.begin()) * kCandidates +
                       (std::ranges::min_element(trades) - trades.begin());
    return (4 * pair + (state[kMarketTrendAt] > 0 ? 2 : 0) + (state[kStressAt] > 0 ? 1 : 0)) * kCandidates;
  }

  std::vector<float> values_ = std::vector<float>(kRows * kCandidates);
  std::vector<float> visits_ = values_;
};

std::unique_ptr<ActionValues> make_table(const ParsedSettings& /*settings*/, std::uint64_t /*seed*/,
                                         const std::string& /*device*/) {
  return std::make_unique<QTable>();
}

}  // namespace
}  // namespace selection

Learner tabular_q_learning() {
  return selection::selection_learner(selection::make_table);
}

}  // namespace ballast::learn
