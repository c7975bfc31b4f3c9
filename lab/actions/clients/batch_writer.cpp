#include "lab/actions/clients/batch_writer.h"

#include "brokerd/wire/produce.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kDirectBatchBytesMax = 16 << 10;  // Kafka's batch.size.
constexpr std::size_t kDirectRecordOverheadBytes = 32;

struct EnteredBatch {
  std::int32_t partition = 0;
  std::vector<std::pair<RecordId, const NewRecord*>> records;
  std::size_t bytes = 0;
};

std::vector<EnteredBatch> enter_batches(LedgerWriter& ledger, Instant now,
                                        const std::vector<NewRecord>& records) {
  std::vector<EnteredBatch> batches;
  std::map<std::int32_t, std::size_t> filling;  // For each partition, its last batch.
  for (const NewRecord& record : records) {
    const std::size_t bytes =
        record.value.size() + record.key.value_or("").size() + kDirectRecordOverheadBytes;
    if (!filling.contains(record.partition) ||
        batches[filling[record.partition]].bytes + bytes > kDirectBatchBytesMax) {
      filling[record.partition] = batches.size();
      batches.push_back({record.partition});
    }
    EnteredBatch& batch = batches[filling[record.partition]];
    batch.records.emplace_back(ledger.sent(now, record.partition, record.value), &record);
    batch.bytes += bytes;
  }
  ledger.flush();
  return batches;
}

Bytes pack_entered(const EnteredBatch& batch, const BatchHeader& header, std::int64_t timestamp) {
  std::deque<std::string> ids;
  std::vector<Record> records;
  records.reserve(batch.records.size());
  for (const auto& [id, record] : batch.records) {
    records.push_back({.offset = Offset{std::ssize(records)},
                       .timestamp = timestamp,
                       .key = record->key,
                       .value = record->value,
                       .headers = {{kRecordIdHeader, ids.emplace_back(to_string(id))}}});
  }
  return build_batch(header, records);
}

// Returns the broker that has acknowledged the batch, and the batch's first offset.
std::pair<BrokerId, Offset> send_entered(DirectClient& client, const std::string& topic,
                                         const EnteredBatch& batch,
                                         const std::optional<BatchOwner>& owner) {
  Context& context = client.context();
  wire::ProduceRequest request;
  BatchHeader header;
  if (owner) {
    request.transactional_id = owner->transactional_id;
    header = owner->next_header(batch.partition, static_cast<std::int32_t>(batch.records.size()));
  }
  request.topics.push_back(
      {topic, {{batch.partition, pack_entered(batch, header, context.clock().unix_time_ms())}}});
  const TopicPartition partition{topic, batch.partition};
  std::pair<BrokerId, Offset> stored;
  client.ask(Addressee::leader(partition), "write to " + to_string(partition),
             [&](const BrokerStatus& leader, const CallOptions& patience) {
               request.timeout_ms = in_milliseconds(patience.timeout * 9 / 10);
               const auto answer =
                   call(context, leader, request, patience, kTransactionProduceVersion);
               if (answer.topics.empty() || answer.topics[0].partitions.empty())
                 throw_garbled_reply(leader);
               stored = {leader.id, answer.topics[0].partitions[0].base_offset};
               return first_error(answer.topics);
             });
  return stored;
}

}  // namespace

void write_batches(DirectClient& client, LedgerWriter& ledger, const std::string& topic,
                   const std::vector<NewRecord>& records, WritesByPartition& writes,
                   const std::optional<BatchOwner>& owner) {
  Context& context = client.context();
  const std::vector<EnteredBatch> batches = enter_batches(ledger, context.now(), records);
  for (const NewRecord& record : records) ++writes[record.partition].sent;
  auto batch = batches.begin();
  try {
    for (; batch != batches.end(); ++batch) {
      auto [broker, offset] = send_entered(client, topic, *batch, owner);
      for (const auto& [id, record] : batch->records) {
        ledger.acked(context.now(), id.index, broker, offset);
        writes[batch->partition].count_ack(broker, offset);
        offset = after(offset);
      }
      ledger.flush();
    }
  } catch (const RequestFailed& failure) {
    for (; batch != batches.end(); ++batch) {
      for (const auto& [id, record] : batch->records)
        ledger.failed(context.now(), id.index, failure.error);
      writes[batch->partition].failed += std::ssize(batch->records);
    }
    ledger.flush();
    throw;
  }
}

}  // namespace brokerlab::lab
