#include "brokerd/io/traps.h"

#include <csignal>

namespace brokerlab::io {

Traps::Traps(shm::Controls& controls, BrokerId self, shm::Voters voters, Journal& journal,
             BeforeSilence before_silence)
    : controls_(controls),
      self_(self),
      voters_(std::move(voters)),
      journal_(journal),
      before_silence_(std::move(before_silence)) {}

bool Traps::is_set(wire::ApiKey api, TrapMoment moment) {
  return has_trap(controls_.faults(), self_, api, moment);
}

bool Traps::spring(wire::ApiKey api, TrapMoment moment) {
  if (!is_set(api, moment)) return false;
  std::optional<shm::Fault> trap;
  const bool removed = controls_.change_faults(
      [&](shm::FaultTable& table) { trap = take_trap(table, self_, api, moment); });
  if (!removed || !trap) return false;

  using Action = shm::Fault::Action;
  const EventId event = journal_.record(trap_event(*trap, voters_));
  if (trap->action == Action::kHangup) return true;
  before_silence_(trap->action, event);
  if (trap->action != Action::kIsolate) {
    std::raise(trap->action == Action::kKill ? SIGKILL : SIGSTOP);
  } else if (!controls_.change_faults([&](auto& table) { table.isolate(raw(self_), event); })) {
    journal_.warn("The fault table is full, so the trap could not isolate this broker.");
  }
  return false;
}

}  // namespace brokerlab::io
