#include "core/forecast/linked_groups.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/forecast/neighbours.h"

namespace ballast::forecast {
namespace {

constexpr std::size_t kCandidates = 8;
/// In standard errors. It is high because each pair was picked for being alike. Four years of days make it 0.15.
constexpr double kLeastErrors = 4.2;
/// Near twins are linked however short the history is.
constexpr double kTwinCorrelation = 0.9;

struct Link {
  double strength;
  Index first;
  Index second;
};

}  // namespace

// Kruskal's method, with a cap on a group's size.
std::vector<std::vector<Index>> link_assets(const Matrix& residuals, const RowMatrix& loadings, double periods) {
  const auto neighbours = nearest_neighbours(loadings, kCandidates);
  const double least = std::min(kLeastErrors / std::sqrt(periods), kTwinCorrelation);
  std::vector<Link> links;
  for (Index i = 0; i < residuals.cols(); ++i) {
    for (const Index j : neighbours[i]) {
      if (j < i && std::ranges::count(neighbours[j], i) > 0) continue;
      const double strength = std::abs(residuals.col(i).dot(residuals.col(j)));
      if (strength > least) links.push_back({strength, i, j});
    }
  }
  std::ranges::sort(links, {}, [](const Link& link) { return std::tuple(-link.strength, link.first, link.second); });

  std::vector<Index> group_of(residuals.cols());
  std::iota(group_of.begin(), group_of.end(), 0);
  std::vector<std::vector<Index>> groups;
  groups.reserve(group_of.size());
  for (const Index i : group_of) groups.push_back({i});
  for (const Link& link : links) {
    std::vector<Index>& kept = groups[group_of[link.first]];
    std::vector<Index>& joined = groups[group_of[link.second]];
    if (&kept == &joined || std::ssize(kept) + std::ssize(joined) > kLargestGroup) continue;
    for (const Index i : joined) group_of[i] = group_of[link.first];
    kept.insert(kept.end(), joined.begin(), joined.end());
    joined.clear();
  }
  std::erase_if(groups, [](const std::vector<Index>& group) { return group.size() < 2; });
  return groups;
}

}  // namespace ballast::forecast
