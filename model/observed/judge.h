// The verdict on what was seen from outside a cluster.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "hotfire/model/observed/history.h"
#include "hotfire/model/verdict.h"

namespace hotfire::model::observed {

struct Unjudged {
  Invariant invariant;
  std::string_view why;
  bool is_required = false;
};

struct Judgement {
  Verdict verdict;
  bool is_empty = false;           // No message was sent or received.
  std::vector<Unjudged> unjudged;  // In the order of Invariant.
  std::vector<std::string> notes;  // Where the others were judged only in part.
};

// `required` adds to the history's own requirements.
Judgement Judge(const History& history, std::span<const Invariant> required = {});

// Whatever the clients of a served cluster do.
std::vector<Unjudged> NeverJudgedWhenServed();

}  // namespace hotfire::model::observed
