#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

namespace ballast {

/// A seeded generator (SplitMix64) whose draws, unlike the standard distributions', are the same in every library.
///
/// Each `stream` of a seed is independent, so a step or a resample can own its draws and no state need be saved.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed + kIncrement) + stream)) {}

  std::uint64_t next() { return mix(state_ += kIncrement); }

  /// In the open interval (0, 1).
  double uniform() { return (static_cast<double>(next() >> 12U) + 0.5) * 0x1p-52; }
  double uniform(double least, double most) { return least + (most - least) * uniform(); }

  /// From 0 to `count` - 1.
  template <class Integer>
  Integer below(Integer count) {
    return static_cast<Integer>(next() % static_cast<std::uint64_t>(count));
  }

  double normal() {
    if (has_spare_) {
      has_spare_ = false;
      return spare_;
    }
    const double radius = std::sqrt(-2 * std::log(uniform()));
    const double angle = 2 * std::numbers::pi * uniform();
    spare_ = radius * std::sin(angle);
    has_spare_ = true;
    return radius * std::cos(angle);
  }

  /// The factor that turns a normal draw into Student's t of unit variance; `degrees` is at least 3.
  double student_scale(int degrees) {
    double chi_squared = 0;
    for (int i = 0; i < degrees; ++i) chi_squared += std::pow(normal(), 2);
    return std::sqrt((degrees - 2) / chi_squared);
  }

  /// `count` different items, in random order.
  template <class Item>
  std::vector<Item> sample(std::vector<Item> items, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) std::swap(items[i], items[i + below(items.size() - i)]);
    items.resize(count);
    return items;
  }

 private:
  static constexpr std::uint64_t kIncrement = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
    return x ^ (x >> 31U);
  }

  std::uint64_t state_;
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace ballast
