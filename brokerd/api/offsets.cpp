// ListOffsets and OffsetForLeaderEpoch: questions about places in a log.
#include "brokerd/api/dispatch.h"
#include "brokerd/wire/list_offsets.h"
#include "brokerd/wire/offset_for_leader_epoch.h"

namespace brokerlab::api {
namespace {

using ListCall = Call<wire::ListOffsetsRequest>;

// Kafka: Partition.fetchOffsetForTimestamp.
wire::ListOffsetsResponse::Partition list_offset(Services services, const ListCall& call,
                                                 const std::string& topic,
                                                 const wire::ListOffsetsRequest::Partition& asked) {
  if (!is_known(call.request.isolation_level)) return {asked.index, Error::kUnknownServerError};
  const TopicPartition id{topic, asked.index};
  const auto [partition, error] =
      call.request.replica_id == wire::kDebuggingReplica
          ? services.replicas.find_replica(id, asked.current_leader_epoch)
          : services.replicas.find_leader(id, asked.current_leader_epoch);
  if (partition == nullptr) return {asked.index, error};
  Log& log = partition->log();
  const auto found_at = [&](TimedOffset at) -> wire::ListOffsetsResponse::Partition {
    return {asked.index, Error::kNone, at.timestamp, at.offset,
            log.epochs().epoch_at(at.offset).value_or(kNoLeaderEpoch)};
  };
  if (asked.timestamp == wire::kEarliestTimestamp) return found_at({.offset = log.start()});

  const bool is_client = call.request.replica_id == kNoBroker;
  const bool reads_committed = call.request.isolation_level == wire::Isolation::kReadCommitted;
  const Offset readable_end = reads_committed ? log.last_stable_offset() : log.high_watermark();
  const Offset limit = is_client ? readable_end : log.end();
  if (asked.timestamp != wire::kLatestTimestamp) {
    const bool wants_newest = asked.timestamp == wire::kMaxTimestamp && call.version() >= 7;
    if (asked.timestamp < 0 && !wants_newest) return {asked.index, Error::kUnsupportedVersion};
    const auto at = log.find_time(wants_newest ? log.max_timestamp() : asked.timestamp);
    if (services.broker.platform.disk.failure()) return {asked.index, Error::kKafkaStorageError};
    if (at && at->offset < limit) return found_at(*at);
  }
  // A new leader's high watermark may be behind one that the old leader has already reported.
  if (is_client && log.high_watermark() < partition->leadership()->epoch_start) {
    return {asked.index,
            call.version() >= 5 ? Error::kOffsetNotAvailable : Error::kLeaderNotAvailable};
  }
  if (asked.timestamp != wire::kLatestTimestamp) return {asked.index};
  return {asked.index, Error::kNone, kNoTimestamp, limit, partition->leader_epoch()};
}

void handle_list_offsets(Services services, ListCall::Pointer call) {
  std::map<std::pair<std::string_view, std::int32_t>, int> mentions;
  for (const auto& topic : call->request.topics) {
    for (const auto& asked : topic.partitions) ++mentions[{topic.name, asked.index}];
  }
  for (const auto& topic : call->request.topics) {
    auto& results = call->response.topics.emplace_back(topic.name).partitions;
    for (const auto& asked : topic.partitions) {
      int& count = mentions[{topic.name, asked.index}];
      if (count > 1) {
        results.push_back({asked.index, Error::kInvalidRequest});
        if (services.broker.is_kraft()) count = 0;  // Kafka 4 says that only once.
      } else if (count == 1) {
        results.push_back(list_offset(services, *call, topic.name, asked));
      }
    }
  }
  call->reply();
}

void handle_epoch_end(Services services, Call<wire::OffsetForLeaderEpochRequest>::Pointer call) {
  for (const auto& topic : call->request.topics) {
    auto& results = call->response.topics.emplace_back(topic.name).partitions;
    for (const auto& asked : topic.partitions) {
      const auto [leader, error] =
          services.replicas.find_leader({topic.name, asked.index}, asked.current_leader_epoch);
      EpochEnd found{kNoLeaderEpoch, kNoOffset};
      if (leader != nullptr) {
        found =
            leader->log().epochs().end_of(asked.leader_epoch, leader->log().end()).value_or(found);
      }
      results.push_back({error, asked.index, found.epoch, found.end});
    }
  }
  call->reply();
}

}  // namespace

Routes offset_routes() { return {route(handle_list_offsets), route(handle_epoch_end)}; }

}  // namespace brokerlab::api
