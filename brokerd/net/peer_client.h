// A connection that this broker opens to another, or to itself, for one request at a time.
//
// It is made when first needed. A refusal, a hang-up, a garbled reply and silence past the timeout
// all end the same way: the connection is dropped and the caller gets nothing. None of them says
// that the peer is dead. Only the registry says that.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "brokerd/metadata/broker_info.h"
#include "brokerd/seam/platform.h"
#include "brokerd/wire/headers.h"

namespace brokerlab {

// A broker's client id names its cluster. Labs come and go on the same ports, and a request that
// reaches another lab's broker must not be obeyed.
[[nodiscard]] std::string peer_client_id(BrokerId self, const std::string& cluster_id);
[[nodiscard]] bool is_from_other_cluster(std::string_view client_id, const std::string& cluster_id);

class PeerClient {
 public:
  template <class Request>
  using Done = std::function<void(std::optional<typename Request::Response>)>;

  // It connects to the peer's listener of that name, or without a name to its first.
  PeerClient(Platform platform, std::string client_id, Duration timeout, std::string listener = "");

  template <class Request>
  void call(const BrokerInfo& peer, const Request& request, Done<Request> done,
            std::int16_t version = Request::kApi.version_max) {
    exchange(peer, wire::encode_request(request, version, ++correlation_id_, client_id_),
             [done = std::move(done), version](std::optional<Bytes> frame) {
               done(frame ? wire::decode_response<Request>(*frame, version) : std::nullopt);
             });
  }

  // Sends a request whose reply nobody reads, if there is a connection. It may be called at any
  // moment, even in the middle of a task or while a call is on its way.
  template <class Request>
  void notify(const Request& request) {
    if (!connection_) return;
    has_notified_ = true;
    connection_->send(
        wire::encode_request(request, Request::kApi.version_max, kUnreadReply, client_id_));
  }

  [[nodiscard]] bool busy() const { return timer_.running(); }
  // Forgets the request on its way, whose callback then never comes.
  void abandon();

 private:
  static constexpr std::int32_t kUnreadReply = 0;  // The correlation ids of calls begin at 1.

  void exchange(const BrokerInfo& peer, wire::Frame request, Connection::Receiver done);
  void await_reply();
  void start_timeout(Duration timeout);
  void finish(std::optional<Bytes> frame);

  Network& network_;
  std::string client_id_;
  Duration timeout_;
  std::string listener_;
  std::int32_t correlation_id_ = 0;
  std::unique_ptr<Connection> connection_;
  Connection::Receiver done_;
  bool has_notified_ = false;  // Since the timeout began.
  Timer timer_;
};

}  // namespace brokerlab
