// A broker's side of its membership: it registers, sends heartbeats, and asks to be unfenced and to
// stop. Kafka: BrokerLifecycleManager.
//
//   From          To            When
//   registering   registering   The controller refuses, or does not answer. It asks again.
//   registering   refused       initial.broker.registration.timeout.ms has passed.
//   registering   starting      The controller has given it a broker epoch.
//   starting      running       It has asked to be unfenced, and the controller has agreed.
//   running       stopping      begin_shutdown() is called.
//   stopping      released      The controller lets it go, or five minutes have passed.
//
// A running broker never registers again, and takes no notice of being fenced. Its next heartbeat
// that arrives undoes the fencing.
#pragma once
#include <functional>

#include "brokerd/config/broker_config.h"
#include "brokerd/kraft/broker/controller_channel.h"
#include "brokerd/kraft/metadata/loader.h"
#include "brokerd/wire/broker_heartbeat.h"

namespace brokerlab::kraft {

class Lifecycle {
 public:
  struct Listener {
    std::function<void()> on_registered;
    std::function<void()> on_unfenced;  // It is called only the first time.
    std::function<void(const std::string& reason)> on_refused;
  };

  // It begins to register. It must be made before the logs are loaded.
  Lifecycle(BrokerContext& broker, const BrokerConfig& config, const MetadataLoader& loader,
            const Uuid& directory, EventId cause, Listener listener);

  [[nodiscard]] bool has_replayed_registration() const;
  void ask_to_be_unfenced();
  void begin_shutdown(EventId cause, std::function<void()> released);
  void follow_controller();
  void send_heartbeat_if_overdue();  // See Node::keep_session_alive.

 private:
  enum class State : std::int8_t { kRegistering, kStarting, kRunning, kStopping, kReleased };

  void send_after(Duration delay);
  void send_at_once();
  void send();
  [[nodiscard]] wire::BrokerHeartbeatRequest next_heartbeat();
  void on_registration_response(const std::optional<wire::BrokerRegistrationResponse>& response);
  void on_heartbeat_response(const wire::BrokerHeartbeatRequest& request,
                             const std::optional<wire::BrokerHeartbeatResponse>& response);
  void give_up_registering();
  void give_up_shutdown();
  void release();

  BrokerContext& broker_;
  const MetadataLoader& loader_;
  Listener listener_;
  const Duration interval_;
  ControllerChannel channel_;
  wire::BrokerRegistrationRequest registration_;
  State state_ = State::kRegistering;
  EventId cause_;  // Of the start, and later of the shutdown.
  Instant last_heartbeat_{};
  bool is_ready_ = false;
  bool is_sending_ = false;
  bool has_news_ = false;  // The request on its way is out of date already.
  bool was_answered_ = true;
  bool has_asked_to_stop_ = false;
  Error last_error_ = Error::kNone;  // It asks again and again, and reports each error once.
  std::function<void()> released_;
  Timer next_request_;
  Timer time_limit_;  // Of the registration, and later of the shutdown.
};

}  // namespace brokerlab::kraft
