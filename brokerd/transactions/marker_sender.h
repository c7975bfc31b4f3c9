// The second phase of a transaction: it has the leader of each partition append a marker. It tries
// for as long as it takes, so one partition without a leader keeps the producer from beginning its
// next transaction. Kafka: TransactionMarkerChannelManager.
//
// Each leader has one request on its way at a time, which holds the markers of all transactions.
#pragma once
#include "brokerd/context/broker_context.h"
#include "brokerd/net/backoff.h"
#include "brokerd/net/closing_order.h"
#include "brokerd/transactions/transaction.h"
#include "brokerd/wire/write_txn_markers.h"

namespace brokerlab {

class MarkerSender {
 public:
  explicit MarkerSender(BrokerContext& broker)
      : broker_(broker), next_round_(broker.platform.clock) {}

  // `done` comes later, when all markers are replicated. It never comes if a leader says that this
  // coordinator has been replaced.
  void send(const std::string& transactional_id, const Transaction& prepared,
            LeaderEpoch coordinator_epoch, std::function<void()> done);
  void cancel(const std::string& transactional_id) { jobs_.erase(transactional_id); }
  // The partitions that still lack their marker. Null if none are being sent for this id.
  [[nodiscard]] const std::set<TopicPartition>* unmarked(const std::string& transactional_id) const;

 private:
  using Request = wire::WriteTxnMarkersRequest;
  struct Job {
    std::uint64_t serial = 0;  // It tells the transactions of one id apart.
    Request::Marker marker;    // Without its topics.
    std::set<TopicPartition> unmarked;
    std::set<TopicPartition> on_their_way;
    std::function<void()> done;
  };
  struct Channel {
    explicit Channel(BrokerContext& broker) : client(broker.make_client("request.timeout.ms")) {}
    PeerClient client;
  };
  // What one marker of a request is about.
  struct Sent {
    std::string transactional_id;
    std::uint64_t serial = 0;
    std::set<TopicPartition> partitions;
  };

  void send_round();
  [[nodiscard]] std::map<BrokerId, std::set<TopicPartition>> take_sendable(Job& job);
  void call_leader(BrokerId leader, const std::vector<Sent>& sent);
  void on_answer(const std::vector<Sent>& sent, const std::optional<Request::Response>& response);
  void finish_jobs();
  void try_again_soon();

  BrokerContext& broker_;
  std::map<std::string, Job> jobs_;  // By transactional id.
  std::uint64_t jobs_begun_ = 0;
  ClosingMap<BrokerId, Channel> channels_;
  Backoff backoff_;
  Timer next_round_;
};

}  // namespace brokerlab
