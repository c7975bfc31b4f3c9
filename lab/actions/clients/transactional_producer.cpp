#include "lab/actions/clients/transactional_producer.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/wire/producer_ids.h"
#include "brokerd/wire/transactions.h"
#include "lab/actions/clients/batch_writer.h"
#include "lab/cluster/protocol/transaction_report.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kMarkersWaitMax{500};

std::string memory_key(const Uuid& topic, std::int32_t partition) {
  return fmt::format("{}-{}", to_string(topic), partition);
}

bool means_fenced(Error error) {
  return error == Error::kProducerFenced || error == Error::kInvalidProducerEpoch;
}

// Adds to a failure's message what it means, and what to do next.
[[noreturn]] void throw_explained(const RequestFailed& failure, const std::string& explanation) {
  throw RequestFailed(failure.what() + ("\n" + wrap(explanation)), failure.error_names,
                      failure.error);
}

std::string explain_fencing(const std::string& id) {
  return fmt::format(
      "This producer is fenced: a newer one has the transactional id {}, or its transaction has "
      "timed out. See: ctl why transaction:{}",
      in_quotes(id), id);
}

}  // namespace

TransactionalProducer::TransactionalProducer(DirectClient& client, std::string transactional_id,
                                             Which which, Duration transaction_timeout)
    : client_(client), context_(client.context()), transactional_id_(std::move(transactional_id)) {
  const StoredProducers stored = read_producers(context_.folder, transactional_id_);
  if (which == Which::kNew) {
    initialize(transaction_timeout);
    store_producers(context_.folder, transactional_id_, {memory_, stored.latest});
    return;
  }
  const auto& earlier = which == Which::kSame ? stored.latest : stored.zombie;
  if (!earlier) {
    throw Refused(wrap(fmt::format(
        "ctl has started {} producer with the transactional id {}{}. Start {} with: ctl produce "
        "TOPIC VALUE --transactional-id {} --end open",
        stored.latest ? "only one" : "no", in_quotes(transactional_id_),
        stored.latest ? ", so there is no zombie" : " that still runs",
        stored.latest ? "a second" : "one", transactional_id_)));
  }
  memory_ = *earlier;
}

void TransactionalProducer::initialize(Duration transaction_timeout) {
  const wire::InitProducerIdRequest request{transactional_id_,
                                            in_milliseconds(transaction_timeout)};
  ask_coordinator("start a producer", [&](const BrokerStatus& broker, const CallOptions& patience) {
    const auto answer = call(context_, broker, request, patience, kInitProducerVersion);
    memory_ = {.id = answer.producer_id, .epoch = answer.producer_epoch};
    return answer.error;
  });
}

void TransactionalProducer::add_partitions(const Uuid& topic_id, const std::string& topic,
                                           const std::vector<NewRecord>& records) {
  std::set<std::int32_t> partitions;
  for (const NewRecord& record : records) partitions.insert(record.partition);
  std::erase_if(partitions, [&](std::int32_t index) {
    return memory_.added.contains(memory_key(topic_id, index));
  });
  if (partitions.empty()) return;
  const wire::AddPartitionsToTxnRequest request{
      .of_client = {.transactional_id = transactional_id_,
                    .producer_id = memory_.id,
                    .producer_epoch = memory_.epoch,
                    .topics = {{topic, {partitions.begin(), partitions.end()}}}}};
  ask_coordinator(
      fmt::format("add {} to the transaction", name_partitions(topic, partitions)),
      [&](const BrokerStatus& broker, const CallOptions& patience) {
        return first_error(call(context_, broker, request, patience, kTransactionVersion).topics);
      });
  memory_.is_open = true;
  for (const std::int32_t index : partitions) memory_.added.insert(memory_key(topic_id, index));
}

void TransactionalProducer::write(LedgerWriter& ledger, const TopicStatus& topic,
                                  const std::string& topic_name,
                                  const std::vector<NewRecord>& records,
                                  WritesByPartition& writes) {
  refuse_after_failure();
  add_partitions(topic.id, topic_name, records);
  ledger.transaction(context_.now(), memory_.id, memory_.epoch, memory_.transactions_ended);
  const auto next_header = [&](std::int32_t partition, std::int32_t count) {
    std::int32_t& sequence = memory_.next_sequences[memory_key(topic.id, partition)];
    return BatchHeader{.attributes = BatchHeader::kTransactional,
                       .producer_id = memory_.id,
                       .producer_epoch = memory_.epoch,
                       .base_sequence = std::exchange(sequence, sequence + count)};
  };
  // If Ctrl-C ends the command among the writes, the file must not allow a commit.
  memory_.has_failed = true;
  remember();
  try {
    write_batches(client_, ledger, topic_name, records, writes, {{transactional_id_, next_header}});
  } catch (const RequestFailed& failure) {
    if (!means_fenced(failure.error)) {
      throw_explained(failure,
                      "The transaction has not been ended, and can only be aborted: ctl "
                      "transaction abort " +
                          transactional_id_);
    }
    // The coordinator will refuse a commit, and a student may want to see that.
    memory_.has_failed = false;
    remember();
    throw_explained(failure, explain_fencing(transactional_id_));
  }
  memory_.has_failed = false;
  remember();
}

void TransactionalProducer::commit_offsets(const std::string& group,
                                           const PartitionOffsets& offsets) {
  const wire::AddOffsetsToTxnRequest adding{transactional_id_, memory_.id, memory_.epoch, group};
  ask_coordinator("add the group to the transaction",
                  [&](const BrokerStatus& broker, const CallOptions& patience) {
                    return call(context_, broker, adding, patience, kTransactionVersion).error;
                  });
  memory_.is_open = true;
  remember();
  wire::TxnOffsetCommitRequest request{transactional_id_, group, memory_.id, memory_.epoch};
  for (const auto& [id, offset] : offsets)
    wire::topic_entry(request.topics, id.topic).partitions.push_back({id.index, offset});
  client_.ask(
      Addressee::of_group(group), "commit the offsets of group " + in_quotes(group),
      [&](const BrokerStatus& broker, const CallOptions& patience) {
        return first_error(call(context_, broker, request, patience, kTransactionVersion).topics);
      });
}

void TransactionalProducer::end(bool commit) {
  if (commit) refuse_after_failure();
  const wire::EndTxnRequest request{transactional_id_, memory_.id, memory_.epoch, commit};
  ask_coordinator(commit ? "commit the transaction" : "abort the transaction",
                  [&](const BrokerStatus& broker, const CallOptions& patience) {
                    return call(context_, broker, request, patience, kTransactionVersion).error;
                  });
  ++memory_.transactions_ended;
  memory_.is_open = false;
  memory_.added.clear();
  remember();
  await_markers();
}

// The next command should see what this one has done, unless a fault holds up the markers.
void TransactionalProducer::await_markers() {
  const Duration wait = std::max<Duration>(kMarkersWaitMax, context_.units().session / 4);
  const bool are_written = context_.wait_until({"the markers", wait}, [&] {
    try {
      const auto known =
          describe_transaction(context_, context_.snapshot(), transactional_id_, wait);
      return !known || !known->state.starts_with("Prepare");
    } catch (const Refused&) {
      return false;
    }
  });
  if (!are_written)
    context_.console.note("The coordinator has not yet reported that every marker is written.");
}

void TransactionalProducer::ask_coordinator(const std::string& what,
                                            const DirectClient::Attempt& attempt) {
  try {
    client_.ask(Addressee::of_transaction(transactional_id_), what, attempt);
  } catch (const RequestFailed& failure) {
    if (means_fenced(failure.error)) throw_explained(failure, explain_fencing(transactional_id_));
    if (failure.error == Error::kInvalidTransactionTimeout) {
      throw_explained(
          failure, "--transaction-timeout may be at most the brokers' transaction.max.timeout.ms.");
    }
    if (failure.error == Error::kRequestTimedOut)
      throw_explained(failure, "The request may still take effect. See: ctl transaction list");
    throw;
  }
}

void TransactionalProducer::refuse_after_failure() const {
  if (!memory_.has_failed) return;
  throw Refused(wrap(fmt::format(
      "A write of this producer has failed, so it can neither write nor commit. Start a new "
      "producer with the transactional id {}, which aborts what is still open.",
      in_quotes(transactional_id_))));
}

// Another command may have started a producer meanwhile, so the file is read again.
void TransactionalProducer::remember() {
  StoredProducers stored = read_producers(context_.folder, transactional_id_);
  for (std::optional<ProducerMemory>* each : {&stored.latest, &stored.zombie}) {
    if (*each && (*each)->id == memory_.id && (*each)->epoch == memory_.epoch) *each = memory_;
  }
  store_producers(context_.folder, transactional_id_, stored);
}

std::string TransactionalProducer::describe(std::string_view state) const {
  return fmt::format("The transaction of {} is {}. Its producer has the epoch {}.",
                     in_quotes(transactional_id_), state, memory_.epoch);
}

Json TransactionalProducer::json(std::string_view state) const {
  return Json::object({{"transactional_id", transactional_id_},
                       {"producer_id", memory_.id},
                       {"producer_epoch", memory_.epoch},
                       {"state", state}});
}

}  // namespace brokerlab::lab
