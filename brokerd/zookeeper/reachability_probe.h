// Not Kafka: with lab.reachability.check, each broker sends probes to its peers' ports, and reports
// those that do not answer in an ephemeral znode. controller/reachability.h acts on the reports.
//
// All times are shares of the lag limit. A peer is reported after four probes in a row have failed,
// which is within half the limit and so before any ISR shrinks. It is cleared only after answering
// for a whole limit, so that a link that comes and goes does not move leaders back and forth.
#pragma once

#include "brokerd/context/broker_context.h"
#include "brokerd/net/closing_order.h"

namespace brokerlab::zookeeper {

// One observer's opinion of one peer.
class PeerHealth {
 public:
  static constexpr int kProbesPerLagLimit = 10;
  void note(bool answered);
  [[nodiscard]] bool is_reported() const { return reported_; }

 private:
  bool reported_ = false;
  int contrary_probes_ = 0;  // How many probes in a row have disagreed with `reported_`.
};

// An object lives for one session, because its znode is deleted when the session ends.
class ReachabilityProbe {
 public:
  explicit ReachabilityProbe(BrokerContext& broker);

 private:
  struct Peer {
    explicit Peer(BrokerContext& broker) : client(broker.make_client("replica.lag.time.max.ms")) {}
    PeerClient client;
    bool answered = true;  // Whether it answered the latest probe.
    PeerHealth health;
  };

  void probe_all();
  void report(const BrokerList& unreachable);

  BrokerContext& broker_;
  ClosingMap<BrokerId, Peer> peers_;
  BrokerList reported_;
  bool has_node_ = false;
  Timer timer_;
};

}  // namespace brokerlab::zookeeper
