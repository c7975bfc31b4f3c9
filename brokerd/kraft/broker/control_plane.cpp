#include "brokerd/kraft/broker/control_plane.h"

#include <utility>

#include "brokerd/kraft/broker/forwarding.h"

namespace brokerlab::kraft {

KraftControlPlane::KraftControlPlane(BrokerContext& broker, const BrokerConfig& config,
                                     NodeParts node)
    : broker_(broker),
      config_(config),
      node_(std::move(node)),
      directories_(broker, node_.loader.image(), *node_.folder.directory, node_.start_event,
                   [this] { ask_to_be_unfenced_if_ready(); }),
      forwarding_(broker, kDeliveryTimeMax),
      topic_creator_(broker.platform.clock, forwarding_) {
  for (const auto& [id, endpoint] : config.quorum->voters)
    voters_[id] = {
        .id = id, .endpoint = endpoint, .listeners = {{config.quorum->listener, endpoint}}};
  node_.raft.add_listener(*this);
  node_.loader.on_each_batch([this](const auto& batch) { note_role_causes(batch, role_causes_); });
  node_.loader.on_new_image([this](const ImageDelta& delta) { on_new_image(delta); });
}

api::Routes KraftControlPlane::routes() { return forwarding_routes(forwarding_); }

void KraftControlPlane::take_replicas(ReplicaManager& replicas, GroupCoordinator& groups) {
  replicas_ = &replicas;
  publisher_.emplace(broker_, replicas, groups, node_.loader.image());
}

void KraftControlPlane::connect(Listener listener) {
  const auto on_registered = [this] {
    directories_.review({});
    ask_to_be_unfenced_if_ready();
  };
  lifecycle_.emplace(broker_, config_, node_.loader, *node_.folder.directory, node_.start_event,
                     Lifecycle::Listener{on_registered, listener.on_joined, listener.on_refused});
  listener.on_cluster_found(node_.folder.cluster);
}

void KraftControlPlane::load_settings(Done done) { on_caught_up_ = std::move(done); }

// Raft gives out no record before a leader has said what is committed. So the broker never acts on
// its own old copy of the log alone.
void KraftControlPlane::on_new_image(const ImageDelta& delta) {
  if (publisher_) return publish(delta, EventId::kNone);
  const bool has_caught_up =
      node_.loader.end() >= node_.raft.high_watermark() && !node_.loader.image().features().empty();
  if (!on_caught_up_ || !has_caught_up) return;
  publish_settings(node_.loader.image().metadata(), broker_);
  std::exchange(on_caught_up_, nullptr)();
}

void KraftControlPlane::join(EventId cause) {
  publisher_->set_strays_aside(cause);
  publish({.is_from_snapshot = true}, cause);
}

void KraftControlPlane::publish(const ImageDelta& delta, EventId other_cause) {
  directories_.review(publisher_->publish(delta, std::exchange(role_causes_, {}), other_cause));
  ask_to_be_unfenced_if_ready();
}

// With its registration, it has also replayed every partition that names an earlier log folder. The
// unfencing holds the elections, so the controller must know of the new folder by then.
void KraftControlPlane::ask_to_be_unfenced_if_ready() {
  if (publisher_ && lifecycle_->has_replayed_registration() && directories_.is_done())
    lifecycle_->ask_to_be_unfenced();
}

void KraftControlPlane::on_leader_change(BrokerId /*leader*/, ControllerEpoch /*epoch*/,
                                         EventId /*cause*/) {
  if (!lifecycle_ || find_controller() == nullptr) return;
  lifecycle_->follow_controller();
  directories_.follow_controller();
  forwarding_.follow_controller();
  if (replicas_ != nullptr) replicas_->on_metadata_changed({});
}

void KraftControlPlane::hand_over(EventId cause, Done done) {
  lifecycle_->begin_shutdown(cause, std::move(done));
}

void KraftControlPlane::resign(EventId /*cause*/) {
  on_caught_up_ = nullptr;
  publisher_.reset();
  replicas_ = nullptr;
  lifecycle_.reset();
}

void KraftControlPlane::keep_session_alive() {
  if (lifecycle_) lifecycle_->send_heartbeat_if_overdue();
}

// It cannot end its session. Even after a clean stop, that must run out before it registers again.
void KraftControlPlane::leave(EventId /*cause*/) {}

const BrokerInfo* KraftControlPlane::find_controller() const {
  const auto leader = voters_.find(node_.raft.leader());
  return leader == voters_.end() ? nullptr : &leader->second;
}

void KraftControlPlane::ask_controller(EventId /*cause*/, std::function<void(Decision&)> /*rule*/,
                                       Decided done) {
  done(false);
}

void KraftControlPlane::change_settings(const SettingsChange& /*change*/, Answer done,
                                        Done /*try_again*/) {
  done(Refusal{Error::kNotController});
}

void KraftControlPlane::create_topic(const TopicPlan& plan, EventId cause, Answer done) {
  topic_creator_.create(plan, cause, std::move(done));
}

void KraftControlPlane::add_to_view(BrokerView& view, Metrics& /*metrics*/) const {
  view.controller = node_.raft.leader();
}

}  // namespace brokerlab::kraft
