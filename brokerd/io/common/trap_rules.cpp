#include "brokerd/io/common/trap_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/events/broker.h"

namespace brokerlab::io {
namespace {

std::string_view what_happens(shm::Fault::Action action) {
  using Action = shm::Fault::Action;
  if (action == Action::kHangup) return "hangs up";
  if (action == Action::kKill) return "is killed";
  return action == Action::kPause ? "is paused" : "is isolated";
}

auto find_trap(const shm::FaultTable& table, BrokerId broker, wire::ApiKey api, TrapMoment moment) {
  return std::ranges::find_if(table.faults, [&](const shm::Fault& fault) {
    return fault.kind == shm::Fault::Kind::kTrap && fault.subject == raw(broker) &&
           fault.request_key == raw(api) &&
           (fault.after_handling != 0) == (moment == TrapMoment::kAtReply);
  });
}

}  // namespace

bool has_trap(const shm::FaultTable& table, BrokerId broker, wire::ApiKey api, TrapMoment moment) {
  return find_trap(table, broker, api, moment) != table.faults.end();
}

std::optional<shm::Fault> take_trap(shm::FaultTable& table, BrokerId broker, wire::ApiKey api,
                                    TrapMoment moment) {
  const auto found = find_trap(table, broker, api, moment);
  if (found == table.faults.end()) return std::nullopt;
  const shm::Fault trap = *found;
  table.faults.erase(found);
  return trap;
}

Event trap_event(const shm::Fault& trap, const shm::Voters& voters) {
  return {
      .what = event::TrapSprung{},
      .cause = trap.cause,
      .text = fmt::format("The trap springs: {} {} {} {} a {} request.",
                          voters.is_broker(trap.subject) ? "broker" : "controller", trap.subject,
                          what_happens(trap.action),
                          trap.after_handling != 0 ? "instead of answering" : "before it handles",
                          to_string(static_cast<wire::ApiKey>(trap.request_key)))};
}

}  // namespace brokerlab::io
