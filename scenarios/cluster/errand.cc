#include "hotfire/scenarios/cluster/errand.h"

#include <fmt/core.h>

#include <cctype>
#include <map>

#include "hotfire/broker/controller/messages.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/remoting/peer.h"
#include "hotfire/scenarios/cluster/errand_scripts.h"
#include "hotfire/sim/world/world.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;
using broker::Frame;
using To = ErrandLine::To;

constexpr Duration kConnectTimeout = 3s;
constexpr size_t kOverProperties = 33'000;  // A record has 15 bits for their length.
constexpr int64_t kLargestBody = 64 << 10;
constexpr int32_t kRoomy = 30;  // In percent. No setting refuses a put on a disk below it.

class Errand {
 public:
  Errand(sim::Host& host, const Plan& plan, Recorder& recorder, const Step& step)
      : host_(host), history_(recorder.history()), recorder_(recorder), step_(step) {
    sim::Random random = sim::Random(plan.seed).Fork("errand").Fork(step.at.count());
    const model::Shard& shard = random.Pick(history_.shards);
    const auto address = [](NodeId node, uint16_t port) {
      return sim::Address{sim::World::IpOfNode(node), port};
    };
    servers_[To::kMaster] = address(shard.master().node, broker::kBrokerPort);
    servers_[To::kNameserver] = address(0, broker::kNameserverPort);
    if (!history_.controllers.empty()) {
      servers_[To::kController] =
          address(random.Pick(history_.controllers), broker::kControllerPort);
    }
    const auto settings = BrokerSettingsOf(plan, recorder.node(shard.master().node));
    version_ = settings.version.protocol_version;
    const int64_t too_large =
        std::min(settings.mapped_file_size_commit_log, settings.max_message_size + 1);
    const bool by_body = too_large <= kLargestBody;
    // No other errand of the run has its number of steps so far and its time.
    const std::string own = fmt::format("hotfire-errand-{}-{}-{}", step.subject,
                                        recorder.now().count(), history_.interventions.size());
    values_ = {
        {"1", "\1"},
        {"2", "\2"},
        {"own", own + "Aa"},
        {"twin", own + "BB"},
        {"broker", shard.name},
        {"topic", plan.topics.empty() ? own : random.Pick(plan.topics).name},
        {"group", plan.consumers.empty() ? own : plan.consumers.front().name},
        {"producer", plan.producers.empty() ? own : plan.producers.front().name},
        {"filler", std::string(kOverProperties, 'x')},
        {"huge", std::string(by_body ? too_large : 1, 'x')},
        {"hugeProperties", by_body ? "" : "a$1$filler$2"},
        {"send", "a=$own&c=none&d=1&f=0&g=1&h=0"},
        {"pull",
         "consumerGroup=$own&queueId=0&commitOffset=0&queueOffset=0&maxMsgNums=8&sysFlag=6&"
         "suspendTimeoutMillis=15000&subVersion=0&subscription=*"},
        {"pop",
         "consumerGroup=$own&topic=$own&queueId=0&maxMsgNums=1&invisibleTime=8000&initMode=0"},
        {"receipt",
         "consumerGroup=$own&topic=$own&queueId=0&offset=0&"
         "extraInfo=0 $popTime $invisibleTime $reviveQid 0 $broker 0 0"}};
  }

  sim::Task<> Run() {
    for (const ErrandLine& line : ScriptOf(step_.subject)) {
      if (!servers_.contains(line.to)) continue;
      const sim::StatusOr<Frame> reply = co_await Ask(line);
      if (!reply.ok()) co_return;
      host_.Log("errand", "request", line.request, "code", reply->code());
      if (line.response == ErrandLine::kMaySucceed && reply->code() != 0) co_return;
      if (Fits(line, *reply)) continue;
      // The model does not follow an errand's messages, so it cannot tell what a fault, cleanup or
      // a full disk may have done to them.
      const bool is_calm =
          history_.faults == 0 && history_.removals.empty() &&
          std::ranges::all_of(history_.usages, [](const auto& use) { return use.most < kRoomy; });
      if (!is_calm && line.response != ErrandLine::kRefusal) co_return;
      history_.wrong_answers.push_back(
          {recorder_.now(),
           fmt::format("in the errand {}, request {} ({}) had a wrong answer, with code {}: '{}'",
                       step_.subject, line.request, line.fields, reply->code(),
                       reply->envelope().remark)});
      co_return;
    }
  }

 private:
  // A name is one digit, or a run of letters.
  std::string Expand(std::string_view text) const {
    std::string expanded;
    for (size_t dollar = 0; (dollar = text.find('$')) != std::string_view::npos;) {
      expanded += text.substr(0, dollar);
      text.remove_prefix(dollar + 1);
      const auto is_letter = [](unsigned char each) { return std::isalpha(each) != 0; };
      const size_t size =
          std::max<size_t>(std::ranges::find_if_not(text, is_letter) - text.begin(), 1);
      const auto value = values_.find(text.substr(0, size));
      if (value != values_.end()) expanded += Expand(value->second);
      text.remove_prefix(size);
    }
    return expanded.append(text);
  }

  sim::Buffer Encode(const ErrandLine& line) {
    sim::Buffer frame;
    const broker::Envelope envelope{.code = line.request, .version = version_, .opaque = ++opaque_};
    broker::FrameWriter writer(frame, envelope);
    const std::string fields = Expand(line.fields);
    for (std::string_view rest = fields; !rest.empty();) {
      const std::string_view field = rest.substr(0, rest.find('&'));
      writer.Field(field.substr(0, field.find('=')), field.substr(field.find('=') + 1));
      rest.remove_prefix(std::min(rest.size(), field.size() + 1));
    }
    writer.Finish(Expand(line.body));
    return frame;
  }

  sim::Task<sim::StatusOr<Frame>> Ask(const ErrandLine& line) {
    std::unique_ptr<broker::Peer>& peer = peers_[line.to];
    if (peer == nullptr) {
      auto stream = co_await host_.network().Connect(servers_[line.to], kConnectTimeout);
      HOTFIRE_CO_TRY(stream.status());
      peer = std::make_unique<broker::Peer>(host_, *std::move(stream), version_);
    }
    peer->Send(Encode(line).view());
    while (true) {
      sim::StatusOr<Frame> frame = co_await peer->Receive();
      if (!frame.ok() || frame->envelope().is_response()) co_return frame;
      peer->Reply(*frame, broker::response::kSuccess, broker::NoFields{}, R"({"offsetTable":{}})");
    }
  }

  // Also keeps the reply's fields, for later lines.
  bool Fits(const ErrandLine& line, const Frame& reply) {
    std::string shown(reply.body());
    for (const auto& [key, value] : reply.fields()) {
      shown += fmt::format("&{}={}&", key, value);
      if (kKeptFields.find(key) != std::string_view::npos) values_[std::string(key)] = value;
    }
    if (line.response == ErrandLine::kRefusal) return reply.code() != 0;
    return (line.response < 0 || reply.code() == line.response) &&
           shown.find(Expand(line.shows)) != std::string::npos;
  }

  static constexpr std::string_view kKeptFields = "recallHandle popTime invisibleTime reviveQid";

  sim::Host& host_;
  model::History& history_;
  Recorder& recorder_;
  const Step& step_;
  int32_t version_ = 0;
  int32_t opaque_ = 0;
  std::map<std::string, std::string, std::less<>> values_;
  std::map<To, sim::Address> servers_;
  std::map<To, std::unique_ptr<broker::Peer>> peers_;
};

}  // namespace

sim::Task<> RunErrand(sim::Host& host, const Plan& plan, Recorder& recorder, const Step& step) {
  Errand errand(host, plan, recorder, step);
  co_await errand.Run();
}

}  // namespace hotfire::scenarios
