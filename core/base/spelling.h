#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ballast {

/// Looks among known names for the one that an unknown name was meant to be.
class SpellingSearch {
 public:
  explicit SpellingSearch(std::string_view unknown);

  void consider(std::string_view known);

  /// The name that is written differently by another vendor: in its letter case, its punctuation (BRK.B and BRK-B) or
  /// its lack of an exchange suffix.
  [[nodiscard]] std::optional<std::string> variant() const;

  /// That name, or else the only one that is a single slip of the keyboard away.
  [[nodiscard]] std::optional<std::string> likely() const;

 private:
  /// From the nearest to the furthest.
  enum class Difference : std::uint8_t { letter_case, punctuation, suffix, slip, unrelated };

  [[nodiscard]] Difference difference(std::string_view known) const;

  std::string unknown_;
  Difference least_ = Difference::unrelated;
  std::string nearest_;
  bool tied_ = false;
};

}  // namespace ballast
