#include "brokerd/net/peer_client.h"

#include <cassert>
#include <utility>

namespace brokerlab {

std::string peer_client_id(BrokerId self, const std::string& cluster_id) {
  return actor_name(self) + '@' + cluster_id;
}

bool is_from_other_cluster(std::string_view client_id, const std::string& cluster_id) {
  const std::size_t at = client_id.find('@');
  if (at == std::string_view::npos || !broker_of_actor(client_id.substr(0, at))) return false;
  const std::string_view named = client_id.substr(at + 1);
  return named != cluster_id && parse_uuid(named);
}

PeerClient::PeerClient(Platform platform, std::string client_id, Duration timeout,
                       std::string listener)
    : network_(platform.network),
      client_id_(std::move(client_id)),
      timeout_(timeout),
      listener_(std::move(listener)),
      timer_(platform.clock) {}

void PeerClient::abandon() {
  timer_.cancel();
  connection_.reset();
  done_ = nullptr;
}

void PeerClient::exchange(const BrokerInfo& peer, wire::Frame request, Connection::Receiver done) {
  assert(!busy());
  done_ = std::move(done);
  const Endpoint* const at =
      listener_.empty() ? &peer.endpoint : find_listener(peer.listeners, listener_);
  // A peer that lacks the listener cannot be reached, which is like a refused connection.
  start_timeout(at != nullptr ? timeout_ : Duration::zero());
  if (at == nullptr) return;
  if (!connection_ || connection_->peer() != *at) connection_ = network_.connect(peer.id, *at);
  connection_->send(std::move(request));
  await_reply();
}

void PeerClient::await_reply() {
  connection_->receive([this](std::optional<Bytes> frame) {
    if (frame && wire::correlation_id_of(*frame) == kUnreadReply) return await_reply();
    finish(std::move(frame));
  });
}

// A broker notifies only while it is stalled. It cannot read the reply then, so that time is not
// held against the peer.
void PeerClient::start_timeout(Duration timeout) {
  has_notified_ = false;
  timer_.start(timeout, [this] { has_notified_ ? start_timeout(timeout_) : finish(std::nullopt); });
}

void PeerClient::finish(std::optional<Bytes> frame) {
  timer_.cancel();
  if (frame && wire::correlation_id_of(*frame) != correlation_id_) frame.reset();
  if (!frame) connection_.reset();
  std::exchange(done_, nullptr)(std::move(frame));
}

}  // namespace brokerlab
