// Tells the controller in which log folder this broker keeps its replicas, if the metadata names
// another. That happens after a wipe. Until then the broker cannot be elected for those partitions.
// Kafka: AssignmentsManager.
#pragma once
#include <functional>
#include <set>
#include <vector>

#include "brokerd/kraft/broker/controller_channel.h"
#include "brokerd/kraft/metadata/cluster_image.h"

namespace brokerlab::kraft {

class DirectoryReporter {
 public:
  // `on_reported` is called each time that the controller has accepted a report.
  DirectoryReporter(BrokerContext& broker, const ClusterImage& image, const Uuid& directory,
                    EventId cause, std::function<void()> on_reported);

  // Looks at these partitions too. Call it also when the broker has registered.
  void review(const std::vector<TopicPartition>& changed);
  [[nodiscard]] bool is_done() const { return unreported_.empty() && !is_sending_; }
  void follow_controller() { channel_.follow_controller(); }

 private:
  [[nodiscard]] bool is_elsewhere(const TopicPartition& id) const;
  void send();

  BrokerContext& broker_;
  const ClusterImage& image_;
  Uuid directory_;
  EventId cause_;
  std::function<void()> on_reported_;
  ControllerChannel channel_;
  std::set<TopicPartition> unreported_;
  bool is_sending_ = false;
  Timer retry_;
};

}  // namespace brokerlab::kraft
