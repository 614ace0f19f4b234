#include "hotfire/broker/delay/timer_progress.h"

#include <algorithm>

#include "hotfire/broker/protocol/json_object.h"

namespace hotfire::broker {

bool TimerProgress::HasFired(Timer timer) const {
  return timer.offset < first ||
         std::ranges::any_of(
             marks,
             [&](const Mark& mark) { return timer.offset < mark.known && timer <= mark.last; });
}

void TimerProgress::Advance(Mark mark, int64_t first_unfired) {
  first = first_unfired;
  std::erase_if(marks, [&](const Mark& old) {
    return old.known <= first || (old.known <= mark.known && old.last <= mark.last);
  });
  marks.push_back(mark);
}

void TimerProgress::CutAt(int64_t end) {
  first = std::min(first, end);
  for (Mark& mark : marks) mark.known = std::min(mark.known, end);
}

sim::Buffer EncodeTimerProgress(const TimerProgress& progress) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("first").Integer(progress.first).Key("marks").Begin('[');
    for (const TimerProgress::Mark& mark : progress.marks) {
      json.Begin('{').Key("known").Integer(mark.known).Key("slot").Integer(mark.last.slot);
      json.Key("offset").Integer(mark.last.offset).End('}');
    }
    json.End(']');
  });
}

std::optional<TimerProgress> DecodeTimerProgress(JsonReader json) {
  return DecodeObject<TimerProgress>(json, [&](TimerProgress& progress, std::string_view key) {
    if (key == "first") progress.first = json.Integer();
    if (key != "marks") return;
    json.Array([&] {
      TimerProgress::Mark& mark = progress.marks.emplace_back();
      json.Object([&](std::string_view part) {
        if (part == "known") mark.known = json.Integer();
        if (part == "slot") mark.last.slot = json.Integer();
        if (part == "offset") mark.last.offset = json.Integer();
      });
    });
  });
}

}  // namespace hotfire::broker
