// WriteTxnMarkers. A marker is an acks=all write, and the last stable offset passes its transaction
// when the high watermark passes the marker. Kafka: KafkaApis.handleWriteTxnMarkersRequest.
#include <fmt/core.h>

#include "brokerd/api/dispatch.h"
#include "brokerd/coordinator/group_coordinator.h"
#include "brokerd/events/transaction.h"
#include "brokerd/wire/write_txn_markers.h"

namespace brokerlab::api {
namespace {

void write_marker(Services services, const TopicPartition& id, const Marker& marker,
                  bool raises_epoch, const std::function<void(Error)>& done) {
  if (!services.replicas.has_log(id)) return done(Error::kUnknownTopicOrPartition);
  const auto [leader, error] = services.replicas.find_leader(id);
  if (leader == nullptr) return done(error);
  if (leader->is_under_min_isr()) return done(Error::kNotEnoughReplicas);
  if (marker.producer_id < 0 || marker.producer_epoch < 0) return done(Error::kUnknownServerError);
  Platform& platform = services.broker.platform;
  if (const auto refusal = leader->log().producers().check_marker(marker, raises_epoch)) {
    platform.journal.record(
        {.what = event::MarkerRefused{marker.producer_id, to_string(refusal->error)},
         .partition = id,
         .text = fmt::format("The leader of {} refuses a marker for producer {}. {}", to_string(id),
                             marker.producer_id, refusal->message)});
    return done(refusal->error);
  }
  const Offset end =
      leader->append(build_marker(marker, platform.clock.unix_time_ms())).end_offset();
  if (platform.disk.failure()) return done(Error::kKafkaStorageError);
  services.replicas.await_replication(
      id, end, services.broker.settings.milliseconds("request.timeout.ms"), [=](Error outcome) {
        if (outcome == Error::kNone) services.groups.end_transaction(id, marker);
        done(outcome);
      });
}

void handle_write_markers(Services services, Call<wire::WriteTxnMarkersRequest>::Pointer call) {
  std::size_t count = 0;
  for (const auto& asked : call->request.markers) {
    auto& answer = call->response.markers.emplace_back(asked.producer_id);
    for (const TopicPartition& id : wire::partitions_in(asked.topics)) {
      wire::topic_entry(answer.topics, id.topic).partitions.push_back({id.index});
      ++count;
    }
  }
  const auto one_done = after_count(count + 1, [call] { call->reply(); });
  auto answer = call->response.markers.begin();
  for (const auto& asked : call->request.markers) {
    const Marker marker{asked.producer_id, asked.producer_epoch, asked.commit,
                        asked.coordinator_epoch};
    const bool raises_epoch = asked.transaction_version >= wire::kNewerTransactionVersion;
    for (auto& topic : (answer++)->topics) {
      for (wire::PartitionOutcome& outcome : topic.partitions) {
        write_marker(services, {topic.name, outcome.index}, marker, raises_epoch,
                     [&outcome, one_done](Error error) {
                       outcome.error = error;
                       one_done();
                     });
      }
    }
  }
  one_done();
}

}  // namespace

Routes marker_routes(ClusterMode mode) {
  const Route markers = route(handle_write_markers);
  return {mode == ClusterMode::kKraft ? markers.up_to(wire::kKraftWriteTxnMarkersVersion)
                                      : markers};
}

}  // namespace brokerlab::api
