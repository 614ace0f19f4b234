#include "hotfire/model/observed/history.h"

#include <algorithm>

namespace hotfire::model::observed {

Name Names::Add(std::string_view text) {
  if (const auto known = names_.find(text); known != names_.end()) return known->second;
  const auto name = static_cast<Name>(texts_.size());
  names_.emplace(texts_.emplace_back(text), name);
  return name;
}

Name Names::Find(std::string_view text) const {
  const auto known = names_.find(text);
  return known == names_.end() ? 0 : known->second;
}

const Broker& History::BrokerOf(Name name) const {
  const auto own = std::ranges::find(brokers, name, &Broker::name);
  return own == brokers.end() ? brokers.front() : *own;
}

void Sort(History& history) {
  if (!std::ranges::is_sorted(history.events, {}, &Event::place)) {
    std::ranges::sort(history.events, {}, &Event::place);
  }
}

}  // namespace hotfire::model::observed
