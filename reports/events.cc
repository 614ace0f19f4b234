#include "hotfire/reports/events.h"

#include <algorithm>

namespace hotfire::reports {

uint32_t EventTable::Add(const Event& event, std::span<const uint32_t> messages) {
  auto name = name_places_.find(event.name);
  if (name == name_places_.end()) {
    name = name_places_.emplace(event.name, names_.size()).first;
    names_.push_back(name->first);
  }
  const uint32_t place = size();
  constexpr size_t kBlockSize = 1 << 20;
  const auto detail_size = static_cast<uint32_t>(event.detail.size());
  if (details_.empty() || details_.back().size() + detail_size > details_.back().capacity()) {
    details_.emplace_back().reserve(std::max<size_t>(kBlockSize, detail_size));
  }
  const char* const detail = details_.back().data() + details_.back().size();
  details_.back() += event.detail;
  rows_.push_back({event.at, event.read.value_or(sim::Duration(-1)), detail, detail_size,
                   event.node, event.peer, event.request, name->second, event.kind});
  for (const uint32_t message : messages) links_.push_back({place, message});
  return place;
}

Event EventTable::operator[](uint32_t place) const {
  const Row& row = rows_[place];
  return {.at = row.at,
          .kind = row.kind,
          .node = row.node,
          .peer = row.peer,
          .request = row.request,
          .name = names_[row.name],
          .detail = {row.detail, row.detail_size},
          .read = row.read.count() < 0 ? std::nullopt : std::optional(row.read)};
}

}  // namespace hotfire::reports
