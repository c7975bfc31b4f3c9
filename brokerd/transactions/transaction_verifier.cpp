#include "brokerd/transactions/transaction_verifier.h"

namespace brokerlab {

void TransactionVerifier::verify(const std::string& transactional_id,
                                 const std::map<TopicPartition, BatchHeader>& batches,
                                 TransactionProtocol protocol, Done done) {
  const bool adds = protocol == TransactionProtocol::kNewer;
  const bool is_on = adds || broker_.settings.flag("transaction.partition.verification.enable");
  Clock& clock = broker_.platform.clock;
  Question question{.asked = {.transactional_id = transactional_id, .verify_only = !adds},
                    .done = std::move(done),
                    .retry_until = clock.now()};
  for (const auto& [id, batch] : batches) {
    Outcome& outcome = question.outcomes[id] = {.needs_guard = is_on};
    if (!is_on) continue;
    const auto [leader, error] = replicas_.find_leader(id);
    outcome.error = error;
    if (leader == nullptr || is_open(leader->log(), batch)) continue;
    outcome.guard = leader->log().producers().begin_verification(batch, adds, clock.unix_time_ms());
    question.asked.producer_id = batch.producer_id;
    question.asked.producer_epoch = batch.producer_epoch;
    wire::topic_entry(question.asked.topics, id.topic).partitions.push_back(id.index);
  }
  if (question.asked.topics.empty()) return question.done(question.outcomes);
  if (adds)
    question.retry_until +=
        broker_.settings.milliseconds("add.partitions.to.txn.retry.backoff.max.ms");
  ask(std::move(question));
}

bool TransactionVerifier::still_holds(const Outcome& outcome, Log& log,
                                      const BatchHeader& batch) const {
  return !outcome.needs_guard || !outcome.guard.expired() || is_open(log, batch);
}

// Kafka 3.9 does not compare the epochs.
bool TransactionVerifier::is_open(Log& log, const BatchHeader& batch) const {
  const ProducerState* const producer = log.producers().find(batch.producer_id);
  return producer != nullptr && producer->transaction_start &&
         (!broker_.is_kraft() || producer->epoch == batch.producer_epoch);
}

void TransactionVerifier::ask(Question question) {
  const auto* const home =
      broker_.metadata.find(topic_.partition_of(question.asked.transactional_id));
  if (home == nullptr) return fail(std::move(question), Error::kCoordinatorNotAvailable);
  const BrokerId coordinator = home->leader;
  channels_.try_emplace(coordinator, broker_).first->second.waiting.push_back(std::move(question));
  send_waiting(coordinator);
}

void TransactionVerifier::send_waiting(BrokerId coordinator) {
  Channel& channel = channels_.at(coordinator);
  if (channel.client.busy() || channel.waiting.empty()) return;
  std::vector<Question> questions = std::exchange(channel.waiting, {});
  const BrokerInfo* const address = broker_.metadata.find(coordinator);
  if (address == nullptr) {
    for (Question& each : questions) fail(std::move(each), Error::kCoordinatorNotAvailable);
    return;
  }
  wire::AddPartitionsToTxnRequest request;
  for (const Question& each : questions) request.transactions.push_back(each.asked);
  channel.client.call(
      *address, request,
      [this, coordinator, questions = std::move(questions)](const auto& response) mutable {
        const bool is_whole = response && response->transactions.size() == questions.size();
        for (std::size_t i = 0; i < questions.size(); ++i) {
          is_whole ? take_answer(std::move(questions[i]), response->transactions[i].topics)
                   : fail(std::move(questions[i]), Error::kNetworkException);
        }
        send_waiting(coordinator);
      });
}

void TransactionVerifier::take_answer(
    Question question, const std::vector<wire::Topic<wire::PartitionOutcome>>& topics) {
  bool is_concurrent = false;
  for (const auto& topic : topics) {
    for (const auto& [index, error] : topic.partitions) {
      is_concurrent = is_concurrent || error == Error::kConcurrentTransactions;
      // A reply to a write has no PRODUCER_FENCED.
      question.outcomes[{topic.name, index}].error =
          error == Error::kProducerFenced ? Error::kInvalidProducerEpoch : error;
    }
  }
  // The markers of the last transaction are on their way. A client would wait longer than this.
  if (!is_concurrent || broker_.platform.clock.now() >= question.retry_until)
    return question.done(question.outcomes);
  to_retry_.push_back(std::move(question));
  if (retry_.running()) return;
  retry_.start(broker_.settings.milliseconds("add.partitions.to.txn.retry.backoff.ms"), [this] {
    for (Question& each : std::exchange(to_retry_, {})) ask(std::move(each));
  });
}

void TransactionVerifier::fail(Question question, Error error) {
  for (const TopicPartition& id : wire::partitions_in(question.asked.topics))
    question.outcomes[id].error = error;
  question.done(question.outcomes);
}

}  // namespace brokerlab
