// `copy`: the smallest program that reads, processes and writes. It reads what a group has not yet
// read of one topic, and writes it to another. Then two things must be stored: the output, and how
// far the input has been read. The guarantee depends on what a crash between the two leaves behind.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/wire/group_offsets.h"
#include "lab/actions/clients/batch_writer.h"
#include "lab/actions/clients/client_options.h"
#include "lab/actions/clients/transactional_producer.h"
#include "lab/actions/commands.h"
#include "lab/cluster/protocol/fetched_records.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::int32_t kCopyFetchBytesMax = 1 << 20;

class Copier {
 public:
  Copier(Context& context, const Arguments& arguments)
      : context_(context),
        cluster_(context.snapshot()),
        from_(arguments.text("FROM")),
        to_(arguments.text("TO")),
        group_(arguments.text("--group")),
        input_(cluster_.topic(from_)),
        output_(cluster_.topic(to_)),
        crashes_(arguments.has("--crash")),
        client_(context, timeout_of(context, arguments)) {}

  void at_most_once() {
    if (!read()) return;
    commit_offsets();
    if (crash()) return;
    write(nullptr);
  }

  void at_least_once() {
    if (!read()) return;
    write(nullptr);
    if (crash()) return;
    commit_offsets();
  }

  void exactly_once() {
    // This comes first, because it aborts what an earlier run has left open.
    TransactionalProducer producer(client_, group_, TransactionalProducer::Which::kNew,
                                   kTransactionTimeoutDefault);
    if (!read()) return;
    write(&producer);
    // Its memory ends with it, so that nobody can commit the output without the offsets.
    if (crash()) return store_producers(context_.folder, group_, {});
    producer.commit_offsets(group_, positions_);
    producer.end(true);
    steps_.emplace_back("Committed the output and the offsets together, in one transaction.");
    has_committed_ = true;
  }

  [[nodiscard]] Output report() const {
    return {join(steps_, "\n"), Json::object({{"read", records_.size()},
                                              {"written", total_of(writes_).acked},
                                              {"committed", has_committed_},
                                              {"crashed", has_crashed_}})};
  }

 private:
  // False if there is nothing new.
  bool read() {
    fetch_offsets();
    LedgerWriter ledger(ledger_folder(context_.folder, input_.id),
                        {.tool = Tool::kConsume, .group = group_});
    for (auto& [partition, position] : positions_) {
      while (bytes_ < kPendingBytesMax && records_.size() < kPendingWritesMax &&
             fetch_records(ledger, partition, position)) {
      }
    }
    ledger.flush();
    steps_.push_back(
        records_.empty()
            ? fmt::format("Group {} has nothing new to read in {}.", in_quotes(group_), from_)
            : fmt::format("Read {} from {}.", counted(std::ssize(records_), "record"), from_));
    return !records_.empty();
  }

  void fetch_offsets() {
    const std::set<std::int32_t> indexes = all_partitions(input_);
    const wire::OffsetFetchRequest request{
        .group = group_,
        .topics = std::vector<wire::Topic<std::int32_t>>{{from_, {indexes.begin(), indexes.end()}}},
        .require_stable = true};
    client_.ask(Addressee::of_group(group_), "fetch the offsets of group " + in_quotes(group_),
                [&](const BrokerStatus& broker, const CallOptions& patience) {
                  const auto answer = call(context_, broker, request, patience);
                  for (const auto& topic : answer.topics) {
                    for (const auto& each : topic.partitions)
                      positions_[{from_, each.index}] = each.offset;
                  }
                  return answer.error != Error::kNone ? answer.error : first_error(answer.topics);
                });
  }

  // False at the last stable offset.
  bool fetch_records(LedgerWriter& ledger, const TopicPartition& partition, Offset& position) {
    // As with auto.offset.reset=earliest, a group with no commit begins at the log's start.
    const ReplicaView* const leader =
        cluster_.replica(cluster_.partition(partition).leader(), partition);
    position = std::max(position, leader != nullptr ? leader->log_start : Offset{0});
    const wire::FetchRequest request{.isolation_level = wire::Isolation::kReadCommitted,
                                     .topics = {{partition.topic,
                                                 {{.index = partition.index,
                                                   .fetch_offset = position,
                                                   .bytes_max = kCopyFetchBytesMax}}}}};
    wire::FetchResponse::Partition answer;
    client_.ask(Addressee::leader(partition),
                fmt::format("read {} at offset {}", to_string(partition), position),
                [&](const BrokerStatus& broker, const CallOptions& patience) {
                  answer = call(context_, broker, request, patience).topics.at(0).partitions.at(0);
                  return answer.error;
                });
    const Offset before = position;
    position = visit_fetched_records(answer, position, [&](const Record& record) {
      ledger.read(context_.now(), partition.index, record.offset, id_of_record(record));
      records_.push_back({partition.index % static_cast<std::int32_t>(output_.partitions.size()),
                          std::optional<std::string>(record.key),
                          std::string(record.value.value_or(""))});
      bytes_ += records_.back().value.size();
    });
    return position > before && position < answer.last_stable_offset;
  }

  void write(TransactionalProducer* producer) {
    LedgerWriter ledger(
        ledger_folder(context_.folder, output_.id),
        {.idempotent = producer != nullptr, .transactional_id = producer != nullptr ? group_ : ""});
    if (producer != nullptr) {
      producer->write(ledger, output_, to_, records_, writes_);
    } else {
      write_batches(client_, ledger, to_, records_, writes_);
    }
    steps_.push_back(fmt::format("Wrote {} to {}{}.", counted(std::ssize(records_), "record"), to_,
                                 producer != nullptr ? ", in a transaction" : ""));
  }

  void commit_offsets() {
    wire::OffsetCommitRequest request{.group = group_};
    for (const auto& [id, offset] : positions_)
      wire::topic_entry(request.topics, id.topic).partitions.push_back({id.index, offset});
    client_.ask(Addressee::of_group(group_), "commit the offsets of group " + in_quotes(group_),
                [&](const BrokerStatus& broker, const CallOptions& patience) {
                  return first_error(call(context_, broker, request, patience).topics);
                });
    steps_.push_back(fmt::format("Committed the offsets of group {}.", in_quotes(group_)));
    has_committed_ = true;
  }

  bool crash() {
    if (crashes_) steps_.emplace_back("The program crashed here.");
    return has_crashed_ = crashes_;
  }

  Context& context_;
  Snapshot cluster_;
  std::string from_;
  std::string to_;
  std::string group_;
  const TopicStatus& input_;
  const TopicStatus& output_;
  bool crashes_;
  DirectClient client_;

  PartitionOffsets positions_;  // Of the next record to read.
  std::vector<NewRecord> records_;
  std::size_t bytes_ = 0;
  WritesByPartition writes_;
  bool has_committed_ = false;
  bool has_crashed_ = false;
  std::vector<std::string> steps_;
};

Output run_copy(Context& context, const Arguments& arguments) {
  Copier copier(context, arguments);
  const std::string& guarantee = arguments.text("--guarantee");
  if (guarantee == "at-most-once") copier.at_most_once();
  if (guarantee == "at-least-once") copier.at_least_once();
  if (guarantee == "exactly-once") copier.exactly_once();
  return copier.report();
}

void check_copy(const Arguments& arguments) {
  if (arguments.text("FROM") == arguments.text("TO"))
    throw BadUsage("A copy needs two different topics, as in: ctl copy orders invoices");
}

}  // namespace

Command copy_command() {
  return {
      .words = "copy",
      .summary = "Copy new records to another topic, and perhaps crash",
      .example = "copy orders invoices --guarantee exactly-once --crash",
      .traits = kActsOnCluster,
      .on_kafka = {.remark = "Kafka has no command for this. It takes a program with a consumer "
                             "and a producer, or Kafka Streams."},
      .parameters = {{"FROM", text_type("TOPIC"), "The topic to read", Count::kOne},
                     {"TO", text_type("TOPIC"), "The topic to write", Count::kOne},
                     {"--group",
                      {"GROUP", transactional_id_type().check},
                      "Its group, and its transactional id",
                      Count::kOptional,
                      "copy"},
                     {"--guarantee",
                      {"GUARANTEE",
                       choice_type({"at-most-once", "at-least-once", "exactly-once"}).check, true},
                      "at-most-once, at-least-once or exactly-once",
                      Count::kOptional,
                      "at-least-once"},
                     {"--crash", flag_type(), "Stop between the write and the commit"},
                     timeout_parameter("How long each request may go unanswered")},
      .check = check_copy,
      .run = run_copy};
}

}  // namespace brokerlab::lab
