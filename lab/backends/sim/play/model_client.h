// What the model clients share. They take the place of librdkafka: they speak the wire protocol,
// find a leader by asking any broker, and ask again after every error or long silence.
#pragma once
#include <set>

#include "brokerd/net/backoff.h"
#include "brokerd/net/peer_client.h"
#include "lab/backends/sim/checks/invariant_checker.h"
#include "lab/cluster/ledger.h"
#include "lab/cluster/workload.h"

namespace brokerlab::sim {

// One run of `produce`, `load` or `consume`.
struct ClientRun {
  ClientRun(Cluster& in, InvariantChecker& by, lab::LedgerWriter& to, lab::ClientOptions with);

  [[nodiscard]] Host& host() const { return cluster.clients(); }
  [[nodiscard]] Instant now() const { return host().loop.now(); }
  [[nodiscard]] Instant lab_now() const { return cluster.world().scheduler.lab_now(); }
  [[nodiscard]] BrokerId any_broker() const { return cluster.world().dice.one_of(known); }

  Cluster& cluster;
  InvariantChecker& checker;
  lab::LedgerWriter& ledger;
  lab::ClientOptions options;
  BrokerList known;  // The bootstrap brokers, and later those that a broker has named.
  std::set<lab::ClientError> troubles;
};

class PartitionClient {
 public:
  virtual ~PartitionClient() = default;

 protected:
  PartitionClient(ClientRun& run, std::int32_t index, Duration timeout);

  // Sends one request, or none if there is nothing to do. An answer leads to go_on() or
  // start_over().
  virtual void send(const BrokerInfo& leader) = 0;
  virtual void on_abandoned() {}
  void go_on();
  void start_over(Error error);
  void abandon();
  void wake();  // Call it when there is something to do again.

  template <class Request>
  void call(const BrokerInfo& leader, const Request& request, PeerClient::Done<Request> done) {
    asked_ = {leader.id, run_.now()};
    client_.call(leader, request, std::move(done));
    timer_.start(run_.options.units.session / 2, [this] { ask_who_leads(); });
  }

  // The answer for the one partition that was asked about.
  template <class Response>
  [[nodiscard]] static typename Response::Partition answer_in(
      const std::optional<Response>& response) {
    if (!response || response->topics.empty()) return {.error = Error::kNetworkException};
    return response->topics[0].partitions.at(0);
  }

  ClientRun& run_;
  TopicPartition partition_;
  AnswerOrigin asked_;

 private:
  void ask_who_leads();
  void on_leader(BrokerId leader);

  BrokerId leader_ = kNoBroker;
  PeerClient client_;
  PeerClient metadata_client_;
  Timer timer_;
  Backoff backoff_;
};

}  // namespace brokerlab::sim
