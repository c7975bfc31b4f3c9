#include "lab/backends/sim/play/simulated_znode_clients.h"

#include "lab/cluster/context.h"

namespace brokerlab::sim {

SimulatedZnodeClients::ClientProcess::ClientProcess(World& world,
                                                    const lab::ZnodeClientPlan& its_plan,
                                                    Duration tick)
    : plan(its_plan),
      loop(world.scheduler, world.time_off),
      registry(world.registry, loop, plan.owner(), tick),
      logic(plan, registry,
            {.record =
                 [this, &world](Event event) {
                   return world.journal.record(plan.owner().name, std::move(event));
                 },
             .show = [this](const lab::ZnodeClientView& latest) { view = latest; },
             .exit =
                 [this, &world] {
                   loop.end();
                   world.registry.review_sessions();
                 }}) {}

void SimulatedZnodeClients::start(lab::Context& context, const lab::ZnodeClientPlan& plan,
                                  EventId cause) {
  const Duration tick = io::registry_tick(context.settings().broker_settings());
  slots_[plan.slot] = std::make_unique<ClientProcess>(world_, plan, tick);
  slots_[plan.slot]->logic.start(cause);
}

void SimulatedZnodeClients::signal(const lab::ZnodeClientStatus& client, Signal signal,
                                   EventId cause) {
  ClientProcess& process = *slots_.at(client.plan.slot);
  switch (signal) {
    case Signal::kStop:
      process.logic.stop(cause);
      break;
    case Signal::kKill:
      process.loop.end();
      break;
    case Signal::kPause:
      process.loop.pause();
      break;
    case Signal::kResume:
      process.loop.resume();
      break;
  }
  world_.registry.review_sessions();
}

std::vector<lab::ZnodeClientStatus> SimulatedZnodeClients::statuses() const {
  std::vector<lab::ZnodeClientStatus> all;
  for (const auto& [slot, process] : slots_) {
    lab::ZnodeClientStatus& client =
        all.emplace_back(lab::ZnodeClientStatus{.plan = process->plan, .view = process->view});
    if (process->loop.has_ended()) continue;
    client.state =
        process->loop.is_paused() ? lab::ProcessState::kPaused : lab::ProcessState::kRunning;
  }
  return all;
}

}  // namespace brokerlab::sim
