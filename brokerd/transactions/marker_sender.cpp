#include "brokerd/transactions/marker_sender.h"

#include "brokerd/metadata/topic_name.h"

namespace brokerlab {
namespace {

constexpr Milliseconds kMarkerBackoffMax{100};

}  // namespace

void MarkerSender::send(const std::string& transactional_id, const Transaction& prepared,
                        LeaderEpoch coordinator_epoch, std::function<void()> done) {
  const bool is_newer = prepared.protocol == TransactionProtocol::kNewer;
  jobs_[transactional_id] = {
      .serial = ++jobs_begun_,
      .marker = {.producer_id = prepared.producer.id,
                 .producer_epoch = prepared.producer.epoch,
                 .commit = prepared.state == TransactionState::kPrepareCommit,
                 .coordinator_epoch = raw(coordinator_epoch),
                 .transaction_version = is_newer ? wire::kNewerTransactionVersion : std::int8_t{0}},
      .unmarked = prepared.partitions,
      .done = std::move(done)};
  next_round_.start(Duration::zero(), [this] { send_round(); });
}

const std::set<TopicPartition>* MarkerSender::unmarked(const std::string& transactional_id) const {
  const auto job = jobs_.find(transactional_id);
  return job == jobs_.end() ? nullptr : &job->second.unmarked;
}

void MarkerSender::send_round() {
  std::map<BrokerId, std::vector<Sent>> requests;
  for (auto& [id, job] : jobs_) {
    for (auto& [leader, partitions] : take_sendable(job))
      requests[leader].push_back({id, job.serial, std::move(partitions)});
  }
  for (const auto& [leader, sent] : requests) call_leader(leader, sent);
  finish_jobs();
}

// The leaders are looked up for each try, so a marker follows its partition to a new leader.
std::map<BrokerId, std::set<TopicPartition>> MarkerSender::take_sendable(Job& job) {
  const MetadataCache& cache = broker_.metadata;
  // A deleted topic needs no marker. But the cache of a broker that has just started lacks them
  // all.
  if (cache.topics().contains(kTransactionTopic))
    std::erase_if(job.unmarked, [&](const auto& id) { return cache.find(id) == nullptr; });
  std::map<BrokerId, std::set<TopicPartition>> sendable;
  for (const TopicPartition& id : job.unmarked) {
    const MetadataCache::Partition* const state = cache.find(id);
    if (state == nullptr || !cache.is_alive(state->leader)) {
      try_again_soon();
      continue;
    }
    const auto channel = channels_.find(state->leader);
    const bool is_free = channel == channels_.end() || !channel->second.client.busy();
    if (is_free && job.on_their_way.insert(id).second) sendable[state->leader].insert(id);
  }
  return sendable;
}

void MarkerSender::call_leader(BrokerId leader, const std::vector<Sent>& sent) {
  Request request;
  for (const Sent& each : sent) {
    request.markers.push_back(jobs_.at(each.transactional_id).marker);
    request.markers.back().topics = wire::by_topic(each.partitions);
  }
  PeerClient& client = channels_.try_emplace(leader, broker_).first->second.client;
  client.call(
      *broker_.metadata.find(leader), request,
      [this, sent](const auto& response) { on_answer(sent, response); },
      broker_.is_kraft() ? wire::kKraftWriteTxnMarkersVersion : Request::kApi.version_max);
}

// After a lost answer the marker is sent again, so a log may have it twice.
void MarkerSender::on_answer(const std::vector<Sent>& sent,
                             const std::optional<Request::Response>& response) {
  bool has_failed = !response || response->markers.size() != sent.size();
  const bool is_answered = !has_failed;
  for (std::size_t i = 0; i < sent.size(); ++i) {
    const auto job = jobs_.find(sent[i].transactional_id);
    if (job == jobs_.end() || job->second.serial != sent[i].serial) continue;
    for (const TopicPartition& id : sent[i].partitions) job->second.on_their_way.erase(id);
    if (!is_answered) continue;
    bool is_replaced = false;
    for (const auto& topic : response->markers[i].topics) {
      for (const auto& [index, error] : topic.partitions) {
        if (error == Error::kNone) job->second.unmarked.erase({topic.name, index});
        has_failed = has_failed || error != Error::kNone;
        is_replaced = is_replaced || error == Error::kTransactionCoordinatorFenced ||
                      error == Error::kInvalidProducerEpoch;
      }
    }
    if (is_replaced) jobs_.erase(job);
  }
  if (has_failed) {
    finish_jobs();
    return try_again_soon();
  }
  backoff_.reset();
  next_round_.start(Duration::zero(), [this] { send_round(); });
}

void MarkerSender::finish_jobs() {
  std::vector<std::function<void()>> finished;
  for (auto& [id, job] : jobs_) {
    if (job.unmarked.empty()) finished.push_back(std::move(job.done));
  }
  std::erase_if(jobs_, [](const auto& entry) { return entry.second.unmarked.empty(); });
  for (const auto& done : finished) done();
}

void MarkerSender::try_again_soon() {
  if (!next_round_.running())
    next_round_.start(backoff_.next(kMarkerBackoffMax), [this] { send_round(); });
}

}  // namespace brokerlab
