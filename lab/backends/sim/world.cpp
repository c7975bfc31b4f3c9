#include "lab/backends/sim/world.h"

#include <fmt/core.h>

#include "brokerd/events/broker.h"

namespace brokerlab::sim {

void World::change_faults(const std::function<void(shm::FaultTable&)>& change) {
  change(faults);
  network.review_faults();
  registry.review_sessions();
}

Host::Host(World& in, BrokerId self, Drive& drive, Duration registry_tick)
    : world(in),
      id(self),
      loop(world.scheduler, world.time_off, id != kClients),
      network(world.network, loop, id, std::bind_front(&Host::spring_trap, this)),
      disk(drive, loop, world, id),
      registry(world.registry, loop, io::as_session_owner(id), registry_tick),
      journal(world.journal, world, loop, id),
      tap(world.tap_notes, world.broker_taps[id], id, loop) {
  loop.on_crash = [this] {
    journal.record({.what = event::Crashed{},
                    .cause = world.crash_causes[id],
                    .text = fmt::format("Broker {} crashes between two steps.", id)});
    exit("");
  };
}

void Host::exit(const std::string& failure) {
  if (loop.has_ended()) return;
  loop.end();
  disk.undo_stalled_work();
  world.registry.review_sessions();
  on_exit(failure);
}

void Host::halt(const std::string& failure) {
  EventId cause = EventId::kNone;
  for (const shm::FaultKind& kind : shm::kFaultKinds) {
    const shm::Fault* const fault = world.faults.find(kind.kind, raw(id));
    if (kind.write_error != 0 && fault != nullptr && cause == EventId::kNone) cause = fault->cause;
  }
  journal.record({.what = event::BrokerHalted{}, .cause = cause, .text = failure});
  exit(failure);
}

void Host::pause() {
  loop.pause();
  world.registry.review_sessions();
}

void Host::resume() {
  loop.resume();
  world.registry.review_sessions();
}

bool Host::spring_trap(wire::ApiKey api, io::TrapMoment moment) {
  const auto trap = io::take_trap(world.faults, id, api, moment);
  if (!trap) return false;
  const EventId event = journal.record(io::trap_event(*trap, world.voters));
  using enum shm::Fault::Action;
  if (trap->action == kKill || trap->action == kPause) world.journal.silences.set(id, {event});
  if (trap->action == kKill) exit("");
  if (trap->action == kPause) pause();
  if (trap->action == kIsolate)
    world.change_faults([&](shm::FaultTable& table) { table.isolate(raw(id), event); });
  return trap->action == kHangup;
}

}  // namespace brokerlab::sim
