#include "brokerd/zookeeper/control_plane.h"

#include <fmt/core.h>

#include <cassert>

#include "brokerd/events/broker.h"
#include "brokerd/zookeeper/admin_writes.h"
#include "brokerd/zookeeper/handlers.h"
#include "brokerd/zookeeper/registration.h"

namespace brokerlab::zookeeper {

ZooKeeperControlPlane::ZooKeeperControlPlane(BrokerContext& broker, const BrokerConfig& config)
    : broker_(broker),
      config_(config),
      connection_timer_(broker.platform.clock),
      configs_(broker.id, broker.platform, broker.settings,
               [this](EventId cause, const std::optional<std::string>& topic) {
                 if (is_controller()) candidacy_.controller()->on_settings_changed(cause, topic);
               }),
      candidacy_(broker) {}

api::Routes ZooKeeperControlPlane::routes() { return mode_routes(configs_, last_controller_); }

// Only the first connection has a time limit. After that, a broker waits until any outage ends.
void ZooKeeperControlPlane::connect(Listener listener) {
  listener_ = std::move(listener);
  const Duration timeout = connection_timeout(config_.properties);
  connection_timer_.start(timeout, [this, timeout] {
    listener_.on_refused(fmt::format(
        "the registry has not answered in {} ms (zookeeper.connection.timeout.ms). Start it again "
        "when it can reach the registry.",
        timeout / Milliseconds{1}));
  });
  broker_.platform.registry.connect(
      broker_.settings.milliseconds("zookeeper.session.timeout.ms"),
      {std::bind_front(&ZooKeeperControlPlane::on_session_expired, this),
       std::bind_front(&ZooKeeperControlPlane::on_watch, this)});
  find_or_create_cluster(
      broker_.platform, [this] { connection_timer_.cancel(); }, listener_.on_cluster_found);
}

void ZooKeeperControlPlane::load_settings(Done done) { configs_.load_all(std::move(done)); }

void ZooKeeperControlPlane::join(EventId cause) {
  assert(!is_registering_ && !probe_);
  is_registering_ = true;
  const ListenerAddresses& advertised = config_.listeners.advertised;
  const BrokerInfo self{.id = broker_.id,
                        .endpoint = advertised.front().endpoint,
                        .rack = config_.rack,
                        .listeners = advertised};
  register_broker(broker_.platform, self, cause, [this, cause](const RegistrationResult& result) {
    is_registering_ = false;
    if (result.epoch) return on_registered(*result.epoch, cause);
    listener_.on_refused(result.refusal);
  });
}

void ZooKeeperControlPlane::on_registered(BrokerEpoch epoch, EventId cause) {
  broker_.epoch = epoch;
  candidacy_.enter(broker_.platform.journal.record(
      {.what = event::BrokerRegistered{},
       .cause = cause,
       .text = fmt::format("Broker {} registers at {}, with broker epoch {}.", broker_.id,
                           to_string(config_.inter_broker_endpoint()), epoch)}));
  if (broker_.settings.flag("lab.reachability.check")) probe_.emplace(broker_);
  listener_.on_joined();
}

// The broker does not exit, and it keeps all its leaderships until the controller tells it more.
void ZooKeeperControlPlane::on_session_expired(EventId cause) {
  configs_.load_all();  // The watches ended with the session, and this sets them again.
  // A registration that is under way goes on in the new session. A second would get NodeExists.
  if (is_registering_ || broker_.epoch == kNoBrokerEpoch) return;
  cause = broker_.platform.journal.record(
      {.what = event::SessionLost{},
       .cause = cause,
       .text = fmt::format("Broker {} learns that its session has expired.", broker_.id)});
  ++broker_.metrics.session_expiries;
  candidacy_.withdraw(cause, "its session has expired");
  probe_.reset();
  join(cause);
}

void ZooKeeperControlPlane::on_watch(const shm::Notification& notification) {
  configs_.on_watch(notification);
  candidacy_.on_watch(notification);
}

void ZooKeeperControlPlane::hand_over(EventId cause, Done done) {
  assert(!shutdown_);
  shutdown_.emplace(broker_, cause, std::move(done));
}

void ZooKeeperControlPlane::resign(EventId cause) { candidacy_.withdraw(cause, "it is stopping"); }

void ZooKeeperControlPlane::leave(EventId cause) { broker_.platform.registry.close(cause); }

// As in Kafka, a broker does not read /controller for this. It believes the last UpdateMetadata.
// It keeps the address of a controller whose own registration has been deleted.
const BrokerInfo* ZooKeeperControlPlane::find_controller() const {
  const BrokerId id = broker_.metadata.controller();
  if (const BrokerInfo* const registered = broker_.metadata.find(id)) return registered;
  return id != kNoBroker && id == last_controller_.id ? &last_controller_ : nullptr;
}

bool ZooKeeperControlPlane::is_controller() const { return candidacy_.controller() != nullptr; }

void ZooKeeperControlPlane::ask_controller(EventId cause, ControllerRule rule, Decided done) {
  if (!is_controller()) return done(false);
  candidacy_.controller()->submit(cause, std::move(rule), std::move(done));
}

void ZooKeeperControlPlane::create_topic(const TopicPlan& plan, EventId cause, Answer done) {
  write_topic(broker_.platform.registry, plan, cause, std::move(done));
}

void ZooKeeperControlPlane::change_settings(const SettingsChange& change, Answer done,
                                            Done try_again) {
  write_settings(broker_.platform.registry, change, std::move(done), std::move(try_again));
}

void ZooKeeperControlPlane::add_to_view(BrokerView& view, Metrics& metrics) const {
  if (is_controller()) candidacy_.controller()->add_to_view(view, metrics);
}

}  // namespace brokerlab::zookeeper
