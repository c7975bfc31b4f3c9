// The control plane keeps the cluster's metadata and its list of brokers. This is all that the rest
// of a broker knows of it. zookeeper/ and kraft/broker/ implement it.
#pragma once
#include <functional>
#include <optional>
#include <string>

#include "brokerd/base/event.h"
#include "brokerd/config/properties.h"
#include "brokerd/metadata/broker_info.h"
#include "brokerd/metadata/broker_view.h"
#include "brokerd/metadata/leader_and_isr.h"
#include "brokerd/metadata/metrics.h"
#include "brokerd/wire/configs.h"

namespace brokerlab {

class Decision;

struct TopicPlan {
  std::string name;
  TopicInfo info;
  Properties overrides;
  // With KRaft the controller places the replicas. `info` is then empty, and these two are used.
  std::int32_t partition_count = -1;
  std::int16_t replication_factor = -1;
};

struct SettingsChange {
  wire::ResourceType type{};
  std::string name;  // A topic's name, a broker's id, or empty for the default of all brokers.
  // It is given the stored settings, and either changes them or says why it will not.
  std::function<std::optional<Refusal>(Properties&)> edit;
  bool validate_only = false;
  EventId cause = EventId::kNone;
};

class ControlPlane {
 public:
  using Done = std::function<void()>;
  using Answer = std::function<void(std::optional<Refusal>)>;
  // `recorded` is false if this broker is not the controller, or resigned before it had finished.
  // In the second case, all of the decision, a part of it or none of it may have been stored.
  using Decided = std::function<void(bool recorded)>;

  struct Listener {
    std::function<void(const std::string& cluster_id)> on_cluster_found;
    Done on_joined;  // It is called again each time the broker has had to join again.
    std::function<void(const std::string& reason)> on_refused;  // The broker must exit.
  };

  virtual ~ControlPlane() = default;

  // A starting broker calls these three in this order, and waits for the result of each.
  virtual void connect(Listener listener) = 0;
  virtual void load_settings(Done done) = 0;  // Brings BrokerContext::settings up to date.
  virtual void join(EventId cause) = 0;

  // A stopping broker calls these three in this order. It may leave out any of them.
  virtual void hand_over(EventId cause, Done done) = 0;  // Tries to move its leaderships to others.
  virtual void resign(
      EventId cause) = 0;  // From now on it takes no role, and is not the controller.
  virtual void leave(EventId cause) = 0;

  // Where this broker believes the controller to be, or null if it knows of none.
  [[nodiscard]] virtual const BrokerInfo* find_controller() const = 0;
  // With KRaft no broker is the controller, even if its process is. It forwards such requests.
  [[nodiscard]] virtual bool is_controller() const = 0;
  // If this broker is the controller, it runs the rule and stores the records that the rule makes.
  virtual void ask_controller(EventId cause, std::function<void(Decision&)> rule, Decided done) = 0;

  virtual void create_topic(const TopicPlan& plan, EventId cause, Answer done) = 0;
  // If another change was stored first, it calls `try_again` instead of `done`.
  virtual void change_settings(const SettingsChange& change, Answer done, Done try_again) = 0;

  virtual void add_to_view(BrokerView& view, Metrics& metrics) const = 0;
};

}  // namespace brokerlab
