#include "hotfire/reports/events.h"

namespace hotfire::reports {

uint32_t EventTable::Add(const Event& event, std::span<const uint32_t> messages) {
  auto name = name_places_.find(event.name);
  if (name == name_places_.end()) {
    name = name_places_.emplace(event.name, names_.size()).first;
    names_.push_back(name->first);
  }
  const uint32_t place = size();
  details_ += event.detail;
  rows_.push_back({event.at, event.read.value_or(sim::Duration(-1)), details_.size(), event.node,
                   event.peer, event.request, name->second, event.kind});
  for (const uint32_t message : messages) links_.push_back({place, message});
  return place;
}

Event EventTable::operator[](uint32_t place) const {
  const Row& row = rows_[place];
  const size_t begin = place == 0 ? 0 : rows_[place - 1].detail_end;
  return {.at = row.at,
          .kind = row.kind,
          .node = row.node,
          .peer = row.peer,
          .request = row.request,
          .name = names_[row.name],
          .detail = std::string_view(details_).substr(begin, row.detail_end - begin),
          .read = row.read.count() < 0 ? std::nullopt : std::optional(row.read)};
}

}  // namespace hotfire::reports
