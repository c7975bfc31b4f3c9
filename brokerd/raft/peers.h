// One node's connections to the other voters. Each carries one request at a time.
// Kafka: RequestManager.
#pragma once

#include "brokerd/net/closing_order.h"
#include "brokerd/net/peer_client.h"
#include "brokerd/raft/options.h"
#include "brokerd/wire/quorum.h"

namespace brokerlab::raft {

[[nodiscard]] BrokerInfo voter_info(const Options& options, BrokerId voter);
[[nodiscard]] wire::QuorumListener listener_of(const Options& options, BrokerId voter);

class Peers {
 public:
  template <class Request>
  using Answer = typename Request::Response::Partition;

  // `on_ready` is called after each answer, and at the end of each pause.
  Peers(Platform platform, const Options& options, std::function<void()> on_ready);

  // Whether no request to that voter is on its way, and no pause is running.
  [[nodiscard]] bool is_ready(BrokerId voter) const;
  [[nodiscard]] bool are_all_ready() const;

  // `take` gets null if no answer came. It returns false to make the next request to that voter
  // wait.
  template <class Request>
  void send(BrokerId voter, Request request, std::function<bool(const Answer<Request>*)> take,
            std::int16_t version = Request::kApi.version_max) {
    request.cluster_id = options_.cluster_id;
    const auto done = [this, voter, take](std::optional<typename Request::Response> response) {
      if (response) warn_of_error(voter, response->error);
      if (!take(response ? wire::metadata_partition_of(*response) : nullptr)) pause(voter);
      on_ready_();
    };
    peers_.at(voter).client.call(voter_info(options_, voter), request, done, version);
  }

  // For a new role. The requests on their way are forgotten, and pauses become short again.
  void reset(Duration longest_pause);
  void note_progress() { trying_since_ = platform_.clock.now(); }

 private:
  struct Peer {
    Peer(Platform platform, const Options& options);
    PeerClient client;
    Timer pause;
    Error last_error = Error::kNone;
  };

  void pause(BrokerId voter);
  void warn_of_error(BrokerId voter, Error error);

  Platform platform_;
  const Options& options_;
  std::function<void()> on_ready_;
  ClosingMap<BrokerId, Peer> peers_;
  Instant trying_since_;
  Duration longest_pause_{};
};

}  // namespace brokerlab::raft
