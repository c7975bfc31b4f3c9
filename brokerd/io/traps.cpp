#include "brokerd/io/traps.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

namespace brokerlab::io {
namespace {

using Action = shm::Fault::Action;

std::string_view what_happens(Action action) {
  if (action == Action::kHangup) return "hangs up";
  if (action == Action::kKill) return "is killed";
  return action == Action::kPause ? "is paused" : "is isolated";
}

}  // namespace

Traps::Traps(shm::Controls& controls, BrokerId self, Journal& journal,
             std::function<void(EventId)> before_silence)
    : controls_(controls),
      self_(self),
      journal_(journal),
      before_silence_(std::move(before_silence)) {}

bool Traps::matches(const shm::Fault& fault, wire::ApiKey api, Moment moment) const {
  return fault.kind == shm::Fault::Kind::kTrap && fault.subject == raw(self_) &&
         fault.request_key == raw(api) &&
         (fault.after_handling != 0) == (moment == Moment::kAtReply);
}

bool Traps::is_set(wire::ApiKey api, Moment moment) {
  return std::ranges::any_of(controls_.faults().faults,
                             [&](const shm::Fault& fault) { return matches(fault, api, moment); });
}

bool Traps::spring(wire::ApiKey api, Moment moment) {
  if (!is_set(api, moment)) return false;
  std::optional<shm::Fault> trap;
  const bool removed = controls_.change_faults([&](shm::FaultTable& table) {
    trap.reset();
    const auto found = std::ranges::find_if(
        table.faults, [&](const auto& fault) { return matches(fault, api, moment); });
    if (found == table.faults.end()) return;
    trap = *found;
    table.faults.erase(found);
  });
  if (!removed || !trap) return false;

  const EventId event = journal_.record(
      {.kind = "trap-sprung",
       .cause = trap->cause,
       .text = fmt::format(
           "The trap springs: broker {} {} {} a {} request.", self_, what_happens(trap->action),
           moment == Moment::kAtReply ? "instead of answering" : "before it handles",
           to_string(api))});
  if (trap->action == Action::kHangup) return true;
  before_silence_(event);
  if (trap->action != Action::kIsolate) {
    std::raise(trap->action == Action::kKill ? SIGKILL : SIGSTOP);
  } else if (!controls_.change_faults([&](auto& table) { table.isolate(raw(self_), event); })) {
    journal_.warn("The fault table is full, so the trap could not isolate this broker.");
  }
  return false;
}

}  // namespace brokerlab::io
