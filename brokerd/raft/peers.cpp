#include "brokerd/raft/peers.h"

#include <fmt/core.h>

#include <algorithm>

namespace brokerlab::raft {

BrokerInfo voter_info(const Options& options, BrokerId voter) {
  const Endpoint& at = options.voters.at(voter);
  return {.id = voter, .endpoint = at, .listeners = {{options.listener, at}}};
}

wire::QuorumListener listener_of(const Options& options, BrokerId voter) {
  const Endpoint& at = options.voters.at(voter);
  return {options.listener, at.host, static_cast<std::uint16_t>(at.port)};
}

// The client id names no cluster, because each request does. A node of another cluster then gets an
// error that says so, in place of a closed connection.
Peers::Peer::Peer(Platform platform, const Options& options)
    : client(platform, peer_client_id(options.id, ""), options.request_timeout),
      pause(platform.clock) {}

Peers::Peers(Platform platform, const Options& options, std::function<void()> on_ready)
    : platform_(platform), options_(options), on_ready_(std::move(on_ready)) {
  for (const auto& [voter, endpoint] : options.voters) {
    if (voter != options.id) peers_.try_emplace(voter, platform, options);
  }
}

bool Peers::is_ready(BrokerId voter) const {
  const auto found = peers_.find(voter);
  return found != peers_.end() && !found->second.client.busy() && !found->second.pause.running();
}

bool Peers::are_all_ready() const {
  return std::ranges::all_of(peers_, [this](const auto& peer) { return is_ready(peer.first); });
}

void Peers::reset(Duration longest_pause) {
  for (auto& [voter, peer] : peers_) {
    if (peer.client.busy()) peer.client.abandon();
    peer.pause.cancel();
  }
  longest_pause_ = longest_pause;
  note_progress();
}

// Kafka always waits for its back-off. Here a pause is an eighth of the time since the last
// progress, so a node that has just started is reached soon, and one that stays away costs little.
void Peers::pause(BrokerId voter) {
  const Duration wanted = std::min((platform_.clock.now() - trying_since_) / 8, longest_pause_);
  peers_.at(voter).pause.start(std::max<Duration>(wanted, Milliseconds{1}), on_ready_);
}

void Peers::warn_of_error(BrokerId voter, Error error) {
  if (std::exchange(peers_.at(voter).last_error, error) == error || error == Error::kNone) return;
  std::string advice;
  if (error == Error::kInconsistentClusterId) {
    advice = fmt::format(
        " This node's folder was formatted for cluster {}. Format all nodes with one cluster id.",
        options_.cluster_id);
  } else if (error == Error::kInvalidVoterKey) {
    advice = " Another node has that address. Check controller.quorum.voters.";
  }
  platform_.journal.warn(fmt::format("Controller {} at {} answers {}.{}", voter,
                                     to_string(options_.voters.at(voter)), to_string(error),
                                     advice));
}

}  // namespace brokerlab::raft
