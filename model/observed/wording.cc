#include "hotfire/model/observed/wording.h"

#include <fmt/core.h>

#include "hotfire/model/findings.h"

namespace hotfire::model::observed {
namespace {

constexpr size_t kSliceLines = 12;

std::string_view OutcomeOf(const Event& event) {
  constexpr auto kWords =
      std::to_array<std::string_view>({"acknowledged", "stored, but not acknowledged", "unanswered",
                                       "rejected", "failed", "commit", "rollback"});
  return kWords[static_cast<size_t>(event.result)];
}

std::string DescribeMember(const Evidence& evidence, const Event& event) {
  const std::string message = NameOfMessage(evidence, event.id);
  const std::string place = NameOfPlace(evidence, event);
  switch (event.kind) {
    case Kind::kDeliver:
      return fmt::format("{} {}{} from {}", event.pop ? "pops" : "receives", message,
                         event.retries > 0 ? fmt::format(", retry {},", event.retries) : "", place);
    case Kind::kConsumed:
      return (event.result == Result::kOk ? "consumes " : "fails ") + message;
    case Kind::kAck:
      return "acknowledges " + message;
    case Kind::kSendBack:
      return fmt::format("sends {} back{}", message, event.dead_letter ? " as a dead letter" : "");
    case Kind::kCommit:
      return "commits " + place;
    case Kind::kQuery:
      return "is told that it had committed " + place;
    case Kind::kSeek:
      return "goes to " + place;
    case Kind::kSkip:
      return "is moved on to " + place;
    default:
      return "subscribes to " + place;
  }
}

}  // namespace

std::string NameOfMessage(const Evidence& evidence, Name id) {
  return "message " + evidence.history.ids[id];
}

std::string NameOfReader(const Evidence& evidence, uint32_t reader) {
  const Reader& who = evidence.readers[reader];
  if (who.client == 0) return evidence.Text(who.group);
  return fmt::format("{} ({})", evidence.Text(who.group), evidence.Text(who.client));
}

std::string NameOfPlace(const Evidence& evidence, const Event& event) {
  const Name name = evidence.TopicOf(event);
  std::string topic = name == 0 ? "an unnamed topic" : evidence.Text(name);
  if (event.offset < 0) return topic;
  return fmt::format("offset {} of {}/{} on {}", event.offset, topic, event.queue,
                     evidence.Text(event.broker));
}

std::string When(const Evidence& evidence, const Event& event) {
  if (!evidence.timed) return fmt::format("at line {}", event.line);
  return fmt::format("at {} (line {})", Time(event.at), event.line);
}

std::string Describe(const Evidence& evidence, const Event& event) {
  const std::string& client = evidence.Text(event.client);
  switch (event.kind) {
    case Kind::kSend:
      return fmt::format("{} is sent to {}: {}", NameOfMessage(evidence, event.id),
                         NameOfPlace(evidence, event), OutcomeOf(event));
    case Kind::kCheck:
      return "a broker checks " + NameOfMessage(evidence, event.id);
    case Kind::kEndTransaction:
      return fmt::format("a producer ends {}: {}", NameOfMessage(evidence, event.id),
                         event.result == Result::kUnknown ? "unknown" : OutcomeOf(event));
    case Kind::kQueueEnd:
      return "the master says that the queue ends at " + NameOfPlace(evidence, event);
    case Kind::kFault: {
      const std::string& target = client.empty() ? evidence.Text(event.broker) : client;
      return evidence.Text(event.label) + (target.empty() ? "" : " of " + target);
    }
    case Kind::kReset:
      return "a reset of " + (event.group == 0 ? "every group" : evidence.Text(event.group));
    case Kind::kDeleteTopic:
      return "the deletion of " + evidence.Text(event.topic);
    case Kind::kAdvance:
      return "an advance by " + Time(event.delay);
    default:
      return fmt::format("{}{} {}", evidence.Text(event.group),
                         client.empty() ? "" : " (" + client + ")",
                         DescribeMember(evidence, event));
  }
}

std::vector<std::string> SliceOf(const Evidence& evidence, Name id, Step step) {
  const bool has_event = step < evidence.end();
  const Links none;
  const Links& scene = has_event ? evidence.links[step] : none;
  std::vector<Step> steps;
  for (Step each = 0; each < step; ++each) {
    const Links& link = evidence.links[each];
    const bool same_reader =
        link.reader == scene.reader || link.reader == kNone || scene.reader == kNone;
    const bool related =
        id != 0 ? evidence[each].id == id : link.queue == scene.queue && evidence[each].id == 0;
    if (evidence[each].kind >= Kind::kFault || (related && same_reader)) steps.push_back(each);
  }
  if (has_event) steps.push_back(step);
  const size_t skipped = steps.size() > kSliceLines ? steps.size() - kSliceLines + 1 : 0;
  std::vector<std::string> lines;
  for (size_t index = 0; index < steps.size(); ++index) {
    if (skipped > 0 && index == kSliceLines / 2) {
      lines.push_back(fmt::format("and {} more, until", skipped));
      index += skipped;
    }
    const Event& event = evidence[steps[index]];
    lines.push_back(fmt::format("line {}: {}{}", event.line,
                                evidence.timed ? Time(event.at) + " " : "",
                                Describe(evidence, event)));
  }
  return lines;
}

}  // namespace hotfire::model::observed
