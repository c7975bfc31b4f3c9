// DeleteRecords and DescribeLogDirs: an operator frees disk space, or asks what uses it.
#include <algorithm>
#include <set>

#include "brokerd/api/dispatch.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/delete_records.h"
#include "brokerd/wire/describe_log_dirs.h"

namespace brokerlab::api {
namespace {

struct PendingDeletion {
  TopicPartition id;
  Offset start;
  wire::DeleteRecordsResponse::Partition* result;
};

Error delete_records(Services services, const TopicPartition& id, Offset& start) {
  if (is_internal_topic(id.topic)) return Error::kInvalidTopicException;
  const auto [leader, error] = services.replicas.find_leader(id);
  if (leader == nullptr) return error;
  Log& log = leader->log();
  if (!log.config().deletes) return Error::kPolicyViolation;
  if (start == wire::kUpToHighWatermark) start = log.high_watermark();
  if (start < Offset{0} || start > log.high_watermark()) return Error::kOffsetOutOfRange;
  log.raise_start(start, "DeleteRecords");
  services.replicas.logs().checkpoint_soon();
  return Error::kNone;
}

// Followers learn the new start from their fetches. Dead ones are not waited for.
bool has_reached_followers(Services services, const PendingDeletion& pending) {
  const auto [leader, error] = services.replicas.find_leader(pending.id);
  if (leader == nullptr) {
    pending.result->error = error;
    return true;
  }
  Offset lowest = leader->log().start();
  for (const Follower& follower : leader->leadership()->followers) {
    if (services.broker.metadata.is_alive(follower.id))
      lowest = std::min(lowest, follower.log_start);
  }
  if (lowest >= pending.start) *pending.result = {pending.id.index, lowest};
  return lowest >= pending.start;
}

void handle_delete_records(Services services, Call<wire::DeleteRecordsRequest>::Pointer call) {
  std::vector<PendingDeletion> pending;
  std::vector<TopicPartition> watched;
  for (const auto& topic : call->request.topics) {
    auto& results = call->response.topics.emplace_back(topic.name).partitions;
    results.reserve(topic.partitions.size());  // `pending` points into it.
    for (auto [index, start] : topic.partitions) {
      results.push_back({index, kNoOffset, delete_records(services, {topic.name, index}, start)});
      if (results.back().error != Error::kNone) continue;
      results.back().error = Error::kRequestTimedOut;
      pending.push_back({watched.emplace_back(topic.name, index), start, &results.back()});
    }
  }
  auto all_reached = [services, pending]() mutable {
    std::erase_if(pending, std::bind_front(has_reached_followers, services));
    return pending.empty();
  };
  services.replicas.purgatory().park({all_reached, [call] { call->reply(); }}, watched,
                                     Milliseconds{call->request.timeout_ms});
}

void handle_describe_log_dirs(Services services, Call<wire::DescribeLogDirsRequest>::Pointer call) {
  const auto& asked = call->request.topics;
  const std::set<TopicPartition> wanted =
      asked ? wire::partitions_in(*asked) : std::set<TopicPartition>{};
  const Disk::Volume volume = services.broker.platform.disk.volume();
  auto& folder = call->response.folders.emplace_back();
  folder = {
      .path = volume.path, .total_bytes = volume.total_bytes, .usable_bytes = volume.usable_bytes};
  for (const auto& [id, log] : services.replicas.logs().logs()) {
    if (asked && !wanted.contains(id)) continue;
    wire::topic_entry(folder.topics, id.topic).partitions.push_back({id.index, log->size()});
  }
  call->reply();
}

}  // namespace

Routes storage_routes() { return {route(handle_delete_records), route(handle_describe_log_dirs)}; }

}  // namespace brokerlab::api
