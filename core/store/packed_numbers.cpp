#include "core/store/packed_numbers.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/base/bytes.h"
#include "core/base/errors.h"

namespace ballast::store {
namespace {

/// Half a year of daily prices, over which their size and their number of decimals change little.
constexpr std::size_t kBlockValues = 128;
constexpr std::array kPowersOfTen = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
/// In place of a number of decimals: the block holds plain float64 values.
constexpr std::uint8_t kPlain = 255;
/// Integers below this are exact as doubles, and the step between two fits in kWidestStep bits.
constexpr double kLargestInteger = 0x1p50;
constexpr int kWidestStep = 53;

struct BlockHeader {
  std::uint8_t count;
  std::uint8_t decimals;
  std::uint8_t step_bits;
};

using Integers = std::array<std::int64_t, kBlockValues>;

/// Whether each value is exactly one of `integers` divided by `scale`.
bool scale_to_integers(std::span<const double> values, double scale, Integers& integers) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double scaled = values[i] * scale;
    if (!(std::abs(scaled) < kLargestInteger)) return false;
    integers[i] = static_cast<std::int64_t>(scaled + std::copysign(0.5, scaled));
    const double restored = static_cast<double>(integers[i]) / scale;
    if (std::bit_cast<std::uint64_t>(restored) != std::bit_cast<std::uint64_t>(values[i])) return false;
  }
  return true;
}

/// Small steps in either direction become small unsigned numbers: 0, -1, 1, -2 become 0, 1, 2, 3.
std::uint64_t zigzag(std::int64_t step) {
  return (static_cast<std::uint64_t>(step) << 1U) ^ static_cast<std::uint64_t>(step >> 63);
}

std::size_t step_bytes(const BlockHeader& header) {
  return ((header.count - 1U) * header.step_bits + 7) / 8;
}

/// Room for a block's steps, and for the eight bytes that are moved at once at the last of them.
using StepBuffer = std::array<char, (kBlockValues + 1) * sizeof(std::uint64_t)>;

void pack_block(std::span<const double> values, std::string& bytes) {
  BlockHeader header{static_cast<std::uint8_t>(values.size()), 0, 0};
  Integers integers;
  while (header.decimals < kPowersOfTen.size() && !scale_to_integers(values, kPowersOfTen[header.decimals], integers))
    ++header.decimals;
  if (header.decimals == kPowersOfTen.size()) {
    header.decimals = kPlain;
    bytes.append(as_text(std::span(&header, 1))).append(as_text(values));
    return;
  }
  std::uint64_t all_bits = 0;
  for (std::size_t i = 1; i < values.size(); ++i) all_bits |= zigzag(integers[i] - integers[i - 1]);
  header.step_bits = static_cast<std::uint8_t>(std::bit_width(all_bits));
  StepBuffer steps;
  std::uint64_t pending = 0;
  for (std::size_t i = 1, bit = 0; i < values.size(); ++i, bit += header.step_bits) {
    pending |= zigzag(integers[i] - integers[i - 1]) << bit % 8;
    std::memcpy(&steps[bit / 8], &pending, sizeof pending);
    pending >>= (bit % 8 + header.step_bits) / 8 * 8;
  }
  bytes.append(as_text(std::span(&header, 1))).append(as_text(std::span(integers).first(1)));
  bytes.append(steps.data(), step_bytes(header));
}

void take(std::string_view& bytes, void* target, std::size_t size) {
  if (bytes.size() < size) throw Corrupt("CORRUPT_DATA", "a stored array is cut short");
  std::memcpy(target, bytes.data(), size);
  bytes.remove_prefix(size);
}

void unpack_block(std::string_view& bytes, std::vector<double>& all) {
  BlockHeader header{};
  take(bytes, &header, sizeof header);
  if (header.count == 0 || header.count > kBlockValues || header.step_bits > kWidestStep ||
      (header.decimals >= kPowersOfTen.size() && header.decimals != kPlain))
    throw Corrupt("CORRUPT_DATA", "a stored array has a block that this build cannot read");
  all.resize(all.size() + header.count);
  const std::span<double> values = std::span(all).last(header.count);
  if (header.decimals == kPlain) {
    take(bytes, values.data(), values.size_bytes());
    return;
  }
  std::uint64_t integer = 0;
  StepBuffer steps{};
  take(bytes, &integer, sizeof integer);
  take(bytes, steps.data(), step_bytes(header));
  for (std::size_t i = 0, bit = 0; i < values.size(); ++i, bit += header.step_bits) {
    values[i] = static_cast<double>(static_cast<std::int64_t>(integer)) / kPowersOfTen[header.decimals];
    std::uint64_t step = 0;
    std::memcpy(&step, &steps[bit / 8], sizeof step);
    step = (step >> bit % 8) & ((std::uint64_t{1} << header.step_bits) - 1);
    integer += (step >> 1U) ^ (0 - (step & 1U));
  }
}

}  // namespace

std::string pack_numbers(std::span<const double> values) {
  std::string bytes;
  for (std::size_t first = 0; first < values.size(); first += kBlockValues)
    pack_block(values.subspan(first, std::min(kBlockValues, values.size() - first)), bytes);
  return bytes;
}

std::vector<double> unpack_numbers(std::string_view bytes) {
  std::vector<double> values;
  while (!bytes.empty()) unpack_block(bytes, values);
  return values;
}

}  // namespace ballast::store
