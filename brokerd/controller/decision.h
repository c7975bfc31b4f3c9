// All that the controller decides in answer to one event. A rule reads the image, and returns its
// result here as records. Kafka: ControllerResult.
//
// Each record is applied to the image at once, so that the next step of the rule sees it. Nothing
// leaves the controller until the records have been stored. If they cannot be stored, the
// controller resigns, and its image is thrown away.
#pragma once
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "brokerd/config/settings.h"
#include "brokerd/controller/cluster_state.h"
#include "brokerd/events/controller.h"

namespace brokerlab {

// Why a replica must stop copying: its broker is leaving, or it is no longer in the replica list.
enum class StopReason { kOffline, kRemoved };

class Decision {
 public:
  // `state.image` must be `writable`.
  Decision(MetadataImage& writable, ClusterState& state, Settings& broker_settings,
           EventId trigger = EventId::kNone);

  // The only way in which a rule changes the metadata.
  void record(MetadataRecord change);
  // Records `next` with its partition epoch and the controller epoch, and notes the event.
  void set_state(const PartitionImage& partition, LeaderAndIsr next, Event why);
  void note(const PartitionImage& partition, Event event);

  [[nodiscard]] const MetadataRecords& records() const { return records_; }
  // The partitions to which the records give a new leader epoch.
  [[nodiscard]] const std::set<TopicPartition>& in_new_epoch() const { return in_new_epoch_; }

  const MetadataImage& image;
  ClusterState& cluster;
  Settings& settings;
  EventId cause;

  std::vector<Event> events;  // They go into the journal once the records have been stored.
  std::map<BrokerId, std::map<TopicPartition, StopReason>> stopped_replicas;
  std::int64_t unclean_elections = 0;

 private:
  MetadataImage& writable_;
  MetadataRecords records_;
  std::set<TopicPartition> in_new_epoch_;
};

// The facts for the event that goes with `set_state(partition, next, ...)`.
[[nodiscard]] event::PartitionChange change_to(const PartitionImage& partition,
                                               const LeaderAndIsr& next);

using ControllerRule = std::function<void(Decision&)>;

}  // namespace brokerlab
