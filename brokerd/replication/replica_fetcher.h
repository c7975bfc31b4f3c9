// The follower's side of replication. It copies all the partitions that one other broker leads,
// over one connection that it opens. Each fetch both asks for records and reports how far this
// replica has got.
//
// The leader answers with records, or with where the logs diverge, or with an error. After an error
// or a broken connection the follower tries the same broker again, for ever: it never looks for
// another leader by itself. Kafka: ReplicaFetcherThread.
//
// A partition in the fetcher changes in only these ways:
//
//   From           To             When
//   fetching       fetching       Records are appended, or the log is truncated where it diverges.
//   fetching       waiting        The leader answers with another error, or with a damaged batch.
//   waiting        fetching       Its back-off has passed.
//   fetching       out of range   The leader's log does not have the fetch offset.
//   out of range   fetching       The log is cut to the leader's end, or restarted at its start.
//   out of range   waiting        The leader does not give an offset that helps.
//   any            removed        The leader says that the epoch is over, or remove() is called.
#pragma once
#include <map>
#include <optional>

#include "brokerd/log/log_manager.h"
#include "brokerd/net/backoff.h"
#include "brokerd/replication/partition.h"
#include "brokerd/wire/list_offsets.h"

namespace brokerlab {

inline constexpr std::int16_t kKraftFetchVersion = 15;  // The first that has the broker epoch.

class ReplicaFetcher {
 public:
  ReplicaFetcher(BrokerInfo leader, BrokerContext& broker, LogManager& logs, Purgatory& purgatory);

  // A partition must be removed before its role changes or it is deleted.
  void add(Partition& partition, const BrokerInfo& leader, bool leader_changed);
  void remove(const TopicPartition& id);
  [[nodiscard]] bool empty() const { return replicas_.empty(); }
  [[nodiscard]] std::int64_t lag_max() const;

 private:
  using Fetched = wire::FetchResponse::Partition;
  struct Replica {
    Partition* partition = nullptr;  // It is a follower of `leader_`.
    Instant retry_at = kLongAgo;
    Backoff backoff;
    std::optional<std::int64_t> lag;  // How far it was behind the high watermark at its last fetch.
    bool out_of_range = false;
    wire::FetchRequest::Partition asked;  // What the leader was last asked for.
  };
  // See fetch_sessions.h. An error in any partition ends the session.
  struct Session {
    std::int32_t id = 0;  // It is 0 until the leader has granted the session.
    std::int32_t epoch = 0;
    Instant ends_at;
    std::vector<Replica*> moved;  // The replicas whose logs have changed since the last fetch.
  };

  void fetch_after(Duration delay);
  void fetch();
  void fetch_all();
  void fetch_in_session();
  [[nodiscard]] wire::FetchRequest::Partition ask_for(const Partition& partition) const;
  void send(wire::FetchRequest request);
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
  TopicPartition last_served_;      // The next request starts after it, so that each gets its turn.
  std::optional<Session> session_;  // It ends whenever a partition is added or removed.
  Backoff backoff_;
  Timer timer_;
};

}  // namespace brokerlab
