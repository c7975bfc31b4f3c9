#include "lab/cluster/fault_history.h"

#include <algorithm>
#include <utility>

#include "brokerd/events/broker.h"
#include "brokerd/wire/api_key.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::lab {
namespace {

// Returns the first action if no action has that name.
shm::Fault::Action action_named(const std::string& name) {
  const std::vector<std::string>& names = trap_action_names();
  const auto found = std::ranges::find(names, name);
  return static_cast<shm::Fault::Action>(found == names.end() ? 0 : found - names.begin());
}

std::optional<shm::Fault> fault_in(const EventDetails& what) {
  if (const auto trap = what.as<event::Trap>(); trap && !trap->fault.empty()) {
    const auto api = wire::parse_api_key(trap->request);
    return shm::Fault{.kind = shm::Fault::Kind::kTrap,
                      .request_key = api ? raw(*api) : 0,
                      .action = action_named(trap->action),
                      .after_handling = trap->after ? 1 : 0};
  }
  const auto options = what.shared<event::FaultOptions>();
  const shm::FaultKind* const kind = options ? shm::find_fault_kind(options->fault) : nullptr;
  if (kind == nullptr) return std::nullopt;
  return shm::Fault{.kind = kind->kind,
                    .delay_ns = options->delay_ns,
                    .bytes_per_second = options->bytes_per_second,
                    .after_bytes = options->after_bytes};
}

void spring_trap(shm::FaultTable& table, const JournalEntry& entry) {
  const auto trap = std::ranges::find(table.faults, entry.event.cause, &shm::Fault::cause);
  if (trap == table.faults.end()) return;
  const shm::Fault sprung = *trap;
  table.faults.erase(trap);
  if (sprung.action == shm::Fault::Action::kIsolate) table.isolate(sprung.subject, entry.id);
}

}  // namespace

event::CutLinks cut_links_of(const std::vector<DirectedLink>& links) {
  event::CutLinks cut;
  for (const auto [opener, acceptor] : links) {
    cut.openers.push_back(BrokerId{opener});
    cut.acceptors.push_back(BrokerId{acceptor});
  }
  return cut;
}

EventDetails event_of_fault(const shm::Fault& fault) {
  const std::string name(shm::kind_of(fault).name);
  if (fault.kind == shm::Fault::Kind::kTrap) {
    return event::Trap{name, wire::to_string(static_cast<wire::ApiKey>(fault.request_key)),
                       trap_action_names().at(raw(fault.action)), fault.after_handling != 0};
  }
  const event::FaultOptions options{name, fault.delay_ns, fault.bytes_per_second,
                                    fault.after_bytes};
  if (shm::kind_of(fault).is_of_disk()) return event::DiskFault{options};
  return event::Slow{options};
}

void put_delays(shm::FaultTable& table, const event::Slow& delay, EventId cause) {
  const auto [senders, receivers] = delay.links.value_or(event::DelayedLinks{});
  for (std::size_t i = 0; i < std::min(senders.size(), receivers.size()); ++i) {
    put_fault(table, {.kind = shm::Fault::Kind::kDelay,
                      .subject = raw(senders[i]),
                      .target = raw(receivers[i]),
                      .delay_ns = delay.delay_ns,
                      .cause = cause});
  }
}

void replay_faults(shm::FaultTable& table, const JournalEntry& entry) {
  const EventDetails& what = entry.event.what;
  if (what.is<event::TrapSprung>()) spring_trap(table, entry);
  if (entry.actor != "ctl") return;

  const auto [openers, acceptors] = what.shared<event::CutLinks>().value_or(event::CutLinks{});
  for (std::size_t i = 0; i < std::min(openers.size(), acceptors.size()); ++i) {
    put_fault(table, {.subject = raw(openers[i]), .target = raw(acceptors[i]), .cause = entry.id});
  }
  if (const auto slow = what.as<event::Slow>(); slow && slow->links) {
    put_delays(table, *slow, entry.id);
  } else if (auto fault = fault_in(what)) {
    fault->subject = raw(subject_of(entry));
    fault->cause = entry.id;
    put_fault(table, *fault);
  }
  if (what.is<event::Outage>() && !std::exchange(table.outage, true)) table.outage_cause = entry.id;
  const auto heal = what.as<event::Heal>();
  if (heal) lift_faults(table, heal->brokers);
  if (what.is<event::LabUp, event::LabDown>() || (heal && heal->everything)) table = {};
}

}  // namespace brokerlab::lab
