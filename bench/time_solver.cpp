// time_solver FILE ASSETS GROUPS: solves the mandate problem whose covariance and then groups' memberships FILE holds
// as doubles, and prints the median seconds and the weights.

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <iterator>

#include "core/allocate/mean_variance.h"
#include "core/base/bytes.h"

namespace {

using namespace ballast;

void run(const char* path, Index n, Index groups) {
  std::ifstream file(path, std::ios::binary);
  const std::vector<double> numbers = from_bytes<double>(std::string(std::istreambuf_iterator<char>(file), {}));
  if (std::ssize(numbers) != n * (n + groups)) throw std::runtime_error("the file has the wrong size");
  const forecast::RiskModel risk(Eigen::Map<const Matrix>(numbers.data(), n, n));
  const Vector held = Vector::Constant(n, 1 / static_cast<double>(n));
  std::vector<std::string> assets(n);
  for (Index i = 0; i < n; ++i) assets[i] = std::format("{:04}", i);
  mandate::Mandate mandate{.max_weight = 3 * held[0], .max_traded = 0.4, .cost_bps = 10};
  for (Index g = 0; g < groups; ++g) {
    mandate::Group& group = mandate.groups.emplace_back(std::to_string(g));
    for (Index i = 0; i < n; ++i) {
      if (numbers[n * (n + g) + i] != 0) group.assets.push_back(assets[i]);
    }
    group.max_weight = static_cast<double>(group.assets.size()) * held[0] + 0.05;
  }

  std::array<double, 5> seconds{};
  Vector weights;
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    const mandate::CompiledMandate compiled = mandate::compile(mandate, assets);
    weights = allocate::mean_variance({compiled, held, risk}, Vector::Zero(n), 5);
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  std::cout << seconds[2];
  for (const double weight : weights) std::cout << std::format(" {}", weight);
  std::cout << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::runtime_error("usage: time_solver FILE ASSETS GROUPS");
    run(argv[1], std::stol(argv[2]), std::stol(argv[3]));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
