// What a leader remembers of each follower's last full fetch. Until the next, the follower names
// only the partitions in which it has moved, and the leader looks only at those with news. A write
// then costs the same however many partitions are idle. Kafka: FetchSession (KIP-227).
//
// A session may end at any time. The follower is told so, and sends a full fetch.
#pragma once
#include <map>
#include <vector>

#include "brokerd/replication/purgatory.h"
#include "brokerd/wire/fetch.h"

namespace brokerlab {

class FetchSessions {
 public:
  explicit FetchSessions(Purgatory& purgatory);

  // Replaces this follower's last session with a new one, and puts its id into the request.
  void open(wire::FetchRequest& full);
  [[nodiscard]] Error update(const wire::FetchRequest& incremental);

  // Makes the request name the partitions that have news, those that have waited longest first.
  void recall(wire::FetchRequest& request);
  // `unserved` have records that the answer had no room for.
  void note_answer(const wire::FetchRequest& request, const std::vector<TopicPartition>& unserved);

  // A key in the purgatory that is woken whenever one of the session's partitions changes.
  [[nodiscard]] static TopicPartition key_of(BrokerId follower) { return {"", raw(follower)}; }

 private:
  struct Wanted {
    wire::FetchRequest::Partition asked;
    Uuid topic_id;  // Only with KRaft.
    bool has_news = false;
  };
  using Partitions = std::map<TopicPartition, Wanted>;
  struct Session {
    std::int32_t id = 0;
    std::int32_t epoch = 0;  // Counts its requests, so that a lost one is noticed.
    Partitions partitions;
    std::vector<Partitions::iterator> news;  // Each partition with `has_news` is here once.
  };

  [[nodiscard]] Session* find(const wire::FetchRequest& request);
  static void add_news(Session& session, Partitions::iterator partition);

  std::map<BrokerId, Session> sessions_;
  std::int32_t last_id_ = 0;
};

}  // namespace brokerlab
