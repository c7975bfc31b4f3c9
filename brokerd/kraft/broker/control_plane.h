// One broker's control plane in KRaft mode. Start here to read this folder.
//
// A starting broker does two things side by side:
//
//   It replays the metadata log.                     It registers (lifecycle.h).
//   When it has caught up, it recovers its logs.
//   It takes its roles, and follows (publisher.h).
//
// When both are done, it reports a new log folder (directory_reporter.h), and asks to be unfenced.
// Only when the controller has agreed does it open its port.
#pragma once
#include <map>
#include <optional>

#include "brokerd/api/call.h"
#include "brokerd/kraft/broker/directory_reporter.h"
#include "brokerd/kraft/broker/lifecycle.h"
#include "brokerd/kraft/broker/publisher.h"
#include "brokerd/kraft/broker/topic_creator.h"
#include "brokerd/log/meta_properties.h"
#include "brokerd/raft/raft_client.h"

namespace brokerlab::kraft {

// What a broker is given by its node. Raft must not have started yet.
struct NodeParts {
  raft::RaftClient& raft;
  MetadataLoader& loader;
  MetaProperties folder;
  EventId start_event = EventId::kNone;
};

class KraftControlPlane : public ControlPlane, private raft::LogListener {
 public:
  KraftControlPlane(BrokerContext& broker, const BrokerConfig& config, NodeParts node);

  [[nodiscard]] api::Routes routes();
  // Call it before join(). They must live until resign().
  void take_replicas(ReplicaManager& replicas, GroupCoordinator& groups);
  void keep_session_alive();

  void connect(Listener listener) override;
  void load_settings(Done done) override;
  void join(EventId cause) override;
  void hand_over(EventId cause, Done done) override;
  void resign(EventId cause) override;
  void leave(EventId cause) override;

  [[nodiscard]] const BrokerInfo* find_controller() const override;
  [[nodiscard]] bool is_controller() const override { return false; }
  void ask_controller(EventId cause, std::function<void(Decision&)> rule, Decided done) override;
  void create_topic(const TopicPlan& plan, EventId cause, Answer done) override;
  void change_settings(const SettingsChange& change, Answer done, Done try_again) override;
  void add_to_view(BrokerView& view, Metrics& metrics) const override;

 private:
  void on_leader_change(BrokerId leader, ControllerEpoch epoch, EventId cause) override;
  void on_new_image(const ImageDelta& delta);
  void publish(const ImageDelta& delta, EventId other_cause);
  void ask_to_be_unfenced_if_ready();

  BrokerContext& broker_;
  const BrokerConfig& config_;
  NodeParts node_;
  std::map<BrokerId, BrokerInfo> voters_;
  Done on_caught_up_;
  RoleCauses role_causes_;  // Of the changes that have not been published yet.
  ReplicaManager* replicas_ = nullptr;
  std::optional<Publisher> publisher_;  // It is set exactly when `replicas_` is.
  std::optional<Lifecycle> lifecycle_;  // It is set from connect() until the broker stops.
  DirectoryReporter directories_;
  ControllerChannel forwarding_;
  TopicCreator topic_creator_;
};

}  // namespace brokerlab::kraft
