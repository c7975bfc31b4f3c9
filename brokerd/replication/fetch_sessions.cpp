#include "brokerd/replication/fetch_sessions.h"

#include <cassert>
#include <utility>

namespace brokerlab {

FetchSessions::FetchSessions(Purgatory& purgatory) {
  purgatory.on_change = [this, &purgatory](const TopicPartition& id) {
    for (auto& [follower, session] : sessions_) {
      const auto partition = session.partitions.find(id);
      if (partition == session.partitions.end()) continue;
      add_news(session, partition);
      purgatory.wake(key_of(follower));
    }
  };
}

void FetchSessions::open(wire::FetchRequest& full) {
  full.session_id = last_id_ = last_id_ % INT32_MAX + 1;
  Session& session = sessions_[full.replica_id] = {.id = full.session_id};
  for (const auto& topic : full.topics) {
    for (const auto& asked : topic.partitions) {
      add_news(session,
               session.partitions.try_emplace({topic.name, asked.index}, asked, topic.id).first);
    }
  }
}

// Our followers never add or drop a partition in a session. For one that does, the session ends.
Error FetchSessions::update(const wire::FetchRequest& incremental) {
  Session* const session = find(incremental);
  if (session == nullptr || !incremental.forgotten_topics.empty()) {
    return Error::kFetchSessionIdNotFound;
  }
  if (incremental.session_epoch - 1 != session->epoch) return Error::kInvalidFetchSessionEpoch;
  ++session->epoch;
  for (const auto& topic : incremental.topics) {
    for (const auto& asked : topic.partitions) {
      const auto partition = session->partitions.find({topic.name, asked.index});
      if (partition == session->partitions.end()) return Error::kFetchSessionIdNotFound;
      partition->second.asked = asked;
      add_news(*session, partition);
    }
  }
  return Error::kNone;
}

void FetchSessions::recall(wire::FetchRequest& request) {
  const Session* const session = find(request);
  if (session == nullptr) return;
  request.topics.clear();
  for (const auto partition : session->news) {
    const auto& [id, wanted] = *partition;
    auto& topic = wire::topic_entry(request.topics, id.topic);
    topic.id = wanted.topic_id;
    topic.partitions.push_back(wanted.asked);
  }
}

void FetchSessions::note_answer(const wire::FetchRequest& request,
                                const std::vector<TopicPartition>& unserved) {
  Session* const session = find(request);
  if (session == nullptr) return;
  for (const auto partition : std::exchange(session->news, {})) {
    assert(partition->second.has_news);
    partition->second.has_news = false;
  }
  for (const TopicPartition& id : unserved) add_news(*session, session->partitions.find(id));
}

FetchSessions::Session* FetchSessions::find(const wire::FetchRequest& request) {
  const auto found = sessions_.find(request.replica_id);
  const bool is_known = found != sessions_.end() && found->second.id == request.session_id &&
                        request.session_epoch >= 0;
  return is_known ? &found->second : nullptr;
}

void FetchSessions::add_news(Session& session, Partitions::iterator partition) {
  if (!std::exchange(partition->second.has_news, true)) session.news.push_back(partition);
}

}  // namespace brokerlab
