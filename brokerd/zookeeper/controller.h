// The controller in ZooKeeper mode. An object of this class lives for one controller epoch: from
// the election that it won until it resigns. Kafka: KafkaController.
//
// It runs one task at a time, and each task goes through these steps:
//
//   read the znodes --> decide --> store the records --> journal and announce --> next task
//                                         |
//                                         +-- the registry refuses --> resign
//
// While the registry is out of reach, the controller waits in the step that reads or stores.
#pragma once
#include <deque>
#include <functional>
#include <optional>

#include "brokerd/metadata/broker_view.h"
#include "brokerd/zookeeper/announcer.h"
#include "brokerd/zookeeper/controller_store.h"

namespace brokerlab::zookeeper {

class Controller {
 public:
  struct Term {
    ControllerEpoch epoch;
    std::int32_t epoch_node_version = 0;
    EventId election = EventId::kNone;
  };
  using Done = ControlPlane::Decided;

  // The function must destroy the controller.
  using StepDown = std::function<void(EventId cause, const std::string& reason)>;

  Controller(BrokerContext& broker, Term term, StepDown step_down);
  ~Controller();

  // While the controller waits for the registry, callers time out and ask again. When more than
  // this many requests wait, the oldest is answered as if the controller had resigned.
  static constexpr std::ptrdiff_t kRequestsWaitingMax = 256;

  void submit(EventId cause, ControllerRule rule, Done done);
  void on_watch(const shm::Notification& notification);
  // With no topic, it is the broker's settings that have changed.
  void on_settings_changed(EventId cause, const std::optional<std::string>& topic);

  [[nodiscard]] ControllerEpoch epoch() const { return image_.controller_epoch; }
  void add_to_view(BrokerView& view, Metrics& metrics) const;

 private:
  struct Task {
    std::function<void()> start;  // It must lead to finish_task, at once or later.
    Done done;
    bool is_request = false;
  };
  using Subject = ControllerStore::Subject;

  [[nodiscard]] Task task_for(EventId cause, ControllerRule rule, Done done = nullptr);
  void enqueue(Task task);
  void start_next_task();
  void finish_task();
  // Runs the rule, records and announces the decision, and goes on with `then`.
  void carry_out(EventId cause, const ControllerRule& rule, std::function<void()> then);
  void carry_out(EventId cause, const ControllerRule& rule);
  void step_down(EventId cause, const std::string& reason);
  void journal(Decision& decision);

  void recover(EventId cause);
  void add_topics(const ControllerStore::NewTopics& topics);
  void refresh(Subject subject);
  void refresh_brokers(const ControllerStore::Registrations& registered);
  void refresh_topics(const ControllerStore::NewTopics& topics);
  void refresh_reachability(const ReachabilityReports& reports, EventId cause);
  void set_unreachable(std::set<BrokerId> unreachable, std::size_t brokers, EventId cause);
  void schedule_balance_check(Duration delay);

  BrokerContext& broker_;
  StepDown step_down_;
  MetadataImage image_;  // It has no settings: the rules read those from the broker.
  ClusterState cluster_{image_};
  TopicDeletions deletions_;
  ControllerStore store_;
  Announcer announcer_;
  std::deque<Task> tasks_;        // Only the first is running.
  std::set<Subject> to_refresh_;  // Each has one task in the queue that has not started.
  // It is set only while the running task's records are being stored.
  std::optional<Decision> decision_;
  bool unclean_by_default_;
  Timer next_task_;
  Timer balance_check_;
};

}  // namespace brokerlab::zookeeper
