#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <libdeflate.h>

#include <algorithm>
#include <map>
#include <memory>
#include <ranges>

#include "hotfire/model/slice.h"
#include "hotfire/model/step_words.h"
#include "hotfire/reports/json_text.h"
#include "hotfire/reports/recording.h"
#include "hotfire/reports/remedies.h"

namespace hotfire::reports {
namespace {

using model::kNone;

// Beyond these, the page has only the lives of messages that went wrong, and those without slices.
constexpr uint32_t kMostLives = 200'000;
constexpr size_t kMostSlicesAlike = 200;

int64_t PlaceOrNone(uint32_t place) { return place == kNone ? -1 : int64_t{place}; }

void Write(JsonText& json, std::span<const model::Episode> episodes) {
  constexpr std::array kKinds = {"plain", "fault", "harm"};
  json.List(episodes, [&](const model::Episode& episode) {
    json.Tuple(episode.at.count(), PlaceOrNone(episode.node),
               kKinds.at(static_cast<size_t>(episode.kind)), episode.text,
               episode.cause ? static_cast<int64_t>(*episode.cause) : -1);
  });
}

void WriteSeries(JsonText& json, const Series& series) {
  json.Key("at").List(series.at).Key("value").List(series.value);
}

void WriteLanes(JsonText& json, const Recording& run, const model::History& history) {
  constexpr std::array kKinds = {"leads", "follows", "down", "impaired"};
  json.Key("lanes").List(run.lanes, [&](const Lane& lane) {
    json.Open().Field("name", lane.name).Key("spans").List(lane.spans, [&](const Span& span) {
      json.Open().Field("from", span.from.count());
      json.Field("to", std::min(span.to, history.ended).count()).Field("label", span.label);
      json.Field("kind", kKinds.at(static_cast<size_t>(span.kind))).Close();
    });
    json.Close();
  });
  json.Key("steps").List(history.interventions, [&](const model::Intervention& step) {
    json.Open().Field("at", step.at.count()).Field("text", Reword(history, step));
    json.Field("fault", step.is_fault).Key("nodes").List(step.nodes).Close();
  });
}

void WriteEvents(JsonText& json, const EventTable& events) {
  const auto column = [&](std::string_view key, auto value) {
    json.Key(key).List(std::views::iota(0U, events.size()),
                       [&](uint32_t place) { json.Value(value(events[place], place)); });
  };
  json.Key("events").Open().Key("names").List(events.names());
  column("at", [](const Event& event, uint32_t) { return event.at.count(); });
  column("node", [](const Event& event, uint32_t) { return PlaceOrNone(event.node); });
  column("peer", [](const Event& event, uint32_t) { return PlaceOrNone(event.peer); });
  column("kind", [](const Event& event, uint32_t) { return static_cast<int>(event.kind); });
  column("name", [&](const Event&, uint32_t place) { return events.NameOf(place); });
  column("flight", [](const Event& event, uint32_t) {
    return event.read ? (*event.read - event.at).count() : -1;
  });
  column("detail", [](const Event& event, uint32_t) { return event.detail; });
  json.Key("linkedEvent").List(events.links(), [&](const auto& link) { json.Value(link.event); });
  json.Key("linkedMessage");
  json.List(events.links(), [&](const auto& link) { json.Value(link.message); }).Close();
}

void WriteSlice(JsonText& json, model::Slice slice) {
  std::erase_if(slice.edges,
                [&](const auto& edge) { return edge.second == slice.episodes.size(); });
  Write(json.Key("slice").Open().Key("episodes"), slice.episodes);
  json.Key("edges").List(slice.edges,
                         [&](const auto& edge) { json.Tuple(edge.first, edge.second); });
  json.Close();
}

void WriteAnomalies(JsonText& json, const Recording& run, const model::Lives& lives) {
  std::map<std::pair<model::Invariant, std::optional<model::Excuse>>, size_t> alike;
  json.Key("anomalies").List(run.anomalies, [&](const model::Anomaly& anomaly) {
    const auto& [invariant, subject, reason, what, is_violation] = anomaly;
    json.Open().Field("invariant", NameOf(invariant)).Field("violation", is_violation);
    json.Field("excuse", reason.excuse ? NameOf(*reason.excuse) : "");
    json.Field("message", PlaceOrNone(subject.message));
    json.Field("what", what).Field("cause", reason.text);
    if (alike[{invariant, reason.excuse}]++ < kMostSlicesAlike) {
      WriteSlice(json, SliceOf(lives, subject));
    }
    json.Close();
  });
  json.Key("remedies").Open().Field("", RemedyFor(std::nullopt));
  for (size_t excuse = 0; excuse < model::kExcuses.size(); ++excuse) {
    json.Field(model::kExcuses[excuse].name, RemedyFor(static_cast<model::Excuse>(excuse)));
  }
  json.Close();
}

void WriteLives(JsonText& json, const Recording& run, const model::Lives& lives) {
  const size_t messages = lives.evidence().history.sends.size();
  std::vector<bool> told(std::min<size_t>(messages, kMostLives), true);
  told.resize(messages);
  for (const model::Anomaly& anomaly : run.anomalies) {
    if (anomaly.subject.message != kNone) told[anomaly.subject.message] = true;
  }
  json.Field("messages", messages).Key("lives").Open();
  for (uint32_t message = 0; message < messages; ++message) {
    if (told[message]) Write(json.Key(std::to_string(message)), lives.Of(message));
  }
  json.Close();
}

// By what the group commits or, if it keeps no offsets on a broker, by what it has finished.
Series PositionOf(const model::Group& group, const model::Succession& tenures) {
  std::vector<std::pair<sim::Duration, int64_t>> moves;
  for (const model::Tenure* tenure : tenures) {
    if (!group.pops) moves.emplace_back(tenure->answered, tenure->start);
    for (const model::Commit& commit : tenure->commits) {
      if (commit.offset >= 0) moves.emplace_back(commit.sent, commit.offset);
    }
    if (!group.pops && !group.broadcasting) continue;
    for (const model::Finish& finish : tenure->finishes) {
      moves.emplace_back(finish.at, tenure->deliveries[finish.delivery].offset + 1);
    }
  }
  std::ranges::sort(moves);
  Series series;
  for (const auto& [at, offset] : moves) series.Set(at, offset);
  return series;
}

void WriteCharts(JsonText& json, const Recording& run, const model::Evidence& evidence) {
  const model::History& history = evidence.history;
  json.Key("queues").List(std::views::iota(size_t{0}, history.queues.size()), [&](size_t queue) {
    Series ends;
    for (const model::Copy* copy : evidence.copies.AppendsTo(queue))
      ends.Set(copy->at, copy->offset + 1);
    json.Open().Field("name", NameOfQueue(history, queue));
    const model::Queue& which = history.queues[queue];
    WriteSeries(json.Field("consumed", which.is_consumed() && which.owner != kNone), ends);
    json.Close();
  });
  json.Key("positions").List(evidence.successions, [&](const auto& entry) {
    const model::Group& group = history.groups[entry.first.first];
    json.Open().Field("group", group.name).Field("queue", entry.first.second);
    WriteSeries(json, PositionOf(group, entry.second));
    json.Close();
  });
  json.Key("disks").List(run.disks, [&](const DiskUse& disk) {
    json.Open().Field("name", run.lanes[disk.node].name).Key("marks").List(disk.marks);
    WriteSeries(json, disk.used);
    json.Close();
  });
}

std::string Deflate(std::string_view text) {
  constexpr int kLevel = 3;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor);
  const size_t bound = libdeflate_zlib_compress_bound(compressor.get(), text.size());
  // Not zeroed, so that the pages which it never needs are never touched.
  const auto room = std::make_unique_for_overwrite<char[]>(bound);  // NOLINT(*-avoid-c-arrays)
  return {room.get(),
          libdeflate_zlib_compress(compressor.get(), text.data(), text.size(), room.get(), bound)};
}

}  // namespace

std::string PackRun(std::string_view about, const Recording& run, const model::Lives& lives) {
  const model::History& history = lives.evidence().history;
  std::string packed;
  const auto pack = [&](std::string_view piece) {
    if (!packed.empty()) packed += ' ';
    packed += absl::Base64Escape(Deflate(piece));
  };
  JsonText json(pack);
  json.Open().Field("about", about).Field("ended", history.ended.count());
  json.Key("notes").List(run.notes).Key("counts").Open();
  for (const auto& [name, member] : model::kCountFields) json.Field(name, run.counts.*member);
  json.Close();
  WriteLanes(json, run, history);
  WriteEvents(json, run.events);
  WriteAnomalies(json, run, lives);
  WriteLives(json, run, lives);
  WriteCharts(json, run, lives.evidence());
  pack(json.Close().Take());
  return packed;
}

}  // namespace hotfire::reports
