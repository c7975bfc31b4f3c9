#include "lab/explain/why/inquiry.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "lab/cluster/fault_history.h"

namespace brokerlab::lab {

Inquiry::Inquiry(Context& in)
    : context(in), cluster(in.snapshot()), timeline(TimelineReader(in).read()) {}

const JournalEntry* Inquiry::last(const Test& test, const JournalEntry* before) const {
  for (auto entry = timeline.rbegin(); entry != timeline.rend(); ++entry) {
    if ((before == nullptr || entry->id < before->id) && test(*entry)) return &*entry;
  }
  return nullptr;
}

const JournalEntry* Inquiry::find(EventId id) const {
  const auto found = std::ranges::lower_bound(timeline, id, {}, &JournalEntry::id);
  return found != timeline.end() && found->id == id ? &*found : nullptr;
}

// A leader sees only that a follower is late, and a prober that a port is silent. Neither can know
// the fault behind it, so that is taken from the fault table as it stood then.
const JournalEntry* Inquiry::cause_of(const JournalEntry& effect) const {
  const BrokerId teller = subject_of(effect);
  for (const BrokerId late : brokers_of(effect.event, "late")) {
    if (const JournalEntry* fault = obstacle(late, teller, &effect)) return fault;
  }
  for (const BrokerId silent : brokers_of(effect.event, "unreachable")) {
    if (const JournalEntry* fault = obstacle(teller, silent, &effect)) return fault;
  }
  if (effect.event.kind == "isr-shrink-proposed") return nullptr;
  return effect.event.cause < effect.id ? find(effect.event.cause) : nullptr;
}

Timeline Inquiry::chain_to(const JournalEntry* effect) const {
  Timeline chain;
  for (; effect != nullptr; effect = cause_of(*effect)) chain.push_back(*effect);
  std::ranges::reverse(chain);
  return chain;
}

const JournalEntry* Inquiry::downfall(const BrokerStatus& broker) const {
  static const std::set<std::string> ends = {"kill",          "powercut",      "broker-stopped",
                                             "broker-halted", "start-refused", "lab-down"};
  const bool paused = broker.state == ProcessState::kPaused;
  const auto is_downfall = [&](const JournalEntry& entry) {
    if (entry.event.kind == "trap-sprung") {
      const JournalEntry* const trap = find(entry.event.cause);
      return trap && fact_of<std::string>(trap->event, "action") == (paused ? "pause" : "kill");
    }
    return paused ? entry.event.kind == "pause" : ends.contains(entry.event.kind);
  };
  const JournalEntry* const latest = last([&](const JournalEntry& entry) {
    if (subject_of(entry) != broker.id && entry.event.kind != "lab-down") return false;
    return is_downfall(entry) || entry.event.kind == "broker-starting" ||
           (paused && entry.event.kind == "resume");
  });
  return latest != nullptr && is_downfall(*latest) ? latest : nullptr;
}

const JournalEntry* Inquiry::obstacle(BrokerId from, BrokerId to,
                                      const JournalEntry* moment) const {
  shm::FaultTable table;
  const JournalEntry* halt = nullptr;
  for (const JournalEntry& entry : timeline) {
    if (moment != nullptr && entry.id >= moment->id) break;
    replay_faults(table, entry);
    if (subject_of(entry) != from) continue;
    const std::string& kind = entry.event.kind;
    if (kind == "pause" || kind == "kill" || kind == "powercut" || kind == "broker-halted") {
      halt = &entry;
    }
    if (kind == "resume" || kind == "start") halt = nullptr;
  }
  if (halt != nullptr) return halt;
  using Kind = shm::Fault::Kind;
  for (const shm::Fault* fault :
       {table.find_cut(raw(from), raw(to)), table.find(Kind::kSlow, raw(from)),
        table.find(Kind::kDiskSlow, raw(from)), table.find(Kind::kSlow, raw(to))}) {
    if (fault != nullptr) return find(fault->cause);
  }
  return nullptr;
}

std::string Inquiry::outside_cause(const Timeline& chain) const {
  if (chain.empty() || chain.front().actor == "ctl") return "";
  const JournalEntry& first = chain.front();
  if (first.event.cause != EventId::kNone && first.event.kind != "isr-shrink-proposed") {
    return "What came before is no longer in the journals.";
  }
  const BrokerList late = brokers_of(first.event, "late");
  const BrokerStatus* const broker = cluster.find(late.empty() ? subject_of(first) : late[0]);
  if (broker == nullptr) return "";
  if (first.event.kind == "shutdown-requested") {
    return fmt::format("Broker {} got SIGTERM or SIGINT from outside the lab.", broker->id);
  }
  if (first.event.kind == "broker-halted") return "Its disk failed with no fault of the lab's.";
  if (first.event.kind != "session-expired" && late.empty()) return "";
  const JournalEntry* const restart = last([&](const JournalEntry& entry) {
    return entry.event.kind == "broker-starting" && subject_of(entry) == broker->id;
  });
  if (restart != nullptr && restart->id > first.id) {
    return fmt::format("Broker {} fell silent with no fault of the lab's, and was started again.",
                       broker->id);
  }
  if (broker->state != ProcessState::kRunning && downfall(*broker) == nullptr) {
    return outside_signal(*broker);
  }
  return fmt::format(
      "The lab did nothing to broker {}. A signal from outside, a real firewall rule or a starved "
      "machine held it up.",
      broker->id);
}

Timeline merged(Timeline one, const Timeline& other) {
  one.insert(one.end(), other.begin(), other.end());
  std::ranges::sort(one, {}, &JournalEntry::id);
  const auto repeats = std::ranges::unique(one, {}, &JournalEntry::id);
  one.erase(repeats.begin(), repeats.end());
  return one;
}

std::string outside_signal(const BrokerStatus& broker) {
  return fmt::format(broker.state == ProcessState::kPaused
                         ? fmt::runtime("Broker {} got SIGSTOP from outside the lab.")
                         : fmt::runtime("Broker {} was killed from outside the lab, or crashed."),
                     broker.id);
}

}  // namespace brokerlab::lab
