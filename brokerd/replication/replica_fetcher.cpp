#include "brokerd/replication/replica_fetcher.h"

#include <fmt/core.h>

#include <cassert>

#include "brokerd/events/replica.h"
#include "brokerd/replication/divergence.h"

namespace brokerlab {
namespace {

constexpr std::size_t kSessionPartitionsMin = 32;  // With fewer, a session saves nothing.

// With truncation to the high watermark, a follower may keep records of a later epoch than those
// that it copies next. Old Kafka had no epochs. Here, recovery would take a falling epoch for
// damage.
void keep_epochs_rising(const Log& log, Bytes batches) {
  const auto last_epoch = log.epochs().epoch_at(log.end() + -1);
  while (const auto header = parse_intact_batch(batches.view())) {
    if (header->leader_epoch >= last_epoch) return;
    stamp_batch(batches.data(), header->base_offset, *last_epoch);
    batches = batches.slice(header->size, batches.size() - header->size);
  }
}

}  // namespace

ReplicaFetcher::ReplicaFetcher(BrokerInfo leader, BrokerContext& broker, LogManager& logs,
                               Purgatory& purgatory)
    : leader_(std::move(leader)),
      broker_(broker),
      logs_(logs),
      purgatory_(purgatory),
      truncates_to_high_watermark_(broker.settings.flag("lab.history.truncate.to.high.watermark")),
      session_partitions_min_(
          broker.settings.flag("lab.fetch.sessions.always") ? 1 : kSessionPartitionsMin),
      backoff_max_(broker.settings.milliseconds("replica.fetch.backoff.ms")),
      partition_bytes_max_(broker.settings.integer("replica.fetch.max.bytes")),
      blank_request_{.replica_id = broker.id,
                     .wait_max_ms = broker.settings.integer("replica.fetch.wait.max.ms"),
                     .bytes_min = broker.settings.integer("replica.fetch.min.bytes"),
                     .bytes_max = broker.settings.integer("replica.fetch.response.max.bytes")},
      client_(broker.make_client("replica.socket.timeout.ms")),
      timer_(broker.platform.clock) {}

void ReplicaFetcher::add(Partition& partition, const BrokerInfo& leader, bool leader_changed) {
  assert(!partition.is_leader() && partition.leader() == leader_.id);
  const Log& log = partition.log();
  // A follower's high watermark trails the leader's, so this can drop committed records. If this
  // replica is elected before it has fetched them again, they are lost.
  if (truncates_to_high_watermark_ ? leader_changed : !log.epochs().latest_epoch()) {
    truncate(partition, log.high_watermark(), "that is its high watermark");
  }
  replicas_[partition.id()] = {.partition = &partition};
  leader_ = leader;  // It may have come back at another address.
  session_.reset();
  // The fetch on its way lacks this partition, and the leader may keep it waiting.
  if (client_.busy()) client_.abandon();
  backoff_.reset();
  fetch_after(Duration::zero());
}

void ReplicaFetcher::remove(const TopicPartition& id) {
  session_.reset();
  replicas_.erase(id);
}

std::int64_t ReplicaFetcher::lag_max() const {
  std::int64_t most = 0;
  for (const auto& [id, replica] : replicas_) most = std::max(most, replica.lag.value_or(0));
  return most;
}

void ReplicaFetcher::fetch_after(Duration delay) {
  timer_.start(delay, [this] { fetch(); });
}

void ReplicaFetcher::fetch() {
  const bool has_session =
      session_ && session_->id != 0 && broker_.platform.clock.now() < session_->ends_at;
  has_session ? fetch_in_session() : fetch_all();
}

void ReplicaFetcher::fetch_all() {
  session_.reset();
  const Instant now = broker_.platform.clock.now();
  wire::FetchRequest request = blank_request_;
  Duration until_retry = kForever;
  auto at = replicas_.upper_bound(last_served_);
  for (std::size_t left = replicas_.size(); left > 0; --left, ++at) {
    if (at == replicas_.end()) at = replicas_.begin();
    auto& [id, replica] = *at;
    const Instant ready_at =
        std::max(replica.retry_at, replica.partition->throttled_until(replica.lag));
    if (ready_at > now) {
      until_retry = std::min(until_retry, ready_at - now);
    } else if (replica.out_of_range) {
      return ask_leader_offset(id, wire::kLatestTimestamp);
    } else {
      replica.asked = ask_for(*replica.partition);
      wire::topic_entry(request.topics, id.topic).partitions.push_back(replica.asked);
    }
  }
  // It looks again soon, because nothing tells the fetcher when a throttle is raised or removed.
  if (request.topics.empty() && !replicas_.empty()) {
    until_retry = std::min(until_retry, std::max<Duration>(backoff_max_, Milliseconds{1}));
  }
  if (request.topics.empty()) return fetch_after(until_retry);
  request.wait_max_ms = static_cast<std::int32_t>(std::min<std::int64_t>(
      request.wait_max_ms, std::chrono::ceil<Milliseconds>(until_retry).count()));
  // A session is short, because only a full fetch shows the leader that this follower keeps up with
  // an idle partition.
  if (until_retry == kForever && replicas_.size() >= session_partitions_min_) {
    session_ = {.ends_at = now + Milliseconds{request.wait_max_ms}};
    request.session_epoch = 0;
  }
  send(std::move(request));
}

void ReplicaFetcher::fetch_in_session() {
  assert(session_ && session_->id != 0);
  wire::FetchRequest request = blank_request_;
  request.session_id = session_->id;
  request.session_epoch = ++session_->epoch;
  // A longer wait would delay the next full fetch, and this follower would seem late in idle
  // partitions.
  const Duration left =
      std::max(session_->ends_at - broker_.platform.clock.now(), Duration::zero());
  request.wait_max_ms = static_cast<std::int32_t>(std::chrono::ceil<Milliseconds>(left).count());
  for (Replica* const replica : std::exchange(session_->moved, {})) {
    const Partition& partition = *replica->partition;
    if (partition.throttled_until(replica->lag) > broker_.platform.clock.now()) return fetch_all();
    replica->asked = ask_for(partition);
    wire::topic_entry(request.topics, partition.id().topic).partitions.push_back(replica->asked);
  }
  send(std::move(request));
}

wire::FetchRequest::Partition ReplicaFetcher::ask_for(const Partition& partition) const {
  const Log& log = partition.log();
  const LeaderEpoch last_epoch = log.epochs().latest_epoch().value_or(kNoLeaderEpoch);
  return {.index = partition.id().index,
          .current_leader_epoch = partition.leader_epoch(),
          .fetch_offset = log.end(),
          .last_fetched_epoch = truncates_to_high_watermark_ ? kNoLeaderEpoch : last_epoch,
          .log_start = log.start(),
          .bytes_max = partition_bytes_max_};
}

// With KRaft the request also has this broker's epoch, and names topics by their ids.
void ReplicaFetcher::send(wire::FetchRequest request) {
  if (broker_.is_kraft()) {
    request.replica_state = {broker_.id, broker_.epoch};
    for (auto& topic : request.topics) {
      const Replica& first = replicas_.at({topic.name, topic.partitions.front().index});
      topic.id = first.partition->log().topic_id().value_or(Uuid{});
    }
  }
  client_.call(
      leader_, request, [this](const auto& response) { on_response(response); },
      broker_.is_kraft() ? kKraftFetchVersion : wire::FetchRequest::kApi.version_max);
}

void ReplicaFetcher::on_response(const std::optional<wire::FetchResponse>& response) {
  if (!response || response->error != Error::kNone) {
    session_.reset();
    return fetch_after(backoff_.next(backoff_max_));
  }
  backoff_.reset();
  if (session_) session_->id = response->session_id;
  for (const auto& topic : response->topics) {
    const std::string name =
        broker_.is_kraft() ? broker_.metadata.name_of(topic.id).value_or("") : topic.name;
    for (const Fetched& fetched : topic.partitions) {
      const auto replica = replicas_.find({name, fetched.index});
      if (replica != replicas_.end()) on_fetched(replica->second, fetched);
    }
  }
  // The next fetch would tell the leader that this replica holds what it failed to write.
  if (!broker_.platform.disk.failure()) fetch();
}

void ReplicaFetcher::on_fetched(Replica& replica, const Fetched& fetched) {
  Partition& partition = *replica.partition;
  assert(!partition.is_leader() && partition.leader() == leader_.id);
  if (fetched.error != Error::kNone || fetched.diverging_epoch) session_.reset();
  if (fetched.error == Error::kFencedLeaderEpoch) {
    broker_.platform.journal.record(
        {.what = event::FollowerFenced{},
         .cause = partition.role_event(),
         .partition = partition.id(),
         .text = fmt::format("Broker {} stops copying {} until it hears from the controller: "
                             "leader epoch {} is over.",
                             broker_.id, to_string(partition.id()), partition.leader_epoch())});
    remove(partition.id());
  } else if (fetched.error == Error::kOffsetOutOfRange) {
    replica.out_of_range = true;
  } else if (fetched.error != Error::kNone) {
    retry_later(replica);
  } else if (const auto& diverging = fetched.diverging_epoch) {
    const Log& log = partition.log();
    truncate(partition,
             truncation_offset({diverging->epoch, diverging->end}, log.epochs(), log.end()),
             fmt::format("in leader {}'s log, epoch {} ends at offset {}", leader_.id,
                         diverging->epoch, diverging->end));
  } else {
    append(replica, fetched);
  }
}

void ReplicaFetcher::append(Replica& replica, const Fetched& fetched) {
  Log& log = replica.partition->log();
  if (!fetched.records.empty()) last_served_ = log.id();
  if (truncates_to_high_watermark_) keep_epochs_rising(log, fetched.records);
  if (!log.append_as_follower(fetched.records)) {
    broker_.platform.journal.warn(
        fmt::format("Leader {} sent a batch for {} that is damaged, or begins before offset {}.",
                    leader_.id, to_string(log.id()), log.end()));
    return retry_later(replica);
  }
  replica.backoff.reset();
  replica.partition->note_copied(std::ssize(fetched.records));
  replica.lag = std::max<std::int64_t>(fetched.high_watermark - log.end(), 0);
  const Offset high_watermark_before = log.high_watermark();
  log.set_high_watermark(fetched.high_watermark);
  log.raise_start(fetched.log_start, "leader");
  if (log.high_watermark() != high_watermark_before) purgatory_.changed(log.id());
  if (session_ && ask_for(*replica.partition) != replica.asked) session_->moved.push_back(&replica);
}

void ReplicaFetcher::truncate(Partition& partition, Offset offset, const std::string& reason) {
  Log& log = partition.log();
  const Offset old_end = log.end();
  const Offset old_high_watermark = log.high_watermark();
  log.truncate_to(std::max(offset, Offset{0}));
  // A failed disk reads as empty and is left as it was, so nothing has been cut.
  if (log.end() == old_end || broker_.platform.disk.failure()) return;
  logs_.checkpoint_soon();
  const std::int64_t committed = std::max<std::int64_t>(old_high_watermark - log.end(), 0);
  broker_.platform.journal.record(
      {.what = event::LogTruncated{.from = old_end, .to = log.end(), .committed = committed},
       .cause = partition.role_event(),
       .partition = log.id(),
       .text = fmt::format(
           "Broker {} cuts {} back from offset {} to {}: {}.{}", broker_.id, to_string(log.id()),
           old_end, log.end(), reason,
           committed > 0 ? fmt::format(" Committed records lost: {}.", committed) : "")});
}

void ReplicaFetcher::retry_later(Replica& replica) {
  session_.reset();
  replica.retry_at = broker_.platform.clock.now() + replica.backoff.next(backoff_max_);
}

// The fetch offset is outside the leader's log: either past its end, or before its start. This asks
// for the one and then the other. Kafka: AbstractFetcherThread.fetchOffsetAndTruncate.
void ReplicaFetcher::ask_leader_offset(const TopicPartition& id, std::int64_t which) {
  const LeaderEpoch epoch = replicas_.at(id).partition->leader_epoch();
  const wire::ListOffsetsRequest request{.replica_id = broker_.id,
                                         .topics = {{id.topic, {{id.index, epoch, which}}}}};
  client_.call(leader_, request, [this, id, which](const auto& response) {
    const auto replica = replicas_.find(id);
    if (replica == replicas_.end()) return fetch();
    if (response && response->topics.size() == 1 && response->topics[0].partitions.size() == 1 &&
        response->topics[0].partitions[0].error == Error::kNone) {
      return on_leader_offset(replica->second, which, response->topics[0].partitions[0].offset);
    }
    replica->second.out_of_range = false;  // The next fetch will show what is wrong.
    retry_later(replica->second);
    fetch();
  });
}

void ReplicaFetcher::on_leader_offset(Replica& replica, std::int64_t which, Offset offset) {
  Log& log = replica.partition->log();
  if (which == wire::kLatestTimestamp) {
    if (offset >= log.end()) return ask_leader_offset(log.id(), wire::kEarliestTimestamp);
    truncate(*replica.partition, offset, fmt::format("leader {}'s log ends there", leader_.id));
  } else if (offset > log.end()) {
    broker_.platform.journal.record(
        {.what = event::LogRestarted{.from = log.end(), .to = offset},
         .cause = replica.partition->role_event(),
         .partition = log.id(),
         .text = fmt::format("Broker {} empties its log of {} and continues at offset {}: its log "
                             "ended at {}, and leader {} has deleted the records in between.",
                             broker_.id, to_string(log.id()), offset, log.end(), leader_.id)});
    log.restart_at(offset);
    logs_.checkpoint_soon();
  } else {
    retry_later(replica);
  }
  replica.out_of_range = false;
  fetch();
}

}  // namespace brokerlab
