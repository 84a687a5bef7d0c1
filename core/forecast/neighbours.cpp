#include "core/forecast/neighbours.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "core/forecast/moments.h"

namespace ballast::forecast {
namespace {

/// Up to this many rows are all compared in pairs. More are split until half as many are left together.
constexpr std::size_t kMostInPairs = 400;
/// A split parts two rows with a cosine of 0.97 one time in seven. After the four splits of 3,000 rows they are still
/// together in 54% of trees, and so in at least one of four trees 95% of the time.
constexpr int kTrees = 4;

class NeighbourSearch {
 public:
  NeighbourSearch(RowMatrix sketches, std::size_t count)
      : sketches_(std::move(sketches)), count_(count), best_(sketches_.rows()) {
    sketches_ = inverse_roots(sketches_.rowwise().squaredNorm()).asDiagonal() * sketches_;
  }

  /// Halves the rows by the size of one coordinate after another, starting with `coordinate`, which ignores their
  /// signs.
  void search(std::span<Index> rows, Index coordinate) {
    if (rows.size() <= kMostInPairs / 2) {
      compare(rows);
      return;
    }
    const auto column = sketches_.col(coordinate % sketches_.cols());
    const std::size_t half = rows.size() / 2;
    std::ranges::nth_element(rows, rows.begin() + static_cast<Index>(half), {},
                             [&](Index row) { return std::pair(std::abs(column[row]), row); });
    search(rows.first(half), coordinate + kTrees);
    search(rows.subspan(half), coordinate + kTrees);
  }

  void compare(std::span<const Index> rows) {
    const RowMatrix leaf = sketches_(rows, Eigen::placeholders::all);
    const RowMatrix cosines = times(leaf, RowMatrix(leaf.transpose()));
    for (Index i = 0; i < cosines.rows(); ++i) {
      std::vector<Match>& best = best_[rows[i]];
      const auto least_to_enter = [&] { return best.size() == count_ ? best.back().similarity : -1; };
      double least = least_to_enter();
      for (Index j = 0; j < cosines.cols(); ++j) {
        const double similarity = std::abs(cosines(i, j));
        if (similarity <= least || i == j || std::ranges::count(best, rows[j], &Match::row) > 0) continue;
        if (best.size() == count_) best.pop_back();
        best.insert(std::ranges::upper_bound(best, similarity, std::greater(), &Match::similarity),
                    {similarity, rows[j]});
        least = least_to_enter();
      }
    }
  }

  [[nodiscard]] std::vector<std::vector<Index>> result() const {
    std::vector<std::vector<Index>> neighbours(best_.size());
    for (std::size_t i = 0; i < best_.size(); ++i) {
      for (const Match& match : best_[i]) neighbours[i].push_back(match.row);
    }
    return neighbours;
  }

 private:
  struct Match {
    double similarity;
    Index row;
  };

  RowMatrix sketches_;
  std::size_t count_;
  std::vector<std::vector<Match>> best_;  // The most alike first.
};

}  // namespace

std::vector<std::vector<Index>> nearest_neighbours(RowMatrix sketches, std::size_t count) {
  std::vector<Index> rows(sketches.rows());
  if (sketches.cols() == 0) return std::vector<std::vector<Index>>(rows.size());
  std::iota(rows.begin(), rows.end(), 0);
  NeighbourSearch search(std::move(sketches), count);
  if (rows.size() <= kMostInPairs) search.compare(rows);
  for (int tree = 0; rows.size() > kMostInPairs && tree < kTrees; ++tree) search.search(rows, tree);
  return search.result();
}

}  // namespace ballast::forecast
