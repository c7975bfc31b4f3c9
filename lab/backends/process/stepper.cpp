#include "lab/backends/process/stepper.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "lab/backends/process/process.h"
#include "lab/backends/process/take_snapshot.h"
#include "lab/cluster/clients.h"
#include "lab/cluster/lab_clock.h"
#include "lab/cluster/load_report.h"
#include "lab/cluster/quorum.h"
#include "lab/cluster/registry_snapshot.h"

namespace brokerlab::lab {
namespace {

using std::chrono::microseconds;

constexpr int kHopsPerSession = 12;  // No broker sends heartbeats more often.
// While the quorum has no leader, every node retries all the time. One hop then serves many
// retries.
constexpr int kHopsWithoutLeaderMax = 150;  // In one session.
// An outside client can keep brokers busy for ever, so after this many rounds the step goes on
// anyway.
constexpr int kPulseRoundsMax = 12;
constexpr std::chrono::seconds kAnswerWaitMax{30};
constexpr microseconds kAnswerPoll{200};
// A load looks at the clock every 20 ms, and must have its turn between two hops.
constexpr Milliseconds kHopUnderLoadMax{100};
constexpr Milliseconds kLoadTurn{25};

bool has_heard(const shm::Pulse& pulse, std::uint32_t rings) {
  return static_cast<std::int32_t>(pulse.rings_heard - rings) >= 0;  // The count wraps.
}

bool same_work(const Pulses& before, const Pulses& after) {
  return std::ranges::equal(before, after, [](const auto& one, const auto& other) {
    return one.first == other.first && one.second.work_done == other.second.work_done;
  });
}

// In KRaft mode, heartbeats and the ends of sessions are timers like any other.
bool has_registry_sessions(const Snapshot& cluster) {
  return !cluster.is_kraft() && !cluster.faults.outage;
}

// The registry's heartbeats have their own thread, and a pulse says nothing about that thread.
bool heartbeats_keep_up(const Snapshot& cluster) {
  return !has_registry_sessions(cluster) ||
         std::ranges::all_of(cluster.brokers, [&](const auto& broker) {
           return !broker.session || !cluster.beats(broker) ||
                  broker.session->left >= broker.session->timeout / 2;
         });
}

bool znode_clients_keep_up(const Snapshot& cluster) {
  return !has_registry_sessions(cluster) ||
         std::ranges::none_of(cluster.znode_clients,
                              [&](const auto& client) { return is_about_to_act(cluster, client); });
}

}  // namespace

Instant next_stop(const Snapshot& cluster, const Pulses& pulses, Instant end) {
  Instant stop = end;
  for (const auto& [id, pulse] : pulses) stop = std::min(stop, pulse.next_deadline);
  for (const BrokerStatus& broker : cluster.brokers) {
    if (!broker.session || !has_registry_sessions(cluster)) continue;
    const auto& session = *broker.session;
    const Duration span = cluster.beats(broker) ? session.timeout / kHopsPerSession : session.left;
    stop = std::min(stop, cluster.now + span);
  }
  for (const auto& [session, is_renewed, first_nodes, node_count] : cluster.client_sessions) {
    if (has_registry_sessions(cluster))
      stop = std::min(stop, cluster.now + (is_renewed ? session.timeout / 2 : session.left));
  }
  return std::min(end, std::max(stop, cluster.now + microseconds(1)));
}

Stepper::Stepper(Context& context, Lab& lab)
    : context_(context), lab_(lab), heartbeat_(lab.folder().shm()), cluster_(take_snapshot(lab)) {
  await_quiet();
}

// A program sends its heartbeats in real time, and a step is much faster than that.
void Stepper::renew_client_sessions() {
  for (const ClientSessionStatus& client : cluster_.client_sessions) {
    if (client.is_renewed) (void)heartbeat_.beat(client.session.id, client.session.timeout);
  }
}

void Stepper::hop_towards(Instant end) {
  if (!lab_.controls().frozen()) throw Refused(kThawedDuringStep);
  renew_client_sessions();
  const bool loaded = !context_.clients().running_loads().empty();
  if (loaded) end = std::min(end, cluster_.now + kHopUnderLoadMax);
  Instant stop = next_stop(cluster_, pulses_, end);
  if (cluster_.is_kraft() && !has_working_controller(cluster_))
    stop = std::clamp(cluster_.now + context_.units().session / kHopsWithoutLeaderMax, stop, end);
  lab_.controls().advance_to(stop);
  if (loaded)
    std::this_thread::sleep_for(Duration(kLoadTurn) * ((stop - cluster_.now) / microseconds(1)) /
                                (kHopUnderLoadMax / microseconds(1)));
  await_quiet();
}

// Wakes the brokers, and returns once every running broker has gone back to sleep with no timer
// due.
Pulses Stepper::collect_pulses() {
  const Instant now = lab_.controls().now();
  lab_.controls().ring();
  const std::uint32_t rings = lab_.controls().rings();
  Pulses pulses;
  for (const BrokerStatus* node : cluster_.nodes()) {
    const BrokerStatus& broker = *node;
    if (!broker.view || !broker.process) continue;
    const Wait wait{cluster_.name(broker.id) + " to catch up with the clock", kAnswerWaitMax, false,
                    kAnswerPoll};
    const bool answered = context_.wait_until(wait, [&] {
      const auto pulse = shm::read_pulse(lab_.folder().shm(), raw(broker.id));
      if (!pulse || !has_heard(*pulse, rings) || pulse->next_deadline <= now) {
        return state_of(*broker.process) != ProcessState::kRunning;
      }
      pulses[broker.id] = *pulse;
      return true;
    });
    if (!answered) {
      throw Refused(fmt::format(
          "{} runs but does not answer, so the clock stays where it is. See: ctl logs {}",
          capitalized(cluster_.name(broker.id)), broker.id));
    }
  }
  return pulses;
}

// A message that was on its way in one round of pulses has been handled by the next. So if two
// rounds show the same work, nothing is left to happen at this instant.
void Stepper::await_quiet() {
  for (int call = 0; call < kPulseRoundsMax; ++call) {
    const Pulses before = std::exchange(pulses_, collect_pulses());
    if (call > 0 && same_work(before, pulses_)) break;
  }
  const bool beating = context_.wait_until({"the heartbeats", kAnswerWaitMax}, [&] {
    cluster_ = take_snapshot(lab_);
    return heartbeats_keep_up(cluster_) && znode_clients_keep_up(cluster_);
  });
  if (!beating)
    throw Refused("A running broker sends no heartbeat, so the clock stays where it is.");
}

}  // namespace brokerlab::lab
