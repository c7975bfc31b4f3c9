// All that the active controller decides in answer to one request or one timer. A rule reads the
// image, and adds records here. They become one batch of the metadata log. Kafka: ControllerResult.
//
// Each record is applied to the controller's own image at once, so that the next step and the next
// rule see it. Nobody else sees it before it is committed.
#pragma once
#include <functional>
#include <map>

#include "brokerd/config/settings.h"
#include "brokerd/kraft/controller/partition_change.h"
#include "brokerd/kraft/metadata/cluster_image.h"
#include "brokerd/seam/platform.h"

namespace brokerlab::kraft {

// What the active controller knows of a registered broker, apart from the log.
struct BrokerSession {
  std::optional<Instant> last_heartbeat;  // Nothing before the first, and after the session's end.
  Offset metadata_offset = kNoOffset;     // How far the broker has said that it has replayed.
  // During a controlled shutdown, the last record that the other brokers must replay first.
  std::optional<Offset> hand_over_offset;
};

// A controller begins with this when it becomes active, and throws it away when that ends.
struct ActiveState {
  ClusterImage image;  // With the records that have been appended, committed or not.
  std::map<BrokerId, BrokerSession> sessions;
};

struct ControllerContext {
  BrokerId id = kNoBroker;
  std::string cluster_id;
  const Settings& settings;  // Only those of its server.properties.
  Platform platform;
};

class ControllerResult {
 public:
  // The first record will get the offset `first_offset`.
  ControllerResult(const ControllerContext& context, ActiveState& state, Offset first_offset,
                   EventId cause);

  void add(AnyRecord record);  // The only way in which a rule changes the metadata.

  // Moves a partition towards a goal, and returns whether that took a record. `excluded` may not
  // lead.
  bool change(const PartitionImage& partition, const PartitionGoal& goal,
              BrokerId excluded = kNoBroker);
  // The election that the topic's settings ask for.
  [[nodiscard]] Election usual_election(const std::string& topic) const;
  // The folders in which these brokers would keep a new replica.
  [[nodiscard]] std::vector<Uuid> default_directories(const BrokerList& brokers) const;

  [[nodiscard]] bool is_registered_as(BrokerId broker, BrokerEpoch epoch) const;
  // Those of its server.properties, and on top of them those that are in the metadata.
  [[nodiscard]] Settings dynamic_settings() const;
  [[nodiscard]] Offset next_offset() const { return first_offset_ + std::ssize(entries_); }
  [[nodiscard]] std::vector<LogEntry>& entries() { return entries_; }

  const ControllerContext& controller;
  const ClusterImage& image;
  std::map<BrokerId, BrokerSession>& sessions;
  Origin origin;        // It goes with each record that is added from now on.
  std::string summary;  // It completes the sentence "Controller 101 has decided to ...".

 private:
  [[nodiscard]] std::string topic_setting(const std::string& topic, const std::string& key) const;
  [[nodiscard]] std::size_t min_isr(const std::string& topic) const;

  ClusterImage& writable_;
  Offset first_offset_;
  std::vector<LogEntry> entries_;
};

using QuorumRule = std::function<void(ControllerResult&)>;

}  // namespace brokerlab::kraft
