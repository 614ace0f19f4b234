// A Plan is one run with nothing left implicit: topology, settings, workload, faults and seed.
// A Scenario is what a user writes: the makings of a Plan for any seed.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hotfire/broker/client/message.h"
#include "hotfire/broker/config/settings.h"
#include "hotfire/model/verdict.h"
#include "hotfire/sim/runtime/host.h"
#include "hotfire/sim/runtime/random.h"
#include "hotfire/sim/runtime/time.h"

namespace hotfire::scenarios {

using sim::Chance;
using sim::Duration;

// Keys in Apache's spelling with their values. A later one overrides an earlier one.
using Overrides = std::vector<std::pair<std::string, std::string>>;

// In place of any earlier value of the key.
inline void Override(Overrides& config, std::string_view key, std::string_view value) {
  std::pair<std::string, std::string> setting(key, value);
  std::erase_if(config, [&](const auto& earlier) { return earlier.first == setting.first; });
  config.push_back(std::move(setting));
}

// One broker, as its broker.conf has it once Apache has read it.
struct BrokerPlan {
  bool operator==(const BrokerPlan&) const = default;

  std::string group;  // Its brokerName. The group's first broker is its master.
  Overrides config;
};

struct ClusterPlan {
  bool operator==(const ClusterPlan&) const = default;

  int nameservers = 1;
  int groups = 1;
  int replicas = 1;
  uint64_t disk = uint64_t{64} << 30;
  broker::Version rocketmq = broker::Version::k5;
  Overrides config;  // brokerRole is the masters' role.
  // From `conf`. If there are any they replace `groups` and `replicas`, and `config` overrides
  // theirs.
  std::vector<BrokerPlan> brokers;
  int controllers = 0;  // Above 0 turns controller mode on. So does enableControllerMode, with 3.
};

struct TopicPlan {
  bool operator==(const TopicPlan&) const = default;

  std::string name;
  int queues = 4;  // In each broker group.
  broker::MessageType type = broker::MessageType::kUnspecified;
  bool auto_created = false;  // By the first send to each broker, in place of `queues` and `type`.
};

struct FilterPlan {
  bool operator==(const FilterPlan&) const = default;

  broker::FilterType type = broker::FilterType::kTag;  // `filter`, or `sql`.
  std::string expression = "*";
};

// What one member does otherwise than its group. All but the id are for consumers.
struct MemberPlan {
  bool operator==(const MemberPlan&) const = default;

  std::string client_id;
  std::optional<FilterPlan> filter;
  std::optional<Duration> takes;
  std::optional<Chance> fails;
};

// What producer and consumer groups share. Their nodes are NAME-0, NAME-1 and so on.
struct ClientGroupPlan {
  bool operator==(const ClientGroupPlan&) const = default;

  std::string name;
  std::string topic;
  int count = 1;
  Overrides client;
  std::map<int, MemberPlan> members;
  // The group has no nodes of its own: member n runs on the client of that group's member n.
  std::string shares_client;
};

// Open-loop, for each node: `messages` in every `period`.
struct Rate {
  bool operator==(const Rate&) const = default;

  uint64_t messages = 10;
  Duration period = std::chrono::seconds(1);
};

// The user's own code, in place of the workload's. A scenario file cannot hold it.
using Listener =
    std::function<sim::Task<broker::ConsumeResult>(sim::Host&, const broker::MessageView&)>;
using Checker =
    std::function<sim::Task<broker::TransactionResolution>(sim::Host&, const broker::MessageView&)>;

enum class SendMode : uint8_t { kSync, kAsync, kOneway };
enum class CheckerKind : uint8_t { kTruthful, kUnknown, kThrows, kSilent, kSlow };

struct TransactionPlan {
  bool operator==(const TransactionPlan&) const = default;

  // Shares of the first answers. The rest are unknown, and behind each of those the local
  // transaction committed or rolled back at even odds.
  Chance commit{Chance::kCertain};
  Chance rollback;
  Duration takes{0};     // Of the local transaction, before its first answer.
  Duration immunity{0};  // In place of transactionTimeOut, in whole seconds.
  CheckerKind checker = CheckerKind::kTruthful;
  // A slow checker stalls for this long, and then answers all that it was asked meanwhile.
  Duration checker_takes = std::chrono::seconds(100);
  std::shared_ptr<const Checker> own_checker;
};

struct ProducerPlan : ClientGroupPlan {
  bool operator==(const ProducerPlan&) const = default;

  Rate rate;
  uint64_t size = 256;
  SendMode send = SendMode::kSync;
  int batch = 1;                  // Messages in one request. `rate` counts messages.
  std::vector<std::string> tags;  // In turn.
  int keys = 0;  // Sharding keys, in turn. A node sends one key's messages one at a time.
  Duration delay{0};
  int delay_level = 0;
  std::optional<TransactionPlan> transaction;
  std::optional<uint64_t> messages;  // Each node stops after this many.
};

struct ConsumerPlan : ClientGroupPlan {
  bool operator==(const ConsumerPlan&) const = default;

  bool from_first = true;
  Duration takes{0};   // How long the listener works on a message.
  bool pulls = false;  // `kind: pull`
  bool broadcasting = false;
  bool orderly = false;
  FilterPlan filter;               // SQL92 can name TAGS, and `n`, the message's number in the run.
  Chance fails;                    // Of each attempt.
  std::optional<int> max_retries;  // Without it 16, or no limit if orderly.
  std::shared_ptr<const Listener> own_listener;
  bool pops = false;  // `kind: simple`
};

enum class StepKind : uint8_t {
  kKill,  // `for` starts it again, as with the next three.
  kPowerLoss,
  kStop,
  kWipeDisk,
  kStart,  // `for` stops it again.
  kPause,  // `for` resumes it; so does a start.
  kIsolate,
  kSlowDisk,   // `by`: added to each disk call.
  kDiskError,  // `share` of the disk calls fail.
  kFlipBit,    // In a broker's commit log.
  kFillDisk,   // To `share` of its capacity.
  kClock,      // Steps `by`, and drifts by `drift_per_million`. `for` takes both back.
  kPartition,  // Between each two of `sides`; if `one_way`, from the first to the second.
  kHeal,       // Every link fault.
  kSlowLink,   // Between sides[0][0] and sides[1][0], `by` each way.
  kResetConnections,
  kLoseRequest,  // The next `count` frames of the kind `request`, on any link.
  kLoseReply,
  kResizeTopic,  // The topic `subject`, to `count` queues in each broker group.
  kResetOffset,  // Of the consumer group `subject`, to the time `by` since the run began.
  kErrand,       // The one named `subject`.
};

// A node ("broker-a-0", "shop-1") or a role ("broker-a.master", "controller.leader").
using Target = std::string;

struct Step {
  bool operator==(const Step&) const = default;

  StepKind kind = StepKind::kKill;

  // It fires `at` a time. With a fault point in `when`, it fires as the node `on` reaches that
  // point for the `nth` time after `at`; an empty `on` means the step's own (first) target.
  Duration at{0};
  std::string when;
  uint64_t nth = 1;
  Target on;
  std::optional<Duration> lasts;  // `for`

  Target node;
  std::vector<std::vector<Target>> sides;
  bool one_way = false;
  Duration by{0};
  int64_t drift_per_million = 0;
  Chance share;
  uint64_t bytes_per_second = 0;  // Of a slow link. Zero leaves it as it is.
  std::string request;            // A name from kRequestKinds.
  uint64_t count = 1;
  std::string subject;
};

// How much of what the steps did is undone when the Plan's duration ends.
enum class FinalHeal : uint8_t { kAll, kQuorum, kNone };

struct Plan {
  bool operator==(const Plan&) const = default;

  uint64_t seed = 1;
  ClusterPlan cluster;
  std::vector<TopicPlan> topics;
  std::vector<ProducerPlan> producers;
  std::vector<ConsumerPlan> consumers;
  Duration duration = std::chrono::seconds(60);
  std::vector<Step> steps;
  std::vector<model::Invariant> require;
  FinalHeal final_heal = FinalHeal::kAll;
};

// A bound on the per-run mean of a count, of "excused.NAME" or of "probe.NAME".
struct Expectation {
  bool operator==(const Expectation&) const = default;

  std::string quantity;
  char comparison = '>';  // '<', '>' or '='.
  double value = 0;
};

// A broker group's brokerName and brokerClusterName, each empty unless its conf file has it.
struct ConfNames {
  std::string broker;
  std::string cluster;
};

// What each seed draws under `vary`, since the file leaves it out. Unset settings are drawn too.
struct Variation {
  bool nameservers = true;
  bool groups = true;
  bool replicas = true;
  bool controllers = true;
  bool disk = true;
  bool rocketmq = true;
  bool producers = true;
  bool consumers = true;
  bool duration = true;
  bool final_heal = true;
};

struct Scenario {
  std::string name;  // The file's, less its folder and extension.
  std::string about;
  Plan plan;
  std::vector<StepKind> chaos;
  std::vector<Expectation> expect;
  std::vector<std::string> notes;  // For the user: what Apache makes of the conf files.
  std::map<std::string, ConfNames> conf_names;  // By group. Only real clients see them.

  // A repro file holds one run: its Plan has the seed, and this is the digest that it gave.
  bool is_repro = false;
  std::optional<uint64_t> digest;

  std::optional<Variation> vary;
  std::string file;  // The path that it was loaded from. Empty for the library's.
};

}  // namespace hotfire::scenarios
