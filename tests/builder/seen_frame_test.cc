// The tap's short reading of a frame agrees with what was written.
#include "hotfire/scenarios/cluster/seen_frame.h"

#include <gtest/gtest.h>

#include "hotfire/broker/protocol/headers.h"

namespace hotfire::scenarios {
namespace {

// It looks like the parts of a header that the tap looks for.
constexpr std::string_view kMisleading = "\1},\"flag\":9,\"opaque\":9}\\\2";

TEST(SeenFrame, ReadsWhatWasWrittenInBothSerialisations) {
  for (const bool binary : {false, true}) {
    const broker::Envelope sent{
        .code = 310, .opaque = -7, .flag = 2, .binary = binary, .remark = kMisleading};
    const broker::SendHeader header{
        .topic = "orders", .flag = 5, .properties = kMisleading, .broker_name = "broker-a"};
    sim::Buffer bytes;
    EncodeFrame(bytes, sent, header, kMisleading);

    const SeenFrame frame(bytes.view());
    EXPECT_EQ(frame.envelope(),
              (broker::Envelope{.code = 310, .opaque = -7, .flag = 2, .binary = binary}));
    EXPECT_FALSE(frame.Parse<broker::PullHeader>());
    for (int reading = 0; reading < 2; ++reading) {
      const broker::SendHeader seen = frame.Parse<broker::SendHeader>().value();
      EXPECT_EQ(seen.topic, "orders");
      EXPECT_EQ(seen.flag, 5);
      EXPECT_EQ(seen.properties, kMisleading);
      EXPECT_FALSE(seen.max_reconsume_times);
      EXPECT_EQ(seen.broker_name, "broker-a");
    }
  }
}

}  // namespace
}  // namespace hotfire::scenarios
