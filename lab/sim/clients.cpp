#include "lab/sim/clients.h"

#include "brokerd/log/records.h"
#include "brokerd/wire/fetch.h"
#include "brokerd/wire/list_offsets.h"
#include "brokerd/wire/metadata.h"
#include "brokerd/wire/produce.h"
#include "brokerd/wire/producer_ids.h"

namespace brokerlab::sim {
namespace {

constexpr std::int32_t kRequestWaitMs = 400;  // How long a broker may keep a request.
constexpr Milliseconds kClientTimeout{500};
constexpr Milliseconds kClientBackoff{100};
constexpr Milliseconds kProducerPauseMax{200};
constexpr std::size_t kRecordsPerBatchMax = 3;

// The answer for the one partition that was asked about, if it is no error.
template <class Response>
const typename Response::Partition* success_in(const std::optional<Response>& response) {
  if (!response || response->topics.empty() || response->topics[0].partitions.empty())
    return nullptr;
  const auto& answer = response->topics[0].partitions[0];
  return answer.error == Error::kNone ? &answer : nullptr;
}

}  // namespace

Values values_in(std::string_view batches) {
  Values values;
  while (const auto header = parse_intact_batch(batches)) {
    RecordReader reader(*header, batches);
    while (const Record* record = reader.next())
      values[record->offset] = record->value.value_or("");
    batches.remove_prefix(header->size);
  }
  return values;
}

ModelClient::ModelClient(Cluster& cluster, TopicPartition partition)
    : cluster_(cluster),
      partition_(std::move(partition)),
      client_(host().platform(), "model", kClientTimeout),
      timer_(host().loop) {
  host().loop.run([this] { go_on(Duration::zero()); });
}

void ModelClient::go_on(Duration delay) {
  timer_.start(delay, [this] {
    leader_ == kNoBroker ? find_leader() : send(client_, Cluster::address_of(leader_));
  });
}

void ModelClient::start_over() {
  leader_ = kNoBroker;
  go_on(host().dice.up_to(kClientBackoff));
}

void ModelClient::find_leader() {
  const BrokerId asked = cluster_.ids()[host().dice.below(cluster_.ids().size())];
  wire::MetadataRequest request{.allow_auto_topic_creation = false};
  request.topics.emplace().push_back({.name = partition_.topic});
  client_.call(Cluster::address_of(asked), request, [this](const auto& response) {
    if (!response) return start_over();
    for (const auto& described : response->topics.at(0).partitions) {
      if (described.index == partition_.index) leader_ = described.leader;
    }
    leader_ == kNoBroker ? start_over() : go_on(Duration::zero());
  });
}

void ModelProducer::send(PeerClient& client, const BrokerInfo& leader) {
  if (has_finished()) return;
  if (acks_ == wire::kAcksAll && producer_id_ == kNoProducerId) {
    return client.call(leader, wire::InitProducerIdRequest{}, [this](const auto& response) {
      if (!response || response->error != Error::kNone) return start_over();
      producer_id_ = response->producer_id;
      go_on(Duration::zero());
    });
  }
  if (batch_.empty()) fill_batch();
  const wire::ProduceRequest request{
      .acks = acks_,
      .timeout_ms = kRequestWaitMs,
      .topics = {{partition().topic, {{partition().index, batch_}}}}};
  client.call(leader, request, [this](const auto& response) {
    const auto* answer = success_in(response);
    if (answer == nullptr) return start_over();
    for (const auto& [delta, value] : values_in(std::exchange(batch_, {}).view())) {
      acknowledged_.emplace_back(answer->base_offset + raw(delta), value);
    }
    go_on(host().dice.up_to(kProducerPauseMax));
  });
}

void ModelProducer::fill_batch() {
  const auto first = static_cast<std::int32_t>(acknowledged_.size());
  std::vector<std::string> values(1 + host().dice.below(kRecordsPerBatchMax));
  std::vector<Record> records;
  for (std::int32_t i = 0; i < std::ssize(values); ++i) {
    values[i] = name_ + ' ' + std::to_string(first + i);
    const std::string& key = acks_ == wire::kAcksAll ? values[i] : name_;
    records.push_back({Offset{i}, host().loop.unix_time_ms(), key, values[i]});
  }
  BatchHeader header;
  if (producer_id_ != kNoProducerId) {
    header = {.producer_id = producer_id_, .producer_epoch = 0, .base_sequence = first};
  }
  batch_ = build_batch(header, records);
}

void ModelConsumer::send(PeerClient& client, const BrokerInfo& leader) {
  if (std::exchange(is_out_of_range_, false)) {
    const wire::ListOffsetsRequest::Partition earliest{.index = partition().index,
                                                       .timestamp = wire::kEarliestTimestamp};
    const wire::ListOffsetsRequest request{.topics = {{partition().topic, {earliest}}}};
    return client.call(leader, request, [this](const auto& response) {
      if (const auto* answer = success_in(response))
        position_ = std::max(position_, answer->offset);
      start_over();
    });
  }
  const wire::FetchRequest::Partition asked{
      .index = partition().index, .fetch_offset = position_, .bytes_max = 1 << 20};
  const wire::FetchRequest request{
      .wait_max_ms = kRequestWaitMs, .bytes_min = 1, .topics = {{partition().topic, {asked}}}};
  client.call(leader, request, [this](const auto& response) {
    const auto* answer = success_in(response);
    is_out_of_range_ =
        response && response->topics.at(0).partitions.at(0).error == Error::kOffsetOutOfRange;
    // Silence may mean that this broker has been left behind.
    if (answer == nullptr || answer->records.empty()) return start_over();
    std::string_view batches = answer->records.view();
    read_.merge(values_in(batches));
    while (const auto header = parse_batch_header(batches)) {  // Compaction may have emptied it.
      position_ = header->end_offset();
      batches.remove_prefix(header->size);
    }
    go_on(Duration::zero());
  });
}

}  // namespace brokerlab::sim
