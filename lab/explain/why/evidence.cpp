#include "lab/explain/why/evidence.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/events/broker.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/replica.h"
#include "lab/cluster/fault_history.h"
#include "lab/cluster/faults.h"

namespace brokerlab::lab {

Evidence::Evidence(Context& in)
    : context(in), cluster(in.snapshot()), timeline(TimelineReader(in).read()) {}

const JournalEntry* Evidence::last(const Test& test, const JournalEntry* before) const {
  for (auto entry = timeline.rbegin(); entry != timeline.rend(); ++entry) {
    if ((before == nullptr || entry->id < before->id) && test(*entry)) return &*entry;
  }
  return nullptr;
}

const JournalEntry* Evidence::find(EventId id) const {
  const auto found = std::ranges::lower_bound(timeline, id, {}, &JournalEntry::id);
  return found != timeline.end() && found->id == id ? &*found : nullptr;
}

// A leader sees only that a follower is late, and a probe sees only that a port does not answer.
// Neither knows which fault is the cause, so that is taken from the fault table of that moment.
const JournalEntry* Evidence::cause_of(const JournalEntry& effect) const {
  const BrokerId observer = subject_of(effect);
  if (const auto proposal = effect.event.what.as<event::IsrShrinkProposed>()) {
    for (const BrokerId late : proposal->late) {
      if (const JournalEntry* fault = fault_between(late, observer, &effect)) return fault;
    }
    return nullptr;
  }
  if (const auto report = effect.event.what.as<event::ReachabilityReported>()) {
    for (const BrokerId silent : report->unreachable) {
      if (const JournalEntry* fault = fault_between(observer, silent, &effect)) return fault;
    }
  }
  return effect.event.cause < effect.id ? find(effect.event.cause) : nullptr;
}

Timeline Evidence::chain_to(const JournalEntry* effect) const {
  Timeline chain;
  for (; effect != nullptr; effect = cause_of(*effect)) chain.push_back(*effect);
  std::ranges::reverse(chain);
  return chain;
}

const JournalEntry* Evidence::cause_of_stop(const BrokerStatus& broker) const {
  const bool paused = broker.state == ProcessState::kPaused;
  const auto stops_it = [&](const JournalEntry& entry) {
    const EventDetails& what = entry.event.what;
    if (what.is<event::TrapSprung>()) {
      const JournalEntry* const cause = find(entry.event.cause);
      const auto trap = cause != nullptr ? cause->event.what.as<event::Trap>() : std::nullopt;
      const auto action = paused ? shm::Fault::Action::kPause : shm::Fault::Action::kKill;
      return trap && trap->action == trap_action_names().at(raw(action));
    }
    if (paused) return what.is<event::Pause>();
    return what.is<event::Kill, event::Powercut, event::BrokerStopped, event::BrokerHalted,
                   event::StartRefused, event::LabDown>();
  };
  const JournalEntry* const latest = last([&](const JournalEntry& entry) {
    if (subject_of(entry) != broker.id && !entry.event.what.is<event::LabDown>()) return false;
    return stops_it(entry) || entry.event.what.is<event::BrokerStarting>() ||
           (paused && entry.event.what.is<event::Resume>());
  });
  return latest != nullptr && stops_it(*latest) ? latest : nullptr;
}

const JournalEntry* Evidence::fault_between(BrokerId from, BrokerId to,
                                            const JournalEntry* moment) const {
  shm::FaultTable table;
  const JournalEntry* halt = nullptr;
  for (const JournalEntry& entry : timeline) {
    if (moment != nullptr && entry.id >= moment->id) break;
    replay_faults(table, entry);
    if (subject_of(entry) != from) continue;
    const EventDetails& what = entry.event.what;
    if (what.is<event::Pause, event::Kill, event::Powercut, event::BrokerHalted>()) {
      halt = &entry;
    }
    if (what.is<event::Resume, event::Start>()) halt = nullptr;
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

std::string Evidence::outside_cause(const Timeline& chain) const {
  if (chain.empty() || chain.front().actor == "ctl") return "";
  const JournalEntry& first = chain.front();
  const auto proposal = first.event.what.as<event::IsrShrinkProposed>();
  if (first.event.cause != EventId::kNone && !proposal) {
    return "What came before is no longer in the journals.";
  }
  const BrokerList late = proposal ? proposal->late : BrokerList{};
  const BrokerStatus* const broker = cluster.find(late.empty() ? subject_of(first) : late[0]);
  if (broker == nullptr) return "";
  if (first.event.what.is<event::ShutdownRequested>()) {
    return fmt::format("Broker {} got SIGTERM or SIGINT from outside the lab.", broker->id);
  }
  if (first.event.what.is<event::BrokerHalted>()) {
    return "Its disk failed, and the lab did not cause that.";
  }
  if (!first.event.what.is<event::SessionExpired>() && late.empty()) return "";
  const JournalEntry* const restart = last([&](const JournalEntry& entry) {
    return entry.event.what.is<event::BrokerStarting>() && subject_of(entry) == broker->id;
  });
  if (restart != nullptr && restart->id > first.id) {
    return fmt::format(
        "Broker {} stopped responding and was started again. The lab did not stop it.", broker->id);
  }
  if (broker->state != ProcessState::kRunning && cause_of_stop(*broker) == nullptr) {
    return outside_signal(*broker);
  }
  return fmt::format(
      "The lab did nothing to broker {}. A signal from outside, a real firewall rule or an "
      "overloaded machine delayed it.",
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
