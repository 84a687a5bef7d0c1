#include "core/allocate/hierarchical.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace ballast::allocate {
namespace {

struct Link {
  double correlation;
  Index from;
  Index to;
};

/// Prim's spanning tree of the highest correlations, strongest first: single linkage merges along it in that order.
std::vector<Link> spanning_tree(const forecast::RiskModel& risk) {
  const Vector scale = risk.variances().cwiseSqrt().cwiseInverse();
  std::vector<Link> outside;
  for (Index i = 1; i < risk.size(); ++i) outside.push_back({-kInfinity, 0, i});
  std::vector<Link> tree;
  for (Index newest = 0; !outside.empty();) {
    for (Link& link : outside) {
      const double correlation = risk.covariance(link.to, newest) * scale[link.to] * scale[newest];
      if (correlation > link.correlation) link = {correlation, newest, link.to};
    }
    const auto strongest = std::ranges::max_element(outside, {}, &Link::correlation);
    tree.push_back(*strongest);
    newest = strongest->to;
    outside.erase(strongest);
  }
  std::ranges::stable_sort(tree, std::greater<>(), &Link::correlation);
  return tree;
}

/// The dendrogram's leaves from left to right, with the older cluster of each merge on the left.
std::vector<Index> leaf_order(const forecast::RiskModel& risk) {
  std::vector<Index> cluster_of(risk.size());
  std::iota(cluster_of.begin(), cluster_of.end(), 0);
  std::vector<std::vector<Index>> clusters;
  clusters.reserve(2 * cluster_of.size());
  for (const Index asset : cluster_of) clusters.push_back({asset});
  for (const Link& link : spanning_tree(risk)) {
    std::vector<Index> merged = std::move(clusters[std::min(cluster_of[link.from], cluster_of[link.to])]);
    const std::vector<Index> right = std::move(clusters[std::max(cluster_of[link.from], cluster_of[link.to])]);
    merged.insert(merged.end(), right.begin(), right.end());
    for (const Index asset : merged) cluster_of[asset] = std::ssize(clusters);
    clusters.push_back(std::move(merged));
  }
  return clusters.back();
}

/// The variance of the portfolio that weights the assets by the inverse of their own.
double inverse_variance_risk(const forecast::RiskModel& risk, std::span<const Index> assets) {
  double total = 0;
  double variance = 0;
  for (const Index j : assets) {
    total += 1 / risk.covariance(j, j);
    for (const Index i : assets) variance += risk.covariance(i, j) / (risk.covariance(i, i) * risk.covariance(j, j));
  }
  return std::max(variance / (total * total), 1e-300);
}

}  // namespace

Vector hierarchical_risk_parity(const forecast::RiskModel& risk) {
  const std::vector<Index> order = leaf_order(risk);
  Vector weights(risk.size());
  std::vector<std::pair<std::span<const Index>, double>> pending = {{order, 1.0}};
  while (!pending.empty()) {
    const auto [assets, weight] = pending.back();
    pending.pop_back();
    if (assets.size() == 1) {
      weights[assets.front()] = weight;
      continue;
    }
    const auto left = assets.first(assets.size() / 2);
    const auto right = assets.subspan(left.size());
    const double left_risk = inverse_variance_risk(risk, left);
    const double right_risk = inverse_variance_risk(risk, right);
    pending.emplace_back(left, weight * right_risk / (left_risk + right_risk));
    pending.emplace_back(right, weight * left_risk / (left_risk + right_risk));
  }
  return weights;
}

}  // namespace ballast::allocate
