// `transaction commit`, `transaction abort` and `transaction list`, and the facts that ask a broker
// about transactions.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/list_offsets.h"
#include "lab/actions/clients/client_options.h"
#include "lab/actions/clients/transactional_producer.h"
#include "lab/actions/commands.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/protocol/transaction_report.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kTransactionFactPoll{10};

Output end_transaction(Context& context, const Arguments& arguments, bool commit) {
  using enum TransactionalProducer::Which;
  const std::string& id = arguments.text("ID");
  DirectClient client(context, timeout_of(context, arguments));
  TransactionalProducer producer(client, id, arguments.has("--zombie") ? kZombie : kSame);
  if (!producer.is_open()) {
    throw Refused(wrap(fmt::format(
        "That producer has no open transaction. Begin one with: ctl produce TOPIC VALUE "
        "--transactional-id {} --end open",
        id)));
  }
  producer.end(commit);
  const char* const state = commit ? "committed" : "aborted";
  return {producer.describe(state), producer.json(state)};
}

Output show_transactions(Context& context, const Arguments& arguments) {
  const TransactionListing listing =
      list_transactions(context, context.snapshot(), timeout_of(context, arguments));
  std::vector<Row> rows{{"ID", "COORDINATOR", "PRODUCER", "EPOCH", "STATE", "PARTITIONS"}};
  std::vector<Json> entries;
  for (const auto& [id, entry] : listing.by_id) {
    const auto& [coordinator, report] = entry;
    std::vector<std::string> partitions;
    for (const auto& [topic, indexes] : report.topics) {
      for (const std::int32_t index : indexes)
        partitions.push_back(to_string(TopicPartition{topic, index}));
    }
    std::ranges::sort(partitions);
    rows.push_back({printable(id), fmt::format("{}", coordinator),
                    std::to_string(report.producer_id), std::to_string(report.producer_epoch),
                    printable(report.state), printable(join(partitions, ","))});
    entries.push_back(Json::object({{"transactional_id", id},
                                    {"coordinator", coordinator},
                                    {"producer_id", report.producer_id},
                                    {"producer_epoch", report.producer_epoch},
                                    {"state", report.state},
                                    {"timeout_ms", report.timeout_ms},
                                    {"partitions", partitions}}));
  }
  const bool is_complete = listing.unheard_partitions == 0;
  if (!is_complete) {
    context.console.note(wrap(
        fmt::format("Ids may be missing: no leader answers for {} of {}. Look at `ctl status`.",
                    counted(listing.unheard_partitions, "partition"), kTransactionTopic)));
  }
  const char* const none =
      is_complete ? "No transactional id is in use." : "No transactional id was found.";
  return {entries.empty() ? none : format_table(rows),
          Json::object({{"transactions", Json::array(entries)}, {"complete", is_complete}})};
}

Answer transaction_state(Context& context, const Snapshot& cluster, const Subject& subject) {
  try {
    const auto report =
        describe_transaction(context, cluster, subject.name, context.units().session);
    return report ? Answer::of(report->state) : Answer::no_text();
  } catch (const Refused& refusal) {
    return Answer::unknown(refusal.what());
  }
}

// It asks as a consumer does, because Kafka's brokers show the lab no last stable offset.
Answer last_stable_offset_fact(Context& context, const Snapshot& cluster, const Subject& subject) {
  const PartitionStatus& partition = cluster.partition(subject.partition);
  if (partition.leader() == kNoBroker) return {};
  const BrokerStatus& leader = cluster.broker(partition.leader());
  if (!may_answer(cluster, leader))
    return Answer::unknown(fmt::format("Broker {} does not answer clients.", leader.id));
  const wire::ListOffsetsRequest request{
      .isolation_level = wire::Isolation::kReadCommitted,
      .topics = {{subject.partition.topic,
                  {{.index = subject.partition.index, .timestamp = wire::kLatestTimestamp}}}}};
  try {
    const auto answer = call(context, leader, request, {context.units().session});
    if (const Error error = first_error(answer.topics); error != Error::kNone)
      return Answer::unknown(fmt::format("Broker {} answers {}.", leader.id, to_string(error)));
    return Answer::of(raw(answer.topics.at(0).partitions.at(0).offset));
  } catch (const NoAnswer& silence) {
    return Answer::unknown(silence.what());
  }
}

Command ending_command(const std::string& verb) {
  return {
      .words = fmt::format("transaction {}", verb),
      .summary = fmt::format("{} the transaction that `produce` has left open", capitalized(verb)),
      .example = fmt::format("transaction {} pay", verb),
      .traits = kActsOnCluster,
      .on_kafka = {.remark = "Kafka has no command for this. The program that has the producer "
                             "calls commitTransaction() or abortTransaction()."},
      .parameters = {{"ID", transactional_id_type(), "The transactional id", Count::kOne},
                     {"--zombie", flag_type(), "As the producer before the latest one"},
                     timeout_parameter("How long to wait for the coordinator")},
      .run = [commit = verb == "commit"](Context& context, const Arguments& arguments) {
        return end_transaction(context, arguments, commit);
      }};
}

}  // namespace

std::vector<Command> transaction_commands() {
  return {ending_command("commit"),
          ending_command("abort"),
          {.words = "transaction list",
           .summary = "List the transactional ids, and the state of each",
           .example = "transaction list",
           .use = Command::Use::kLooks,
           .traits = kOnlyPrints,
           .on_kafka = {write_transaction_list},
           .parameters = {timeout_parameter("How long to wait for each coordinator")},
           .run = show_transactions}};
}

std::vector<FactDefinition> transaction_facts() {
  return {{"lso", Subject::Kind::kPartition, "The last stable offset", last_stable_offset_fact,
           kTransactionFactPoll},
          {"transaction", Subject::Kind::kName, "The state of that transactional id",
           transaction_state, kTransactionFactPoll}};
}

}  // namespace brokerlab::lab
