#include "core/store/packed_numbers.h"

#include <cmath>

#include "core/base/bytes.h"
#include "core/base/random.h"
#include "tests/support/expect.h"

namespace ballast::store {
namespace {

TEST(PackedNumbers, ComeBackBitForBit) {
  const std::vector<double> odd = {NAN, INFINITY, -0.0, 5e-324, 1e300, 0x1p50 - 1, 1 - 0x1p50, 1.0 / 3};
  for (int seed = 0; seed < test::cases(500); ++seed) {
    Random random(seed);
    const double scale = std::pow(10, random.below(11));
    const double size = std::pow(10, random.below(16));
    std::vector<double> values(random.below(400));
    for (double& value : values) value = (std::round(size * random.normal()) + 0.0) / scale;
    for (int i = random.below(3); i > 0 && !values.empty(); --i)
      values[random.below(values.size())] = odd[random.below(odd.size())];
    ASSERT_EQ(as_text(unpack_numbers(pack_numbers(values))), as_text(values)) << seed;
  }
}

TEST(PackedNumbers, TakeUnderAQuarterOfTheRoomForPricesInCents) {
  std::vector<double> prices;
  prices.reserve(1000);
  for (int i = 0; i < 1000; ++i) prices.push_back((10'000 + i * 37 % 500) / 100.0);
  const std::string bytes = pack_numbers(prices);
  EXPECT_LT(bytes.size(), 2 * prices.size());
  EXPECT_FAILS(unpack_numbers(bytes.substr(0, bytes.size() - 1)), "CORRUPT_DATA");
  EXPECT_FAILS(unpack_numbers("\xff" + bytes), "CORRUPT_DATA");
}

TEST(PackedNumbers, KeepTheirStoredFormat) {
  // Three values with one decimal, from 15, by steps of +2 and -1, which are 4 and 1 in three bits each.
  const std::string bytes("\3\1\3\17\0\0\0\0\0\0\0\14", 12);
  EXPECT_EQ(unpack_numbers(bytes), std::vector({1.5, 1.7, 1.6}));
}

}  // namespace
}  // namespace ballast::store
