#include "core/base/spelling.h"

#include <algorithm>
#include <utility>

#include "core/base/currency.h"
#include "core/base/text.h"

namespace ballast {
namespace {

/// Most shorter tickers are one letter away from some other ticker.
constexpr std::size_t kShortestSlip = 4;

std::string without_punctuation(std::string_view name) {
  std::string letters = lowercase(name);
  std::erase_if(letters, [](char c) { return std::string_view(".-_/ *^").find(c) != std::string_view::npos; });
  return letters;
}

bool adds_suffix(std::string_view longer, std::string_view shorter) {
  return longer.size() > shorter.size() && !currency_of_suffix(longer).empty() &&
         without_punctuation(longer.substr(0, longer.rfind('.'))) == without_punctuation(shorter);
}

/// Whether one letter was changed, added or dropped, or two neighbours were swapped.
bool is_one_slip(std::string_view one, std::string_view other) {
  if (one.size() < other.size()) std::swap(one, other);
  if (one.size() < kShortestSlip || one.size() > other.size() + 1) return false;
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
  if (one.size() > other.size()) return one.substr(at + 1) == other.substr(at);
  return one.substr(at + 1) == other.substr(at + 1) ||
         (one[at] == other[at + 1] && one[at + 1] == other[at] && one.substr(at + 2) == other.substr(at + 2));
}

}  // namespace

SpellingSearch::SpellingSearch(std::string_view unknown) : unknown_(lowercase(unknown)) {}

SpellingSearch::Difference SpellingSearch::difference(std::string_view known) const {
  const std::string lower = lowercase(known);
  // Most names differ at both ends, and those need no closer look.
  if (lower.empty() || unknown_.empty() || (lower.front() != unknown_.front() && lower.back() != unknown_.back()))
    return Difference::unrelated;
  if (lower == unknown_) return Difference::letter_case;
  if (without_punctuation(lower) == without_punctuation(unknown_)) return Difference::punctuation;
  if (adds_suffix(lower, unknown_) || adds_suffix(unknown_, lower)) return Difference::suffix;
  return is_one_slip(lower, unknown_) ? Difference::slip : Difference::unrelated;
}

void SpellingSearch::consider(std::string_view known) {
  const Difference found = difference(known);
  if (found > least_) return;
  tied_ = found == least_;
  if (!tied_) nearest_ = known;
  least_ = found;
}

std::optional<std::string> SpellingSearch::variant() const {
  return least_ < Difference::slip ? std::optional(nearest_) : std::nullopt;
}

std::optional<std::string> SpellingSearch::likely() const {
  return least_ == Difference::slip && !tied_ ? std::optional(nearest_) : variant();
}

}  // namespace ballast
