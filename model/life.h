// What became of each message, in words for someone who has never read this code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hotfire/model/evidence.h"

namespace hotfire::model {

struct Episode {
  enum class Kind : uint8_t { kPlain, kFault, kHarm };

  Duration at{0};
  NodeId node = kNone;
  Kind kind = Kind::kPlain;
  std::string text;
  std::optional<size_t> cause;  // An earlier place in the message's life.
  bool is_own = false;          // It is of that life, and not a step or an election.
};

// "20.000s broker-a-0 crashes"
std::string ToString(const Episode& episode);

class Lives {
 public:
  // Takes one pass over the history. Nothing is missed by a group in a run that was not `drained`.
  explicit Lives(const Evidence& evidence, bool drained = true);

  // In the order of time, with what one group did or else all. Its cost does not grow with the
  // length of the run.
  std::vector<Episode> Of(MessageId message, uint32_t group = kNone) const;

  // For an orderly group: how it first consumed a later message of this one's key, if that came
  // before this one. It takes a pass over the calls.
  std::optional<Episode> Overtaking(MessageId message, uint32_t group) const;

  const Evidence& evidence() const { return evidence_; }

 private:
  class Teller;

  // A finished call of a listener.
  struct Call {
    MessageId message;
    uint32_t tenure;
    uint32_t finish;
  };

  const Evidence& evidence_;
  bool drained_;
  std::vector<Call> calls_;                       // By message.
  std::vector<const Replication*> replications_;  // By append.
  std::vector<std::vector<uint32_t>> advances_;   // By tenure: the commits that beat all before.
};

}  // namespace hotfire::model
