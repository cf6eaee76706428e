#include <gtest/gtest.h>

#include "services/relay/xdp/fixed_cache.h"
#include "services/relay/xdp/headers.h"
#include "tests/support/seeded_random.h"

namespace wilco::relay {
namespace {

// As a receiver checks it: big-endian pairs of bytes, with the carry added back in.
std::uint32_t add_words(std::uint32_t sum, Bytes bytes) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    sum += i % 2 == 0 ? bytes[i] << 8 : bytes[i];
    sum = (sum & 0xffff) + (sum >> 16);
  }
  return sum;
}

TEST(XdpHeaders, ChecksumsAreRightAtEverySizeAndNeverZero) {
  testing::SeededRandom random(1);
  int all_ones = 0;
  for (int round = 0; round < 400'000; ++round) {
    const int family = round % 2 == 0 ? AF_INET : AF_INET6;
    const auto source = random.next<in6_addr>();
    const auto destination = random.next<in6_addr>();
    const Flow flow{{family, &source}, {family, &destination}};
    ByteVector buffer(kLongestHeaders + (round < 2400 ? 1 + round / 2 : 2));
    random.fill(MutableBytes(buffer).subspan(kLongestHeaders));
    const Bytes frame = prepend_headers({{}, {}, flow, 7400, random.next<std::uint16_t>(), 7},
                                        MutableBytes(buffer).subspan(kLongestHeaders));

    const Bytes ip = frame.subspan(14, family == AF_INET ? 20 : 40);
    const Bytes udp = frame.subspan(14 + ip.size());
    ASSERT_EQ(udp.size(), 8 + buffer.size() - kLongestHeaders);
    ASSERT_TRUE(family == AF_INET6 || add_words(0, ip) == 0xffff);
    const auto length_and_protocol = static_cast<std::uint32_t>(udp.size() + IPPROTO_UDP);
    ASSERT_EQ(add_words(add_words(length_and_protocol, ip.last(family == AF_INET ? 8 : 32)), udp), 0xffff);
    ASSERT_NE(udp[6] | udp[7], 0);
    all_ones += (udp[6] & udp[7]) == 0xff ? 1 : 0;
  }
  EXPECT_GT(all_ones, 0) << "the case of a zero sum must have come up";
}

TEST(FixedCache, KeepsNearlyAllWhenHalfFullAndGivesUpTheOldest) {
  FixedCache<std::uint32_t, std::uint32_t> cache(4096);
  for (std::uint32_t key = 1; key <= 100'000; ++key) {
    auto& entry = cache[key];
    ASSERT_EQ(entry.stamp, 0);
    entry.stamp = entry.value = key;
  }
  int kept = 0;
  for (std::uint32_t key = 100'000; key > 100'000 - 2048; --key) kept += cache[key].value == key ? 1 : 0;
  EXPECT_GT(kept, 2000);
}

}  // namespace
}  // namespace wilco::relay
