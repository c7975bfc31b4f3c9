#include "brokerd/replication/partition.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "brokerd/events/replica.h"

namespace brokerlab {
namespace {

// Kafka 4 keeps the ISR in a hash set, from which small ids come out in rising order.
void put_in_proposal_order(BrokerList& isr, const BrokerContext& broker) {
  if (broker.is_kraft()) std::ranges::sort(isr);
}

}  // namespace

void Partition::make_leader(const PartitionState& state, EventId cause) {
  assert(state.leader == shared_.broker.id && state.leader_epoch > leader_epoch());
  const bool led_already = is_leader();
  state_ = state;
  // It keeps its whole log, committed or not: it cannot know what the old leader acknowledged.
  log_.begin_epoch(state.leader_epoch);
  leadership_ = begin_leadership(leadership_, shared_.broker.id, state.replicas, state.isr,
                                 log_.end(), shared_.broker.platform.clock.now());
  role_event_ = record(
      {.what = event::BecameLeader{.leader_epoch = state.leader_epoch,
                                   .log_end = log_.end(),
                                   .isr = state.isr,
                                   .log_epoch = log_.epochs().epoch_at(log_.end() + -1)},
       .cause = cause,
       .text = fmt::format("Broker {} {} {} in leader epoch {}, from offset {}, with ISR {}.",
                           shared_.broker.id, led_already ? "still leads" : "now leads",
                           to_string(id()), state.leader_epoch, log_.end(), to_string(state.isr))});
  advance_high_watermark();
  shared_.purgatory.changed(id());
}

void Partition::make_follower(const PartitionState& state, EventId cause) {
  assert(state.leader != shared_.broker.id && state.leader_epoch > leader_epoch());
  const bool was_leader = is_leader();
  state_ = state;
  leadership_.reset();
  log_.stop_leading();
  const std::string whom = state.leader == kNoBroker
                               ? "has no leader to follow"
                               : fmt::format("follows broker {}", state.leader);
  role_event_ =
      record({.what = event::BecameFollower{.leader = state.leader,
                                            .leader_epoch = state.leader_epoch,
                                            .log_end = log_.end()},
              .cause = cause,
              .text = fmt::format("Broker {} {}{} for {} in leader epoch {}.", shared_.broker.id,
                                  was_leader ? "stops leading and " : "", whom, to_string(id()),
                                  state.leader_epoch)});
  shared_.purgatory.changed(id());  // Writes that wait for replicas now fail.
}

// The controller has changed the ISR or the replicas, or has recorded this leader's own proposal.
// In the last case the answer may have come first, and the next proposal may be on its way.
void Partition::keep_role(const PartitionState& state) {
  assert(state.leader_epoch == leader_epoch() && state.partition_epoch >= state_.partition_epoch);
  const bool is_news = state.partition_epoch > state_.partition_epoch;
  state_ = state;
  if (!is_leader()) return;
  change_replicas(*leadership_, shared_.broker.id, state.replicas);
  if (is_news) take_isr(state.isr);
}

Error Partition::check_epoch(LeaderEpoch claimed) const {
  if (claimed == kNoLeaderEpoch || claimed == leader_epoch()) return Error::kNone;
  return claimed < leader_epoch() ? Error::kFencedLeaderEpoch : Error::kUnknownLeaderEpoch;
}

BatchHeader Partition::append(const Bytes& admitted_batch) {
  assert(is_leader());
  const BatchHeader header = log_.append_as_leader(admitted_batch, leader_epoch());
  shared_.broker.metrics.messages_in += header.record_count;
  shared_.broker.metrics.bytes_in += header.size;
  trace(TraceEntry::Kind::kAppend, header.base_offset, header.end_offset());
  advance_high_watermark();  // It moves now only if the leader is the whole ISR.
  shared_.purgatory.changed(id());
  return header;
}

bool Partition::is_under_min_isr() const {
  assert(is_leader());
  return leadership_->isr.size() < policy().min_isr;
}

bool Partition::has_follower(BrokerId follower) {
  assert(is_leader());
  return leadership_->find(follower) != nullptr;
}

void Partition::note_follower_fetch(BrokerId follower_id, BrokerEpoch epoch, Offset fetch_offset,
                                    Offset follower_start) {
  assert(has_follower(follower_id));
  Follower& follower = *leadership_->find(follower_id);
  follower.broker_epoch = epoch;
  const bool has_moved = follower.log_end != fetch_offset;
  note_fetch(follower, fetch_offset, log_.end(), shared_.broker.platform.clock.now());
  if (std::exchange(follower.log_start, follower_start) != follower_start) {
    shared_.purgatory.changed(id());
  }
  if (may_join_isr(*leadership_, follower, log_.high_watermark()) && is_eligible(follower)) {
    BrokerList isr = leadership_->isr;
    isr.push_back(follower_id);
    put_in_proposal_order(isr, shared_.broker);
    propose_isr(isr, {.what = event::IsrExpandProposed{.isr = isr},
                      .broker = follower_id,
                      .text = fmt::format("Broker {} has caught up with {}, at offset {}.",
                                          follower_id, to_string(id()), fetch_offset)});
  }
  if (has_moved) advance_high_watermark();
}

// With KRaft, a fetch by an earlier process of the follower says nothing about the present one.
// Kafka: Partition.isReplicaIsrEligible.
bool Partition::is_eligible(const Follower& follower) const {
  const MetadataCache& cache = shared_.broker.metadata;
  const BrokerInfo* const live = cache.find(follower.id);
  if (live == nullptr || cache.is_shutting_down(follower.id)) return false;
  return !shared_.broker.is_kraft() || follower.broker_epoch == kNoBrokerEpoch ||
         follower.broker_epoch == live->epoch;
}

void Partition::drop_late_followers() {
  assert(is_leader());
  const IsrPolicy rules = policy();
  const BrokerList late =
      followers_to_remove(*leadership_, log_.end(), shared_.broker.platform.clock.now(), rules);
  if (late.empty()) return;
  BrokerList isr = leadership_->isr;
  std::erase_if(isr, [&](BrokerId member) { return contains(late, member); });
  put_in_proposal_order(isr, shared_.broker);
  propose_isr(
      isr, {.what = event::IsrShrinkProposed{.late = late, .log_end = log_.end(), .isr = isr},
            .text = fmt::format("{} {} not caught up with {} for {:g} s (replica.lag.time.max.ms).",
                                late.size() == 1 ? "Broker" : "Brokers",
                                to_string(late) + (late.size() == 1 ? " has" : " have"),
                                to_string(id()), in_seconds(rules.lag_max))});
}

void Partition::propose_isr(BrokerList isr, Event event) {
  assert(is_leader() && !leadership_->proposed_isr);
  event.cause = role_event_;
  event.text += fmt::format(" Leader {} asks for ISR {}.", shared_.broker.id, to_string(isr));
  leadership_->proposed_isr = isr;
  std::vector<wire::AlterPartitionRequest::Member> members;
  for (const BrokerId member : isr) {
    const Follower* const follower = leadership_->find(member);
    members.push_back({member, follower != nullptr ? follower->broker_epoch.value_or(kNoBrokerEpoch)
                                                   : shared_.broker.epoch});
  }
  shared_.proposer.propose({.partition = id(),
                            .topic_id = log_.topic_id().value_or(Uuid{}),
                            .leader_epoch = leader_epoch(),
                            .partition_epoch = state_.partition_epoch,
                            .isr = std::move(isr),
                            .cause = record(std::move(event)),
                            .isr_with_epochs = std::move(members)});
}

// Kafka: Partition.submitAlterPartition.
void Partition::on_isr_answer(const IsrProposal& proposal, const IsrProposer::Answer& answer) {
  assert(is_leader());
  // The answer is out of date if a new leader epoch has begun, or if the topic was made anew.
  if (proposal.leader_epoch != leader_epoch() || proposal.topic_id != log_.topic_id()) return;
  if (shared_.broker.is_kraft()) {
    if (proposal.partition_epoch != state_.partition_epoch) return;  // The replay was quicker.
    // The change has ended a reassignment. The replay will bring the new leader epoch.
    if (answer.error == Error::kNewLeaderElected ||
        (answer.error == Error::kNone && answer.leader_epoch != leader_epoch()))
      return;
  }
  if (answer.error == Error::kNone) {
    state_.partition_epoch = answer.partition_epoch;
    return take_isr(answer.isr);
  }
  ++shared_.broker.metrics.failed_isr_updates;
  // Only this refusal proves that nothing was recorded. After any other, the proposal stays open
  // until the controller gives a newer state, and this broker still does not step down.
  if (answer.error == Error::kIneligibleReplica) leadership_->proposed_isr.reset();
  record({.what = event::IsrChangeRefused{.error = to_string(answer.error)},
          .cause = proposal.cause,
          .text = fmt::format("The controller refused ISR {} for {}: {}.", to_string(proposal.isr),
                              to_string(id()), to_string(answer.error))});
}

void Partition::take_isr(const BrokerList& isr) {
  Metrics& metrics = shared_.broker.metrics;
  // These count only the changes that the leader has asked for.
  if (!shared_.broker.is_kraft() || leadership_->proposed_isr == isr)
    ++(isr.size() < leadership_->isr.size() ? metrics.isr_shrinks : metrics.isr_expands);
  leadership_->isr = isr;
  leadership_->proposed_isr.reset();
  advance_high_watermark();
}

// A write needs every member of the ISR, and not only min.insync.replicas of them.
// Kafka: Partition.checkEnoughReplicasReachOffset.
std::optional<Error> Partition::acks_all_outcome(Offset end) const {
  if (!is_leader()) return Error::kNotLeaderOrFollower;
  if (log_.high_watermark() < end) return std::nullopt;
  const bool enough = maximal_isr(*leadership_).size() >= policy().min_isr;
  return enough ? Error::kNone : Error::kNotEnoughReplicasAfterAppend;
}

void Partition::advance_high_watermark() {
  assert(is_leader());
  BrokerList alive;
  for (const Follower& follower : leadership_->followers) {
    if (is_eligible(follower)) alive.push_back(follower.id);
  }
  const auto committable = committable_offset(*leadership_, log_.end(), alive,
                                              shared_.broker.platform.clock.now(), policy());
  if (!committable || *committable <= log_.high_watermark()) return;
  assert(*committable <= log_.end());
  trace(TraceEntry::Kind::kHighWatermark, log_.high_watermark(), *committable);
  log_.set_high_watermark(*committable);
  shared_.purgatory.changed(id());
}

bool Partition::is_throttled_for(BrokerId follower) const {
  assert(is_leader());
  const BrokerContext& broker = shared_.broker;
  return log_.config().throttled_leaders.include(id().index, broker.id) &&
         !contains(leadership_->isr, follower) &&
         shared_.leader_throttle.open_at(broker.settings.number(kLeaderRateKey)) >
             broker.platform.clock.now();
}

void Partition::note_sent_to_follower(std::int64_t bytes) {
  BrokerContext& broker = shared_.broker;
  broker.metrics.replication_bytes_out += bytes;
  if (bytes == 0 || !log_.config().throttled_leaders.include(id().index, broker.id)) return;
  shared_.leader_throttle.record(bytes, broker.settings.number(kLeaderRateKey),
                                 broker.platform.clock.now());
}

Instant Partition::throttled_until(std::optional<std::int64_t> lag) const {
  const bool is_listed = log_.config().throttled_followers.include(id().index, shared_.broker.id);
  if (!is_listed || lag == 0) return kLongAgo;
  return shared_.follower_throttle.open_at(shared_.broker.settings.number(kFollowerRateKey));
}

void Partition::note_copied(std::int64_t bytes) {
  BrokerContext& broker = shared_.broker;
  broker.metrics.replication_bytes_in += bytes;
  if (bytes == 0 || !log_.config().throttled_followers.include(id().index, broker.id)) return;
  shared_.follower_throttle.record(bytes, broker.settings.number(kFollowerRateKey),
                                   broker.platform.clock.now());
}

IsrPolicy Partition::policy() const {
  IsrPolicy rules = shared_.policy;
  rules.min_isr = std::min<std::size_t>(log_.config().min_isr, state_.replicas.size());
  return rules;
}

ReplicaView Partition::view() const {
  ReplicaView view{.partition = id(),
                   .role = leader() == kNoBroker ? Role::kNone : Role::kFollower,
                   .leader = leader(),
                   .leader_epoch = leader_epoch(),
                   .log_start = log_.start(),
                   .high_watermark = log_.high_watermark(),
                   .log_end = log_.end()};
  if (leadership_) {
    view.role = Role::kLeader;
    view.isr = leadership_->isr;
    view.isr_change_pending = leadership_->proposed_isr.has_value();
  } else if (const auto* cached = shared_.broker.metadata.find(id())) {
    view.isr = cached->isr;
  }
  return view;
}

// Only a leader reports on its ISR. So a partition with no leader is not counted as
// under-replicated.
void Partition::add_to(Metrics& metrics) const {
  ++metrics.partitions;
  if (!is_leader()) return;
  ++metrics.leaders;
  const std::size_t in_sync = leadership_->isr.size();
  if (in_sync + state_.adding.size() < state_.replicas.size()) ++metrics.under_replicated;
  if (in_sync < policy().min_isr) ++metrics.under_min_isr;
  if (in_sync == policy().min_isr) ++metrics.at_min_isr;
  if (!state_.adding.empty() || !state_.removing.empty()) ++metrics.reassigning;
}

EventId Partition::record(Event event) const {
  event.partition = id();
  return shared_.broker.platform.journal.record(std::move(event));
}

void Partition::trace(TraceEntry::Kind kind, Offset from, Offset to) const {
  TraceEntry entry{.from = from, .to = to, .epoch = leader_epoch(), .kind = kind};
  entry.set_partition(id().topic, id().index);
  shared_.broker.platform.tap.trace(entry);
}

}  // namespace brokerlab
