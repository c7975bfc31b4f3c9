#include "brokerd/zookeeper/reachability_probe.h"

#include <fmt/core.h>

#include "brokerd/events/broker.h"
#include "brokerd/wire/api_versions.h"
#include "brokerd/zookeeper/znodes.h"

namespace brokerlab::zookeeper {

void PeerHealth::note(bool answered) {
  constexpr int kFailuresToReport = 4;
  contrary_probes_ = answered == reported_ ? contrary_probes_ + 1 : 0;
  if (contrary_probes_ < (reported_ ? kProbesPerLagLimit : kFailuresToReport)) return;
  reported_ = !reported_;
  contrary_probes_ = 0;
}

ReachabilityProbe::ReachabilityProbe(BrokerContext& broker)
    : broker_(broker), timer_(broker.platform.clock) {
  timer_.repeat(
      broker.settings.milliseconds("replica.lag.time.max.ms") / PeerHealth::kProbesPerLagLimit,
      [this] { probe_all(); });
}

// Probes are counted, not timed, so an observer that was paused does not blame its peers for that.
void ReachabilityProbe::probe_all() {
  std::erase_if(peers_, [&](const auto& peer) { return !broker_.metadata.is_alive(peer.first); });
  BrokerList unreachable;
  for (const auto& [id, info] : broker_.metadata.brokers()) {
    if (id == broker_.id) continue;
    Peer& peer = peers_.try_emplace(id, broker_).first->second;
    peer.health.note(std::exchange(peer.answered, false));
    if (peer.health.is_reported()) unreachable.push_back(id);
    if (peer.client.busy()) continue;  // A late answer still counts.
    peer.client.call(info, wire::ApiVersionsRequest{"brokerd", "1"},
                     [&peer](const auto& response) { peer.answered = response.has_value(); });
  }
  if (unreachable != reported_) report(unreachable);
}

void ReachabilityProbe::report(const BrokerList& unreachable) {
  reported_ = unreachable;
  const EventId event = broker_.platform.journal.record(
      {.what = event::ReachabilityReported{unreachable},
       .text = unreachable.empty()
                   ? fmt::format("Broker {} can reach all its peers again.", broker_.id)
                   : fmt::format("Broker {} reports that it cannot reach the port of {} "
                                 "(lab.reachability.check, not Kafka).",
                                 broker_.id, to_string(unreachable))});
  const std::string path = fmt::format("{}/{}", znode::kReachability, broker_.id);
  const std::string payload = znode::encode_reachability(unreachable);
  broker_.platform.registry.write(
      {std::exchange(has_node_, true) ? set_node(path, payload, shm::kAnyVersion)
                                      : create_ephemeral(path, payload)},
      event, [](const shm::Outcome& /*it fails only with the session*/) {});
}

}  // namespace brokerlab::zookeeper
