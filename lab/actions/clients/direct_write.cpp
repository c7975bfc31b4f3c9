#include "lab/actions/clients/direct_write.h"

#include "brokerd/log/records.h"
#include "brokerd/wire/produce.h"
#include "lab/cluster/lab_clock.h"
#include "lab/cluster/protocol/call.h"

namespace brokerlab::lab {
namespace {

Bytes enter_and_pack(LedgerWriter& ledger, LabClock& clock, const std::vector<NewRecord>& records) {
  const Instant now = clock.now();
  const std::int64_t timestamp = clock.unix_time_ms();
  std::deque<std::string> ids;
  std::vector<Record> batch;
  for (const NewRecord& record : records) {
    ids.push_back(to_string(ledger.sent(now, record.partition, record.value)));
    batch.push_back({.offset = Offset{std::ssize(batch)},
                     .timestamp = timestamp,
                     .key = record.key,
                     .value = record.value,
                     .headers = {{kRecordIdHeader, ids.back()}}});
  }
  ledger.flush();
  return build_batch({}, batch);
}

}  // namespace

std::vector<ClientError> write_directly(Context& context, LedgerWriter& ledger,
                                        const BrokerStatus& broker, const ClientOptions& options,
                                        const std::vector<NewRecord>& records, Duration timeout,
                                        WritesByPartition& writes) {
  if (records.empty()) return {};
  const std::int32_t partition = records.front().partition;
  // The broker's timeout is shorter than ours, because its error says more than no answer does.
  wire::ProduceRequest request{.acks = options.acks,
                               .timeout_ms = in_milliseconds(timeout * 9 / 10)};
  request.topics.push_back(
      {options.topic, {{partition, enter_and_pack(ledger, context.clock(), records)}}});
  wire::ProduceResponse::Partition answer;
  try {
    const CallOptions patience{.timeout = timeout, .expects_reply = options.acks != 0};
    for (const auto& topic : call(context, broker, request, patience).topics) {
      for (const auto& result : topic.partitions) answer = result;
    }
  } catch (const NoAnswer& silence) {
    answer.error = silence.error;
    answer.error_message = silence.error == Error::kRequestTimedOut ? "no answer"
                           : broker.state == ProcessState::kStopped ? "it is not running"
                                                                    : "the connection was closed";
  }
  const Instant now = context.now();
  PartitionWrites& counts = writes[partition];
  for (std::int64_t index = 0; index < std::ssize(records); ++index) {
    ++counts.sent;
    if (answer.error != Error::kNone) {
      ledger.failed(now, index, answer.error);
      ++counts.failed;
      continue;
    }
    const Offset offset = answer.base_offset == kNoOffset ? kNoOffset : answer.base_offset + index;
    ledger.acked(now, index, broker.id, offset);
    counts.count_ack(broker.id, offset);
  }
  ledger.flush();
  if (answer.error == Error::kNone) return {};
  return {{answer.error, broker.id, partition, answer.error_message.value_or("")}};
}

}  // namespace brokerlab::lab
