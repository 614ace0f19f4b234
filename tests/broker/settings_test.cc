// Settings by Apache's names.
#include "hotfire/broker/config/settings.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(Settings, TakeApachesNames) {
  BrokerSettings broker;
  EXPECT_TRUE(broker.Set("flushDiskType", "SYNC_FLUSH").ok());
  EXPECT_TRUE(broker.Set("brokerRole", "slave").ok());
  EXPECT_TRUE(broker.Set("slaveTimeout", "1500").ok());
  EXPECT_TRUE(broker.Set("slaveReadEnable", "TRUE").ok());
  EXPECT_TRUE(broker.Set("haSlaveFallbehindMax", "4096").ok());
  EXPECT_EQ(broker.flush_disk_type, FlushDiskType::kSyncFlush);
  EXPECT_EQ(broker.broker_role, BrokerRole::kSlave);
  EXPECT_EQ(broker.slave_timeout, 1500ms);
  EXPECT_TRUE(broker.slave_read_enable);
  EXPECT_EQ(broker.ha_max_gap_not_in_sync, 4096);

  ClientSettings client;
  EXPECT_TRUE(client.Set("serializeType", "ROCKETMQ").ok());
  EXPECT_TRUE(client.Set("retryTimesWhenSendFailed", "0").ok());
  EXPECT_TRUE(client.binary_headers);
  EXPECT_EQ(client.retry_times_when_send_failed, 0);
}

TEST(Settings, RefuseABadValueSayWhatTheyTakeAndStayAsTheyWere) {
  BrokerSettings settings;
  for (const char* value : {"", "0", "-1", "3s", "1.5", "2147483648", "99999999999999999999"}) {
    const sim::Status status = settings.Set("slaveTimeout", value);
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << value;
    EXPECT_THAT(status.ToString(), HasSubstr("slaveTimeout takes milliseconds"));
  }
  EXPECT_EQ(settings.slave_timeout, 3s);
  EXPECT_THAT(settings.Set("brokerRole", "MASTER").ToString(),
              HasSubstr("ASYNC_MASTER, SYNC_MASTER or SLAVE, not 'MASTER'"));
  EXPECT_TRUE(absl::IsNotFound(settings.Set("FlushDiskType", "SYNC_FLUSH")));
  EXPECT_TRUE(absl::IsNotFound(ClientSettings().Set("flushDiskType", "SYNC_FLUSH")));
}

}  // namespace
}  // namespace hotfire::broker
