// A follower at work: it pulls, over one connection that it opens, all the partitions that one
// other broker leads. Each fetch both asks for records and reports how far this replica has got.
//
// The leader answers with records, or with where the logs diverge, or with an error. After an error
// or a broken connection the follower tries the same broker again, for ever: it never looks for
// another leader by itself. Kafka: ReplicaFetcherThread.
#pragma once
#include <map>
#include <optional>

#include "brokerd/log/log_manager.h"
#include "brokerd/net/backoff.h"
#include "brokerd/replication/partition.h"
#include "brokerd/wire/list_offsets.h"

namespace brokerlab {

class ReplicaFetcher {
 public:
  ReplicaFetcher(BrokerInfo leader, BrokerContext& broker, LogManager& logs, Purgatory& purgatory);

  // A partition must be removed before its role changes or it is deleted.
  void add(Partition& partition, const Endpoint& leader_endpoint, bool leader_changed);
  void remove(const TopicPartition& id);
  [[nodiscard]] bool empty() const { return replicas_.empty(); }
  [[nodiscard]] std::int64_t lag_max() const;

 private:
  using Fetched = wire::FetchResponse::Partition;
  struct Replica {
    Partition* partition = nullptr;
    Instant retry_at = kLongAgo;
    Backoff backoff;
    std::optional<std::int64_t> lag;  // Behind the high watermark, at the last good fetch.
    bool out_of_range = false;
    wire::FetchRequest::Partition asked;  // As the leader last heard it.
  };
  // See fetch_sessions.h. Any trouble with any partition ends it.
  struct Session {
    std::int32_t id = 0;  // Until the leader has granted it.
    std::int32_t epoch = 0;
    Instant ends_at;
    std::vector<Replica*> moved;  // Since the last fetch.
  };

  void fetch_after(Duration delay);
  void fetch();
  void fetch_all();
  void fetch_in_session();
  [[nodiscard]] wire::FetchRequest::Partition ask_for(const Partition& partition) const;
  void on_response(const std::optional<wire::FetchResponse>& response);
  void on_fetched(Replica& replica, const Fetched& fetched);
  void append(Replica& replica, const Fetched& fetched);
  void truncate(Partition& partition, Offset offset, const std::string& reason);
  void retry_later(Replica& replica);

  void ask_leader_offset(const TopicPartition& id, std::int64_t which);
  void on_leader_offset(Replica& replica, std::int64_t which, Offset offset);

  BrokerInfo leader_;
  BrokerContext& broker_;
  LogManager& logs_;
  Purgatory& purgatory_;
  const bool truncates_to_high_watermark_;
  const std::size_t session_partitions_min_;
  const Duration backoff_max_;
  const std::int32_t partition_bytes_max_;
  const wire::FetchRequest blank_request_;
  PeerClient client_;
  std::map<TopicPartition, Replica> replicas_;
  TopicPartition last_served_;  // The next request starts after it, so that none is starved.
  std::optional<Session> session_;
  Backoff backoff_;
  Timer timer_;
};

}  // namespace brokerlab
