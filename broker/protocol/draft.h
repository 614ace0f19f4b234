// A record that is being readied for the log: a new message, or a copy of a stored one.
#pragma once

#include <span>
#include <string_view>

#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {

// What it was made from must outlive it.
class Draft {
 public:
  // Drops properties that are empty, and makes each of `changes` as Set does.
  explicit Draft(const Record& from, std::span<const property::Pair> changes = {});

  // Change its topic and properties only through the calls below.
  Record& record() { return record_; }

  // Valid until the next change.
  std::string_view Find(std::string_view name) const;
  // An empty value removes the property.
  void Set(std::string_view name, std::string_view value);
  void Set(std::string_view name, int64_t value);

  void MoveTo(std::string_view topic, int32_t queue_id);
  // Moves it to a system topic, and notes where it was bound.
  void Divert(std::string_view topic, int32_t queue_id);
  // Undoes Divert. False if the note is damaged.
  [[nodiscard]] bool Restore();

 private:
  void Rewrite(std::span<const property::Pair> changes);

  Record record_;
  sim::Buffer topic_;
  sim::Buffer properties_;
};

}  // namespace hotfire::broker
