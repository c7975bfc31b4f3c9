#include "brokerd/transactions/transaction_records.h"

#include "brokerd/wire/headers.h"
#include "brokerd/wire/write_txn_markers.h"

namespace brokerlab {
namespace {

constexpr std::int16_t kTaggedValueVersion = 1;

struct TransactionKey {
  std::int16_t version = 0;
  std::string transactional_id;
  static void describe(auto& wire, auto& self) {
    wire.field(self.version);
    wire.field(self.transactional_id);
  }
};

struct TransactionValue {
  std::int16_t version = 0;
  ProducerEpoch producer;
  std::int32_t timeout_ms = 0;
  TransactionState state = TransactionState::kEmpty;
  std::optional<std::vector<wire::Topic<std::int32_t>>> topics;
  std::int64_t update_time_ms = -1;
  std::int64_t start_time_ms = -1;
  std::optional<std::int64_t> previous_producer_id;
  std::optional<std::int64_t> next_producer_id;
  std::optional<std::int16_t> transaction_version;
  static void describe(auto& wire, auto& self) {
    wire.field(self.version);
    wire.field(self.producer.id);
    wire.field(self.producer.epoch);
    wire.field(self.timeout_ms);
    wire.field(self.state);
    wire.field(self.topics);
    wire.field(self.update_time_ms);
    wire.field(self.start_time_ms);
    wire.tagged(0, self.previous_producer_id);
    wire.tagged(1, self.next_producer_id);
    wire.tagged(2, self.transaction_version);
  }
};

std::optional<Transaction> parse_transaction_value(std::string_view bytes) {
  if (bytes.size() < sizeof(std::int16_t)) return std::nullopt;
  const auto version = wire::load<std::int16_t>(bytes.data());
  if (version < 0 || version > kTaggedValueVersion) return std::nullopt;
  const auto value = wire::decode<TransactionValue>(
      wire::Reader(Bytes::copy_of(bytes), version, version == kTaggedValueVersion));
  if (!value || value->state < TransactionState::kEmpty ||
      value->state > TransactionState::kCompleteAbort ||
      (value->state == TransactionState::kOngoing && value->producer.epoch == INT16_MAX)) {
    return std::nullopt;
  }
  const bool is_newer = value->transaction_version >= wire::kNewerTransactionVersion;
  return Transaction{
      .producer = value->producer,
      .timeout_ms = value->timeout_ms,
      .state = value->state,
      .partitions =
          value->topics ? wire::partitions_in(*value->topics) : std::set<TopicPartition>{},
      .start_time_ms = value->start_time_ms,
      .update_time_ms = value->update_time_ms,
      .protocol = is_newer ? TransactionProtocol::kNewer : TransactionProtocol::kOlder,
      .previous_producer_id = value->previous_producer_id.value_or(kNoProducerId),
      .next_producer_id = value->next_producer_id.value_or(kNoProducerId)};
}

}  // namespace

std::string transaction_key(const std::string& transactional_id) {
  wire::Writer writer(0, false);
  writer.field(TransactionKey{0, transactional_id});
  return writer.finish_text();
}

std::string transaction_value(const Transaction& transaction,
                              TransactionProtocol cluster_protocol) {
  const bool has_tags = cluster_protocol == TransactionProtocol::kNewer;
  TransactionValue value{.version = has_tags ? kTaggedValueVersion : std::int16_t{0},
                         .producer = transaction.producer,
                         .timeout_ms = transaction.timeout_ms,
                         .state = transaction.state,
                         .update_time_ms = transaction.update_time_ms,
                         .start_time_ms = transaction.start_time_ms};
  if (transaction.state != TransactionState::kEmpty)
    value.topics = wire::by_topic(transaction.partitions);
  if (transaction.previous_producer_id != kNoProducerId)
    value.previous_producer_id = transaction.previous_producer_id;
  if (transaction.next_producer_id != kNoProducerId)
    value.next_producer_id = transaction.next_producer_id;
  if (transaction.protocol == TransactionProtocol::kNewer)
    value.transaction_version = wire::kNewerTransactionVersion;
  wire::Writer writer(value.version, has_tags);
  writer.field(value);
  return writer.finish_text();
}

bool replay_transaction(StoredTransactions& transactions, std::string_view key_bytes,
                        std::optional<std::string_view> value) {
  const auto key = wire::decode<TransactionKey>(wire::Reader(Bytes::copy_of(key_bytes), 0, false));
  if (!key || key->version != 0) return false;
  if (!value) {
    transactions.erase(key->transactional_id);
    return true;
  }
  auto transaction = parse_transaction_value(*value);
  if (transaction) transactions[key->transactional_id] = std::move(*transaction);
  return transaction.has_value();
}

}  // namespace brokerlab
