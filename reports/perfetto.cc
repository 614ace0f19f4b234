#include <algorithm>

#include "hotfire/reports/json_text.h"
#include "hotfire/reports/recording.h"

namespace hotfire::reports {
namespace {

constexpr uint32_t kEventsPerPart = 4096;

class TraceWriter {
 public:
  TraceWriter(const Recording& run, JsonText& json) : run_(run), json_(json) {}

  void NameProcess(uint32_t node, std::string_view name) {
    Begin("M", "process_name", node, {}).Key("args").Open().Field("name", name).Close().Close();
  }

  void Write(const Event& event, uint32_t place) {
    constexpr std::array kCategories = {"step", "request", "reply", "append", "log"};
    Begin("i", event.name, event.node, event.at).Field("s", "t");
    json_.Field("cat", kCategories.at(static_cast<size_t>(event.kind)));
    json_.Key("args").Open().Field("detail", event.detail).Close().Close();
    if (event.request == kNoPlace) return;
    // A call lasts from its request until its caller has the reply.
    const Event request = run_.events[event.request];
    Stretch("call", request.name, request.node, request.at, event.read.value_or(event.at), place);
  }

  // Such stretches may overlap without nesting.
  void Stretch(std::string_view category, std::string_view name, uint32_t node, sim::Duration from,
               sim::Duration to, uint64_t id) {
    Begin("b", name, node, from).Field("cat", category).Field("id", id).Close();
    Begin("e", name, node, to).Field("cat", category).Field("id", id).Close();
  }

  void Write(const DiskUse& disk) {
    for (size_t index = 0; index < disk.used.at.size(); ++index) {
      Begin("C", "disk use", disk.node, sim::Duration(disk.used.at[index]));
      json_.Key("args").Open().Field("percent", disk.used.value[index] / 100).Close().Close();
    }
  }

 private:
  // Process 0 is the kernel's idle task to Perfetto, so what is on no node comes after the nodes.
  JsonText& Begin(std::string_view phase, std::string_view name, uint32_t node, sim::Duration at) {
    const size_t process = 1 + std::min<size_t>(node, run_.lanes.size());
    json_.Open().Field("ph", phase).Field("name", name).Field("ts", at.count());
    return json_.Field("pid", process).Field("tid", process);
  }

  const Recording& run_;
  JsonText& json_;
};

}  // namespace

void WritePerfetto(const Recording& run, sim::Duration ended,
                   const std::function<void(std::string_view)>& sink) {
  JsonText json;
  TraceWriter writer(run, json);
  sink(R"({"displayTimeUnit":"ms","traceEvents":[)");
  writer.NameProcess(kNoPlace, "world");
  uint64_t id = run.events.size();
  for (uint32_t node = 0; node < run.lanes.size(); ++node) {
    writer.NameProcess(node, run.lanes[node].name);
    for (const auto& [from, to, kind, label] : run.lanes[node].spans) {
      writer.Stretch(kind <= Span::Kind::kFollows ? "role" : "fault", label, node, from,
                     std::min(to, ended), id++);
    }
  }
  for (const DiskUse& disk : run.disks) writer.Write(disk);
  for (uint32_t place = 0; place < run.events.size(); ++place) {
    writer.Write(run.events[place], place);
    if (place % kEventsPerPart == 0) sink(json.Take());
  }
  sink(json.Take() + "]}\n");
}

}  // namespace hotfire::reports
