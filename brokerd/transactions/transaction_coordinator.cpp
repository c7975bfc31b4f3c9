#include "brokerd/transactions/transaction_coordinator.h"

#include "brokerd/metadata/topic_name.h"

namespace brokerlab {
namespace {

CoordinatorTopic::Kind transaction_topic_kind(const Settings& settings) {
  return {.name = kTransactionTopic,
          .subject = "transaction",
          .partitions_setting = "transaction.state.log.num.partitions",
          .factor_setting = "transaction.state.log.replication.factor",
          .configs = {{"cleanup.policy", "compact"},
                      {"compression.type", "uncompressed"},
                      {"min.insync.replicas", settings.text("transaction.state.log.min.isr")},
                      {"segment.bytes", settings.text("transaction.state.log.segment.bytes")},
                      {"unclean.leader.election.enable", "false"}},
          .needed = event::TransactionTopicNeeded{},
          .refused = event::TransactionTopicRefused{}};
}

}  // namespace

TransactionCoordinator::TransactionCoordinator(BrokerContext& broker, ReplicaManager& replicas,
                                               ProducerIdSource& producer_ids)
    : broker_(broker),
      replicas_(replicas),
      producer_ids_(producer_ids),
      topic_(broker, transaction_topic_kind(broker.settings)),
      markers_(broker),
      timeout_check_(broker.platform.clock),
      expiry_check_(broker.platform.clock) {
  const Settings& settings = broker.settings;
  timeout_check_.repeat(
      settings.milliseconds("transaction.abort.timed.out.transaction.cleanup.interval.ms"), [this] {
        for (auto& [index, partition] : led_) partition.abort_timed_out();
      });
  expiry_check_.repeat(
      settings.milliseconds("transaction.remove.expired.transaction.cleanup.interval.ms"), [this] {
        for (auto& [index, partition] : led_) partition.expire_ids();
      });
}

void TransactionCoordinator::init_producer(const std::string& id,
                                           std::optional<ProducerEpoch> claimed,
                                           std::int32_t timeout_ms, const Reply& reply) {
  if (timeout_ms <= 0 || timeout_ms > broker_.settings.number("transaction.max.timeout.ms"))
    return reply(Error::kInvalidTransactionTimeout, {});
  const Rule rule = [claimed, timeout_ms](const auto& transaction, const auto& facts) {
    return brokerlab::init_producer(transaction, claimed, timeout_ms, facts);
  };
  const Lookup found = find(id);
  if (found.error != Error::kNone) return reply(found.error, {});
  if (found.entry != nullptr && !needs_fresh_producer_id(found.entry->transaction))
    return take_step(id, claimed, rule, reply);
  std::size_t count = 0;
  for (const auto& [index, partition] : led_) count += partition.entries().size();
  if (found.entry == nullptr && count >= kIdsPerBrokerMax)
    return reply(Error::kPolicyViolation, {});
  with_fresh_producer_id(reply, [=, this](std::int64_t fresh) {
    if (TransactionPartition* const home = find(id).home) home->find_or_create(id);
    take_step(id, claimed, rule, reply, fresh);
  });
}

void TransactionCoordinator::add_partitions(const std::string& id, ProducerEpoch claimed,
                                            const std::set<TopicPartition>& partitions,
                                            const Reply& reply) {
  const Rule rule = [&](const auto& transaction, const auto& facts) {
    return brokerlab::add_partitions(transaction, claimed, partitions, facts);
  };
  take_step(id, claimed, rule, reply);
}

Error TransactionCoordinator::verify_partition(const std::string& id, ProducerEpoch claimed,
                                               const TopicPartition& partition) {
  const auto [lookup_error, home, entry] = find_known(id);
  if (lookup_error != Error::kNone) return lookup_error;
  const Error error = brokerlab::verify_partition(entry->transaction, claimed, partition);
  if (error == Error::kProducerFenced) entry->journal.refused(entry->transaction, claimed);
  return error;
}

// The producer is answered after the first phase. A reader may see its records only a moment later.
void TransactionCoordinator::end_transaction(const std::string& id, ProducerEpoch claimed,
                                             bool commit, TransactionProtocol protocol,
                                             const Reply& reply) {
  const Rule rule = [=](const auto& transaction, const auto& facts) {
    return brokerlab::end_transaction(transaction, claimed, commit, protocol, facts);
  };
  const TransactionPartition::Entry* const entry = find(id).entry;
  if (protocol == TransactionProtocol::kOlder || entry == nullptr ||
      !needs_fresh_producer_id(entry->transaction)) {
    return take_step(id, claimed, rule, reply);
  }
  with_fresh_producer_id(
      reply, [=, this](std::int64_t fresh) { take_step(id, claimed, rule, reply, fresh); });
}

void TransactionCoordinator::take_step(const std::string& id, std::optional<ProducerEpoch> claimed,
                                       const Rule& rule, const Reply& reply,
                                       std::int64_t fresh_producer_id) {
  const auto [lookup_error, home, entry] = find_known(id);
  if (lookup_error != Error::kNone) return reply(lookup_error, {});
  TransactionFacts facts = home->facts_for(*entry);
  facts.fresh_producer_id = fresh_producer_id;
  TransactionStep step = rule(entry->transaction, facts);
  if (step.error == Error::kProducerFenced && claimed)
    entry->journal.refused(entry->transaction, *claimed);
  if (step.error != Error::kNone) return reply(step.error, {});
  if (!step.next) return reply(Error::kNone, next_producer(entry->transaction));
  const auto answer = [reply, fences = step.fences,
                       producer = next_producer(*step.next)](Error error) {
    // The new producer asks again, and gets the id when the old transaction has been aborted.
    if (error == Error::kNone && fences) error = Error::kConcurrentTransactions;
    reply(error, error == Error::kNone ? producer : ProducerEpoch{});
  };
  home->store(id, std::move(*step.next), answer,
              step.fences ? std::optional(event::ProducerFenced::Reason::kReplaced) : std::nullopt);
}

void TransactionCoordinator::with_fresh_producer_id(const Reply& reply,
                                                    std::function<void(std::int64_t)> go_on) {
  producer_ids_.take(
      lifetime_.guard([reply, go_on = std::move(go_on)](std::optional<std::int64_t> fresh) {
        fresh ? go_on(*fresh) : reply(Error::kCoordinatorLoadInProgress, {});
      }));
}

TransactionCoordinator::Lookup TransactionCoordinator::find(const std::string& id) {
  if (id.empty() || id.size() > kTransactionalIdBytesMax) return {Error::kInvalidRequest};
  const auto home = led_.find(topic_.partition_of(id).index);
  if (home == led_.end()) return {Error::kNotCoordinator};
  if (home->second.is_loading()) return {Error::kCoordinatorLoadInProgress};
  return {.home = &home->second, .entry = home->second.find(id)};
}

TransactionCoordinator::Lookup TransactionCoordinator::find_known(const std::string& id) {
  Lookup found = find(id);
  if (found.error == Error::kNone && found.entry == nullptr)
    found.error = Error::kInvalidProducerIdMapping;
  return found;
}

// It loads again in each leader epoch, even if this broker led the last one too.
void TransactionCoordinator::follow_role(const TopicPartition& id, EventId cause) {
  if (id.topic != kTransactionTopic) return;
  const Partition* const replica = replicas_.find_replica(id).partition;
  const bool leads = replica != nullptr && replica->is_leader();
  if (const auto known = led_.find(id.index); known != led_.end()) {
    if (leads && known->second.epoch() == replica->leader_epoch()) return;
    if (!leads) known->second.resign(replica != nullptr ? replica->role_event() : cause);
    led_.erase(known);
  }
  if (leads) led_.try_emplace(id.index, broker_, replicas_, markers_, *replica);
}

}  // namespace brokerlab
