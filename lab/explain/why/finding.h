// One part of an answer of `why`.
#pragma once
#include <map>
#include <string>
#include <vector>

#include "brokerd/base/event.h"
#include "lab/explain/why/claims.h"

namespace brokerlab::lab {

struct Remedy {
  std::vector<std::string> commands;  // Of ctl. Run in this order, they end the trouble.
  std::string advice;                 // What else the user may do, in whole sentences.
  bool needs_hand = false;  // The commands are not enough. The advice says what else is needed.
  bool is_final = false;    // Nothing can undo the trouble.
};

struct Finding {
  std::string about;  // For programs: "leader", "offline", "outside-isr"...
  Claims headline;
  // The events that led to it. They belong to the Evidence.
  std::map<EventId, const JournalEntry*> chain;
  Claims origins;  // For each line of causes that begins with no action of the lab.
  Claims reasons;  // What keeps it so.
  Remedy remedy;
};

using Explanation = std::vector<Finding>;

}  // namespace brokerlab::lab
