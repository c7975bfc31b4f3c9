#include "brokerd/net/peer_client.h"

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
}

void PeerClient::exchange(const BrokerInfo& peer, wire::Frame request, Connection::Receiver done) {
  assert(!busy());
  const auto finish = [this, done = std::move(done)](std::optional<Bytes> frame) {
    timer_.cancel();
    if (frame && wire::correlation_id_of(*frame) != correlation_id_) frame.reset();
    if (!frame) connection_.reset();
    done(std::move(frame));
  };
  const Endpoint* const at =
      listener_.empty() ? &peer.endpoint : find_listener(peer.listeners, listener_);
  // A peer that lacks the listener cannot be reached, which is like a refused connection.
  timer_.start(at != nullptr ? timeout_ : Duration::zero(), [finish] { finish(std::nullopt); });
  if (at == nullptr) return;
  if (!connection_ || connection_->peer() != *at) connection_ = network_.connect(peer.id, *at);
  connection_->send(std::move(request));
  connection_->receive(finish);
}

}  // namespace brokerlab
