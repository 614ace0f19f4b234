// The JSON codec at the edges of its integers, and of the chunks in which it scans strings.
#include "hotfire/broker/protocol/json.h"

#include <gtest/gtest.h>

#include <string>

namespace hotfire::broker {
namespace {

TEST(Json, ParsesIntegersUpToTheLimitsAndNoFurther) {
  EXPECT_EQ(ParseInteger("9223372036854775807"), INT64_MAX);
  EXPECT_EQ(ParseInteger("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(ParseInteger("000000000000000000000042"), 42);
  for (const char* text : {"9223372036854775808", "-9223372036854775809", "18446744073709551617",
                           "", "-", "--1", "+1", "1 ", "1:", "/1"}) {
    EXPECT_EQ(ParseInteger(text), std::nullopt) << text;
  }
}

TEST(Json, AnyByteAtAnyPlaceInAStringComesBack) {
  constexpr size_t kSize = 37;  // Two chunks and a tail.
  for (int byte = 0; byte < 256; ++byte) {
    for (size_t at = 0; at < kSize; ++at) {
      std::string text(kSize, 'x');
      text[at] = text.back() = static_cast<char>(byte);
      sim::Buffer out;
      JsonWriter(out).String(text);
      ASSERT_TRUE(std::ranges::all_of(out.view(), [](uint8_t each) { return each >= ' '; }));
      JsonReader reader({out.data(), out.size()});
      ASSERT_EQ(reader.Text(), text);
      ASSERT_TRUE(reader.Finish());
    }
  }
}

}  // namespace
}  // namespace hotfire::broker
