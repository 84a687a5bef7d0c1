#include "core/learn/learners.h"
#include "core/learn/model_free/chooser.h"

namespace ballast::learn {
namespace model_free {
namespace {

/// Watkins's Q-learning. A state's row is set by the choice with the best trend, the one nearest to the holdings,
/// whether the market has risen, and whether it is more volatile than usual.
class Table final : public Chooser {
 public:
  [[nodiscard]] Index best(std::span<const float> state) const override {
    const auto row = std::span(values_).subspan(row_of(state), kChoices);
    return std::ranges::max_element(row) - row.begin();
  }

  double update(std::span<const Chosen> batch, double discount) override {
    double squares = 0;
    for (const Chosen& chosen : batch) {
      const Index cell = row_of(chosen.state) + chosen.choice;
      const double error =
          chosen.reward + discount * values_[row_of(chosen.next_state) + best(chosen.next_state)] - values_[cell];
      // Steps that shrink with the visits, from small ones, so that a few lucky months do not decide a cell.
      values_[cell] += static_cast<float>(error / (100 + ++visits_[cell] / 2));
      squares += error * error;
    }
    return squares / static_cast<double>(batch.size());
  }

  void save(Checkpoint& checkpoint, bool /*resumable*/) const override {
    checkpoint.tensors["values"] = {{kRows, kChoices}, values_};
    checkpoint.tensors["visits"] = {{kRows, kChoices}, visits_};
  }

  void load(const Checkpoint& checkpoint) override {
    values_ = checkpoint.tensor("values").values;
    visits_ = checkpoint.tensor("visits").values;
    if (std::ssize(values_) != kRows * kChoices || visits_.size() != values_.size())
      throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint's table has the wrong size");
  }

 private:
  static constexpr Index kRows = 4 * kChoices * kChoices;

  /// Where the state's row starts.
  static Index row_of(std::span<const float> state) {
    const auto trends = state.subspan(kTrendAt, kChoices);
    const auto trades = state.subspan(kTradeAt, kChoices);
    const Index pair = (std::ranges::max_element(trends) - trends.begin()) * kChoices +
                       (std::ranges::min_element(trades) - trades.begin());
    return (4 * pair + (state[kMarketTrendAt] > 0 ? 2 : 0) + (state[kStressAt] > 0 ? 1 : 0)) * kChoices;
  }

  std::vector<float> values_ = std::vector<float>(kRows * kChoices);
  std::vector<float> visits_ = values_;
};

std::unique_ptr<Chooser> make_table(Settings& /*settings*/, std::uint64_t /*seed*/, const std::string& /*device*/) {
  return std::make_unique<Table>();
}

}  // namespace
}  // namespace model_free

Learner tabular_q_learning() {
  return model_free::chooser_learner<model_free::make_table>();
}

}  // namespace ballast::learn
