// The evidence that `why` works from: the cluster now, and all events in the journals. It follows
// the causes that the actors recorded. Its only guess is that a cause was outside the lab, when the
// journals have none.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::lab {

// One fact about the cluster, with its explanation.
struct Finding {
  std::string about;  // For programs: "leader", "offline", "outside-isr"...
  std::string text;
  Timeline chain;      // From the first cause on.
  std::string reason;  // What the chain cannot show: the rule that keeps this state.
  std::string remedy;
};

class Evidence {
 public:
  using Test = std::function<bool(const JournalEntry&)>;

  explicit Evidence(Context& context);

  // Null if there is none. With `before`, only among the events that came before that one.
  [[nodiscard]] const JournalEntry* last(const Test& test,
                                         const JournalEntry* before = nullptr) const;
  [[nodiscard]] const JournalEntry* find(EventId id) const;
  // The event and its causes. Empty for null.
  [[nodiscard]] Timeline chain_to(const JournalEntry* effect) const;

  // What stopped or paused a broker that does not run now. Null if the lab has no record of it.
  [[nodiscard]] const JournalEntry* cause_of_stop(const BrokerStatus& broker) const;
  // The fault or pause that, at the time of `moment` or else now, kept `from` from using `to`.
  [[nodiscard]] const JournalEntry* fault_between(BrokerId from, BrokerId to,
                                                  const JournalEntry* moment = nullptr) const;
  // For a chain that begins with nothing that ctl did, what must have happened. Else "".
  [[nodiscard]] std::string outside_cause(const Timeline& chain) const;

  Context& context;
  Snapshot cluster;
  Timeline timeline;

 private:
  [[nodiscard]] const JournalEntry* cause_of(const JournalEntry& effect) const;
};

// The events of both, each once and in order.
[[nodiscard]] Timeline merged(Timeline one, const Timeline& other);

// "was killed from outside the lab", and the like: for a broker of which `cause_of_stop` knows
// nothing.
[[nodiscard]] std::string outside_signal(const BrokerStatus& broker);

}  // namespace brokerlab::lab
