// `produce`: writes some records, waits for the answers, and reports the errors that it met.
#include <fmt/core.h>
#include <unistd.h>

#include <random>

#include "lab/actions/clients/client_options.h"
#include "lab/actions/clients/direct_write.h"
#include "lab/actions/clients/transactional_producer.h"
#include "lab/actions/clients/value_source.h"
#include "lab/actions/commands.h"
#include "lab/cluster/clients.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/selectors.h"
#include "lab/cluster/workload.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::int64_t kProduceCountMax = 100'000'000;
constexpr std::size_t kBytesPerTurnMax = std::size_t{4} << 20;
constexpr std::size_t kPartitionsShownMax = 12;
constexpr Milliseconds kProducePoll{20};

// Gives each value its key and its partition. With no key and no partition, the records go to each
// partition in turn.
class RecordMaker : public RecordSource {
 public:
  RecordMaker(const Context& context, const Snapshot& cluster, const Arguments& arguments,
              ValueSource values)
      : context_(context), values_(std::move(values)) {
    const TopicStatus& topic = cluster.topic(arguments.text("TOPIC"));
    if (arguments.has("--key")) key_ = arguments.text("--key");
    if (const auto chosen = chosen_partition(cluster, arguments)) {
      partitions_ = {*chosen};
    } else if (key_) {
      partitions_ = {partition_of_key(*key_, topic.partitions.size())};
    } else if (arguments.has("--to")) {
      partitions_ = {0};
    } else {
      // Like any client, we skip a partition that is known to have no leader.
      for (const PartitionStatus& status : topic.partitions) {
        if (!cluster.offline(status)) partitions_.push_back(status.partition.index);
      }
      if (partitions_.empty()) partitions_ = {0};
      const std::size_t runs = list_folder(ledger_folder(context.folder, topic.id)).size();
      turn_ = context.seed ? *context.seed + runs : std::random_device()();
    }
  }

  // The records that are ready, up to the limit for one call.
  std::vector<NewRecord> take(Duration wait) override {
    std::vector<NewRecord> records;
    for (std::size_t bytes = 0; records.size() < kRecordsPerTurnMax && bytes < kBytesPerTurnMax;) {
      std::optional<std::string> value = values_.next(records.empty() ? wait : Duration::zero());
      if (!value) break;
      bytes += value->size();
      records.push_back({partitions_[turn_++ % partitions_.size()], key_, std::move(*value)});
    }
    return records;
  }

  [[nodiscard]] bool exhausted() const override { return values_.exhausted(); }

  std::vector<NewRecord> take_all() override {
    std::vector<NewRecord> records;
    std::size_t bytes = 0;
    while (!exhausted()) {
      context_.throw_if_interrupted();
      for (NewRecord& record : take(kProducePoll)) {
        bytes += record.value.size();
        records.push_back(std::move(record));
      }
      if (records.size() > kPendingWritesMax || bytes > kPendingBytesMax) {
        throw BadUsage(fmt::format(
            "With --to, --sim or a transaction, one command writes at most {} records and {}.",
            kPendingWritesMax, format_size(kPendingBytesMax)));
      }
    }
    return records;
  }

 private:
  const Context& context_;
  ValueSource values_;
  std::optional<std::string> key_;
  std::vector<std::int32_t> partitions_;
  std::uint64_t turn_ = 0;
};

std::string describe_partition_writes(const std::string& topic, std::int32_t index,
                                      const PartitionWrites& writes, std::int16_t acks) {
  std::string text = fmt::format("{}-{}: ", topic, index);
  if (writes.acked == 0) return text + "no record acknowledged.";
  if (acks == 0) {
    return text + fmt::format("{} sent to {} with acks=0, so nobody will say if it arrived.",
                              counted(writes.acked, "record"), name_brokers(writes.brokers));
  }
  text += fmt::format("{} acknowledged by {} with {}", counted(writes.acked, "record"),
                      name_brokers(writes.brokers), acks_name(acks));
  if (writes.first_offset == kNoOffset) return text + ".";
  if (writes.acked == 1) return text + fmt::format(", at offset {}.", writes.first_offset);
  return text + fmt::format(", at offsets {}-{}.", writes.first_offset, writes.last_offset);
}

Output describe_produce_result(const ProduceResult& result, const ClientOptions& options,
                               const Json& transaction = {}) {
  std::vector<std::string> lines;
  std::vector<Json> partitions;
  const auto known = [](Offset offset) { return offset == kNoOffset ? Json() : Json(offset); };
  for (const auto& [index, writes] : result.writes) {
    lines.push_back(describe_partition_writes(options.topic, index, writes, options.acks));
    partitions.push_back(Json::object({{"partition", index},
                                       {"acked", writes.acked},
                                       {"failed", writes.sent - writes.acked},
                                       {"brokers", writes.brokers},
                                       {"first_offset", known(writes.first_offset)},
                                       {"last_offset", known(writes.last_offset)}}));
  }
  const WriteCounts total = total_of(result.writes);
  if (lines.size() > kPartitionsShownMax) {
    lines = {fmt::format("{}: {} acknowledged with {}.", options.topic,
                         counted(total.acked, "record"), acks_name(options.acks))};
  }
  if (total.sent == 0) lines = {"There was nothing to write."};
  return {join(lines, "\n"), Json::object({{"topic", options.topic},
                                           {"sent", total.sent},
                                           {"acked", total.acked},
                                           {"failed", total.sent - total.acked},
                                           {"errors", error_names(result.troubles)},
                                           {"partitions", Json::array(partitions)},
                                           {"transaction", transaction}})};
}

[[noreturn]] void throw_unacknowledged(ProduceResult result, const std::string& topic,
                                       Duration timeout, bool all_sent) {
  const WriteCounts total = total_of(result.writes);
  const std::int64_t failed = total.sent - total.acked;
  std::string message = total.sent == 1 ? "The write was"
                                        : fmt::format("{} of {} writes {}", failed, total.sent,
                                                      failed == 1 ? "was" : "were");
  message += " not acknowledged";
  if (result.timed_out) message += " within " + format_duration(timeout) + " (REQUEST_TIMED_OUT)";
  message += all_sent ? "." : ", so no more were sent.";
  if (!result.troubles.empty())
    message += " The client met:" + list_client_errors(topic, result.troubles);
  message += fmt::format("\nA failed write may still be in the log: see `ctl audit {}`.", topic);
  if (result.timed_out) result.troubles.push_back({Error::kRequestTimedOut});
  throw Refused(message, error_names(result.troubles));
}

ValueSource value_source(Context& context, const Arguments& arguments, std::int64_t first_number) {
  const std::vector<std::string>& values = arguments.all("VALUE");
  if (arguments.has("--count")) return {values, arguments.integer("--count"), first_number};
  if (!values.empty()) return {values, std::ssize(values), first_number};
  if (context.in_script) throw BadUsage("In a script, give `produce` a value or --count.");
  if (::isatty(STDIN_FILENO) != 0) context.console.note("Type a value on each line, then Ctrl-D.");
  return ValueSource(STDIN_FILENO);
}

Output produce_in_transaction(Context& context, const Arguments& arguments,
                              const ClientOptions& options, const RunHeader& header,
                              const std::vector<NewRecord>& records) {
  using enum TransactionalProducer::Which;
  const std::string& who = arguments.text("--producer");
  const std::string& ending = arguments.text("--end");
  ProduceResult result;
  if (records.empty()) return describe_produce_result(result, options);
  DirectClient client(context, timeout_of(context, arguments));
  TransactionalProducer producer(client, options.transactional_id,
                                 who == "new"    ? kNew
                                 : who == "same" ? kSame
                                                 : kZombie,
                                 options.transaction_timeout);
  const TopicStatus topic = context.snapshot().topic(options.topic);
  LedgerWriter ledger(ledger_folder(context.folder, topic.id), header);
  try {
    producer.write(ledger, topic, options.topic, records, result.writes);
    if (ending != "open") producer.end(ending == "commit");
  } catch (const RequestFailed&) {
    if (total_of(result.writes).acked > 0)
      context.console.emit(describe_produce_result(result, options));
    throw;
  }
  const char* const state = ending == "open"     ? "open"
                            : ending == "commit" ? "committed"
                                                 : "aborted";
  Output output = describe_produce_result(result, options, producer.json(state));
  output.text += "\n" + producer.describe(state);
  return output;
}

Output produce(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const ClientOptions options = client_options(context, cluster, arguments);
  const std::string folder = ledger_folder(context.folder, cluster.topic(options.topic).id);
  const Duration timeout = timeout_of(context, arguments);
  const bool numbered = arguments.has("--count") && !arguments.has("VALUE");
  const RunHeader header{.acks = options.acks,
                         .idempotent = options.idempotent,
                         .first_number = numbered ? next_value_number(folder) : 0,
                         .transactional_id = options.transactional_id};
  RecordMaker maker(context, cluster, arguments,
                    value_source(context, arguments, header.first_number));
  if (!options.transactional_id.empty())
    return produce_in_transaction(context, arguments, options, header, maker.take_all());
  ProduceResult result;
  if (arguments.has("--to")) {
    const BrokerStatus& broker = select_broker(cluster, arguments.text("--to"));
    const std::vector<NewRecord> records = maker.take_all();
    LedgerWriter ledger(folder, header);
    result.troubles =
        write_directly(context, ledger, broker, options, records, timeout, result.writes);
  } else {
    LedgerWriter ledger(folder, header);
    result = context.clients().produce(context, ledger, options, maker, timeout);
  }

  Output output = describe_produce_result(result, options);
  const WriteCounts total = total_of(result.writes);
  if (total.acked < total.sent || !maker.exhausted()) {
    context.console.emit(output);
    throw_unacknowledged(result, options.topic, timeout, maker.exhausted());
  }
  if (!result.troubles.empty()) {
    context.console.note("The client tried again after:" +
                         list_client_errors(options.topic, result.troubles));
  }
  return output;
}

void check_transaction_arguments(const Arguments& arguments) {
  if (!arguments.has("--transactional-id")) {
    if (!arguments.has("--end") && !arguments.has("--producer")) return;
    throw BadUsage("--end and --producer are for a transaction. Add a --transactional-id.");
  }
  if (arguments.has("--to") || arguments.has("--via"))
    throw BadUsage("A transaction goes to the leaders on record, so --to and --via do not apply.");
  if (arguments.has("--transaction-timeout") && arguments.text("--producer") != "new")
    throw BadUsage("Only a new producer can choose its --transaction-timeout.");
}

void check_produce_arguments(const Arguments& arguments) {
  check_producer_arguments(arguments);
  check_transaction_arguments(arguments);
  const auto values = std::ssize(arguments.all("VALUE"));
  if (arguments.has("--count") && arguments.integer("--count") < values) {
    throw BadUsage(fmt::format("--count is less than the {} values. Leave it out.", values));
  }
  if (!arguments.has("--to")) return;
  if (arguments.has("--via") || arguments.text("--idempotence") == "on" ||
      (arguments.has("--retries") && arguments.integer("--retries") > 0)) {
    throw BadUsage(
        "--to sends one request to one broker, so --via, --retries and --idempotence do not "
        "apply.");
  }
}

}  // namespace

Command produce_command() {
  return {.words = "produce",
          .summary = "Write records, and wait for the answers",
          .example = "produce orders --count 10 --acks 1",
          .traits = kActsOnCluster,
          .on_kafka = {write_produce},
          .parameters = with_producer_parameters(
              {topic_parameter(),
               {"VALUE", text_type("VALUE"), "The values (default: lines of input)", Count::kAny},
               {"--count", integer_type(1, kProduceCountMax),
                "How many records: the values in turn, or numbers"},
               {"--partition", integer_type(0, INT32_MAX), "The partition (default: each in turn)"},
               {"--key", text_type("KEY"), "The key of every record, which picks the partition"},
               timeout_parameter("How long a write may go unanswered"),
               {"--to", broker_type(), "Send one request to this broker, leader or not"},
               {"--end", choice_type({"commit", "abort", "open"}),
                "What becomes of the transaction", Count::kOptional, "commit"},
               {"--producer", choice_type({"new", "same", "zombie"}),
                "A new one, the id's latest, or the one before", Count::kOptional, "new"}}),
          .check = check_produce_arguments,
          .run = produce};
}

}  // namespace brokerlab::lab
