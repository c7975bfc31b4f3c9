// One broker's control plane in ZooKeeper mode. Start here to read this folder.
//
// The broker's membership of the cluster changes in only these ways:
//
//   From          To            When
//   connecting    not joined    The registry has answered, and the cluster has an id.
//   not joined    registering   join() is called.
//   registering   registered    Its ephemeral znode has been created. It is now a candidate.
//   registered    registering   It learns that its session has expired.
//   connecting    refused       The registry has not answered in time.
//   registering   refused       Another process has its id or its address.
#pragma once
#include <optional>

#include "brokerd/api/call.h"
#include "brokerd/config/broker_config.h"
#include "brokerd/zookeeper/candidacy.h"
#include "brokerd/zookeeper/config_watcher.h"
#include "brokerd/zookeeper/controlled_shutdown.h"
#include "brokerd/zookeeper/reachability_probe.h"

namespace brokerlab::zookeeper {

class ZooKeeperControlPlane : public ControlPlane {
 public:
  ZooKeeperControlPlane(BrokerContext& broker, const BrokerConfig& config);

  [[nodiscard]] api::Routes routes();

  void connect(Listener listener) override;
  void load_settings(Done done) override;
  void join(EventId cause) override;
  void hand_over(EventId cause, Done done) override;
  void resign(EventId cause) override;
  void leave(EventId cause) override;

  [[nodiscard]] const BrokerInfo* find_controller() const override;
  [[nodiscard]] bool is_controller() const override;
  void ask_controller(EventId cause, ControllerRule rule, Decided done) override;
  void create_topic(const TopicPlan& plan, EventId cause, Answer done) override;
  void change_settings(const SettingsChange& change, Answer done, Done try_again) override;
  void add_to_view(BrokerView& view, Metrics& metrics) const override;

 private:
  void on_registered(BrokerEpoch epoch, EventId cause);
  void on_session_expired(EventId cause);
  void on_watch(const shm::Notification& notification);

  BrokerContext& broker_;
  const BrokerConfig& config_;
  Listener listener_;
  bool is_registering_ = false;  // At most one registration is under way.
  Timer connection_timer_;
  ConfigWatcher configs_;
  BrokerInfo last_controller_{kNoBroker};
  std::optional<ReachabilityProbe> probe_;  // It is set only while the broker is registered.
  std::optional<ControlledShutdown> shutdown_;
  Candidacy candidacy_;
};

}  // namespace brokerlab::zookeeper
