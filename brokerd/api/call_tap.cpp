#include "brokerd/api/call_tap.h"

#include <algorithm>
#include <utility>

#include "brokerd/log/records.h"
#include "brokerd/wire/leader_and_isr.h"
#include "brokerd/wire/produce.h"
#include "brokerd/wire/quorum.h"
#include "brokerd/wire/stop_replica.h"

namespace brokerlab::api {
namespace {

// Clients and tools repeat these requests even when nothing happens. A fetch is idle until it
// carries news.
bool is_routine(wire::ApiKey api) {
  using enum wire::ApiKey;
  constexpr std::array kRoutine{kFetch,
                                kListOffsets,
                                kMetadata,
                                kOffsetCommit,
                                kOffsetFetch,
                                kFindCoordinator,
                                kHeartbeat,
                                kDescribeGroups,
                                kListGroups,
                                kApiVersions,
                                kDescribeConfigs,
                                kDescribeLogDirs,
                                kDescribeCluster,
                                kListPartitionReassignments,
                                kBrokerHeartbeat,
                                kDescribeQuorum,
                                kDescribeTopicPartitions};
  return std::ranges::count(kRoutine, api) > 0;
}

// A broker's client id is "broker-N@CLUSTER".
BrokerId broker_with_client_id(std::string_view client_id) {
  const std::size_t at = client_id.find('@');
  if (at == std::string_view::npos) return kNoBroker;
  return broker_of_actor(client_id.substr(0, at)).value_or(kNoBroker);
}

Offset end_of_batches(std::string_view batches) {
  Offset end = kNoOffset;
  while (const auto header = parse_batch_header(batches)) {
    end = header->end_offset();
    batches.remove_prefix(std::min<std::size_t>(header->size, batches.size()));
  }
  return end;
}

// Anybody can use the lab's client id. But the lab's own producers give each record a header with
// its place in their ledger.
bool has_ledger_id(std::string_view batch) {
  const auto header = parse_batch_header(batch);
  if (!header || std::cmp_not_equal(header->size, batch.size())) return false;
  RecordReader reader(*header, batch);
  const Record* const first = reader.next();
  return first != nullptr &&
         std::ranges::count(first->headers, kRecordIdHeader, &Record::Header::name) > 0;
}

}  // namespace

CallTap::CallTap(Tap& tap, const wire::RequestHeader& header)
    : tap_(tap), summary_{.time = tap.now(), .api = header.key} {
  const std::string_view client_id = header.client_id ? *header.client_id : std::string_view();
  if (header.key != wire::ApiKey::kProduce) summary_.peer = broker_with_client_id(client_id);
  if (summary_.peer != kNoBroker) return;
  if (tap.is_outside(client_id)) outside_client_ = client_id;
  summary_.client = TraceEntry::Name(outside_client_ ? client_id : kClientId);
}

TraceEntry CallTap::about(std::string_view topic, std::int32_t partition) const {
  TraceEntry entry = summary_;
  entry.set_partition(topic, partition);
  return entry;
}

void CallTap::trace_request(TraceEntry entry) {
  entry.kind = TraceEntry::Kind::kRequest;
  tap_.trace(entry);
  is_request_noted_ = true;
}

void CallTap::note_plain_request() {
  if (is_request_noted_) return;
  TraceEntry entry = summary_;
  entry.is_idle = is_routine(entry.api) ? 1 : 0;
  trace_request(entry);
}

void CallTap::note_request(const wire::ProduceRequest& request, const MetadataCache& /*metadata*/) {
  summary_.acks = request.acks;
  for (const auto& topic : request.topics) {
    for (const auto& [index, batch] : topic.partitions) {
      if (!outside_client_ && !has_ledger_id(batch.view())) outside_client_ = kClientId;
      TraceEntry& entry = replies_.emplace_back(about(topic.name, index));
      if (const auto header = parse_batch_header(batch.view()))
        entry.records = header->record_count;
      trace_request(entry);
    }
  }
}

void CallTap::note_request(const wire::LeaderAndIsrRequest& request,
                           const MetadataCache& /*metadata*/) {
  for (const auto& topic : request.topics) {
    for (const auto& partition : topic.partitions) {
      TraceEntry entry = about(topic.name, partition.index);
      entry.leader = partition.leader;
      entry.epoch = partition.leader_epoch;
      entry.set_brokers(partition.isr);
      trace_request(entry);
    }
  }
}

void CallTap::note_request(const wire::StopReplicaRequest& request,
                           const MetadataCache& /*metadata*/) {
  for (const auto& topic : request.topics) {
    for (const auto& partition : topic.partitions)
      trace_request(about(topic.name, partition.index));
  }
}

void CallTap::note_request(const wire::AlterPartitionRequest& request,
                           const MetadataCache& metadata) {
  note_proposals(request, [&](const Uuid& id) { return metadata.name_of(id).value_or(""); });
}

void CallTap::note_proposals(const wire::AlterPartitionRequest& request,
                             const std::function<std::string(const Uuid&)>& name_of_topic) {
  for (const auto& topic : request.topics) {
    const std::string name = name_of_topic(topic.id);
    for (const auto& partition : topic.partitions) {
      TraceEntry& entry = replies_.emplace_back(about(name, partition.index));
      entry.epoch = partition.leader_epoch;
      entry.set_brokers(partition.members());
      trace_request(entry);
    }
  }
}

// This response and the next list their partitions in the order of the request.
void CallTap::note_response(const wire::ProduceResponse& response) {
  auto entry = replies_.begin();
  for (const auto& topic : response.topics) {
    for (const auto& partition : topic.partitions) {
      if (entry == replies_.end()) return;
      entry->error = partition.error;
      if (partition.error == Error::kNone) {
        entry->from = partition.base_offset;
        entry->to = partition.base_offset + entry->records;
      }
      ++entry;
    }
  }
}

void CallTap::note_response(const wire::AlterPartitionResponse& response) {
  for (TraceEntry& entry : replies_) entry.error = response.error;
  auto entry = replies_.begin();
  for (const auto& topic : response.topics) {
    for (const auto& partition : topic.partitions) {
      if (entry != replies_.end()) (entry++)->error = partition.error;
    }
  }
}

void CallTap::note_response(const wire::FetchResponse& response) {
  summary_.error = response.error;
  for (const auto& topic : response.topics) {
    for (const auto& partition : topic.partitions) {
      if (partition.error == Error::kNone && !partition.diverging_epoch) continue;
      // While the quorum has no leader, every node asks again and again.
      if (partition.error != Error::kNone && topic.name == wire::kMetadataTopic) {
        summary_.error = partition.error;
        continue;
      }
      TraceEntry& entry = replies_.emplace_back(about(topic.name, partition.index));
      if (!is_request_noted_) trace_request(entry);
      entry.error = partition.error;
      if (!partition.diverging_epoch) continue;
      entry.epoch = partition.diverging_epoch->epoch;
      entry.to = partition.diverging_epoch->end;
    }
  }
}

void CallTap::note_acknowledgement(const Log& log, Offset from, Offset to) {
  if (!outside_client_) return;
  for (const EpochRange& range : log.epoch_ranges(from, to)) {
    if (summary_.acks == 0) {
      tap_.note_write(*outside_client_, 0, range);
    } else {
      told_.push_back(range);
    }
  }
}

void CallTap::note_wait(const Partition& leader, Offset end) {
  const std::optional<Leadership>& leadership = leader.leadership();
  if (!leadership || leader.log().high_watermark() >= end) return;
  BrokerList behind = maximal_isr(*leadership);
  std::erase_if(behind, [&](BrokerId member) {
    const auto follower = std::ranges::find(leadership->followers, member, &Follower::id);
    return follower == leadership->followers.end() || follower->log_end >= end;
  });
  TraceEntry entry{.to = end,
                   .high_watermark = leader.log().high_watermark(),
                   .api = summary_.api,
                   .error = leader.is_under_min_isr() ? Error::kNotEnoughReplicas : Error::kNone,
                   .kind = TraceEntry::Kind::kWait};
  entry.set_partition(leader.id().topic, leader.id().index);
  entry.set_brokers(behind);
  tap_.trace(entry);
}

bool CallTap::note_follower_progress(const Partition& leader, BrokerId follower,
                                     Offset fetch_offset) {
  const std::optional<Leadership>& leadership = leader.leadership();
  if (!leadership) return false;
  const auto known = std::ranges::find(leadership->followers, follower, &Follower::id);
  if (known != leadership->followers.end() && known->log_end == fetch_offset) return false;
  TraceEntry entry = about(leader.id().topic, leader.id().index);
  entry.from = fetch_offset;
  trace_request(entry);
  return true;
}

void CallTap::note_records_sent(const Log& log, Offset fetch_offset, const Bytes& batches) {
  if (batches.empty()) return;
  TraceEntry& entry = replies_.emplace_back(about(log.id().topic, log.id().index));
  entry.from = fetch_offset;
  if (!is_request_noted_) trace_request(entry);
  entry.to = end_of_batches(batches.view());
  entry.high_watermark = log.high_watermark();
  if (!outside_client_) return;
  for (const EpochRange& range : log.epoch_ranges(entry.from, entry.to)) told_.push_back(range);
}

std::function<void()> CallTap::take_reply_notes() {
  note_plain_request();
  if (replies_.empty()) replies_.emplace_back(summary_).is_idle = is_routine(summary_.api) ? 1 : 0;
  return [&tap = tap_, client = std::move(outside_client_).value_or(""), told = std::move(told_),
          replies = std::move(replies_)]() mutable {
    const TraceEntry& first = replies.front();
    for (const EpochRange& range : told) {
      if (first.api == wire::ApiKey::kFetch) {
        tap.note_read(client, range);
      } else {
        tap.note_write(client, first.acks, range);
      }
    }
    const Duration waited = tap.now() - first.time;
    for (TraceEntry& entry : replies) {
      entry.kind = TraceEntry::Kind::kReply;
      entry.waited = waited;
      tap.trace(entry);
    }
  };
}

}  // namespace brokerlab::api
