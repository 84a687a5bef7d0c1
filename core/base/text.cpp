#include "core/base/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/errors.h"

namespace ballast {
namespace {

bool is_control(char c) {
  return static_cast<unsigned char>(c) < 0x20 || c == 0x7f;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, is_control, '?');
  return result;
}

std::string quote(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 80);
  const auto continues_a_character = [&] { return (static_cast<unsigned char>(text[length]) & 0xc0U) == 0x80U; };
  while (length > 0 && length < text.size() && continues_a_character()) --length;
  return "'" + printable(text.substr(0, length)) + (length < text.size() ? "...'" : "'");
}

std::string percent(double fraction) {
  const double value = std::round(fraction * 1e10) / 1e8 + 0.0;
  return std::abs(value) >= 1000 ? std::format("{:.0f}%", value) : std::format("{:.4g}%", value);
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) text += (i == 0 ? "" : ", ") + items[i];
  if (items.size() > most) text += std::format(" and {} more", items.size() - most);
  return text;
}

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.emplace_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

std::optional<double> to_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), value);
  if (error != std::errc{} || end != std::to_address(text.end()) || !std::isfinite(value)) return std::nullopt;
  return value;
}

void check_name(std::string_view field, std::string_view name) {
  if (name.empty() || name.size() > 128 || trim(name) != name || std::ranges::any_of(name, is_control)) {
    throw InvalidInput("INVALID_NAME", "{} is {}; use 1 to 128 bytes, no control characters and no space at either end",
                       field, quote(name));
  }
}

std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace ballast
