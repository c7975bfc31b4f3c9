#include "brokerd/io/traps.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "brokerd/events/broker.h"

namespace brokerlab::io {
namespace {

using Action = shm::Fault::Action;

std::string_view what_happens(Action action) {
  if (action == Action::kHangup) return "hangs up";
  if (action == Action::kKill) return "is killed";
  return action == Action::kPause ? "is paused" : "is isolated";
}

auto find_trap(const shm::FaultTable& table, BrokerId broker, wire::ApiKey api,
               Traps::Moment moment) {
  return std::ranges::find_if(table.faults, [&](const shm::Fault& fault) {
    return fault.kind == shm::Fault::Kind::kTrap && fault.subject == raw(broker) &&
           fault.request_key == raw(api) &&
           (fault.after_handling != 0) == (moment == Traps::Moment::kAtReply);
  });
}

}  // namespace

Traps::Traps(shm::Controls& controls, BrokerId self, Journal& journal,
             std::function<void(EventId)> before_silence)
    : controls_(controls),
      self_(self),
      journal_(journal),
      before_silence_(std::move(before_silence)) {}

std::optional<shm::Fault> take_trap(shm::FaultTable& table, BrokerId broker, wire::ApiKey api,
                                    Traps::Moment moment) {
  const auto found = find_trap(table, broker, api, moment);
  if (found == table.faults.end()) return std::nullopt;
  const shm::Fault trap = *found;
  table.faults.erase(found);
  return trap;
}

Event trap_event(const shm::Fault& trap) {
  return {
      .what = event::TrapSprung{},
      .cause = trap.cause,
      .text = fmt::format("The trap springs: broker {} {} {} a {} request.", trap.subject,
                          what_happens(trap.action),
                          trap.after_handling != 0 ? "instead of answering" : "before it handles",
                          to_string(static_cast<wire::ApiKey>(trap.request_key)))};
}

bool Traps::is_set(wire::ApiKey api, Moment moment) {
  const shm::FaultTable& table = controls_.faults();
  return find_trap(table, self_, api, moment) != table.faults.end();
}

bool Traps::spring(wire::ApiKey api, Moment moment) {
  if (!is_set(api, moment)) return false;
  std::optional<shm::Fault> trap;
  const bool removed = controls_.change_faults(
      [&](shm::FaultTable& table) { trap = take_trap(table, self_, api, moment); });
  if (!removed || !trap) return false;

  const EventId event = journal_.record(trap_event(*trap));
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
