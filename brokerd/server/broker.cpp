#include "brokerd/server/broker.h"

#include <fmt/core.h>

#include "brokerd/coordinator/group_view.h"
#include "brokerd/events/broker.h"
#include "brokerd/log/meta_properties.h"
#include "brokerd/server/refusals.h"

namespace brokerlab {

Broker::Broker(Platform platform, const BrokerConfig& config, Listener listener,
               const std::optional<kraft::NodeParts>& node)
    : config_(config),
      listener_(std::move(listener)),
      context_{.platform = platform,
               .id = config.id,
               .settings = Settings(config.properties),
               .cluster_id = node ? node->folder.cluster : "",
               .inter_broker_listener = config.listeners.inter_broker,
               .control_plane_listener = config.listeners.control_plane},
      platform_(platform),
      logs_(platform, context_.settings),
      server_(platform, context_.settings.milliseconds("connections.max.idle.ms")),
      mode_(choose_mode(context_, config, node)) {
  context_.control_plane = mode_.control_plane.get();
}

// The logs are recovered before the broker joins, so nobody elects a broker that is not ready.
void Broker::start(EventId start_event) {
  state_ = BrokerState::kStarting;
  start_event_ = start_event;
  mode_.control_plane->connect(
      {.on_cluster_found = std::bind_front(&Broker::on_cluster_found, this),
       .on_joined = [this] { start_serving(); },
       .on_refused = listener_.on_refused});
}

// With KRaft the node has taken the log folder already.
void Broker::on_cluster_found(const std::string& cluster_id) {
  context_.cluster_id = cluster_id;
  if (const auto problem = context_.is_kraft() ? std::nullopt : take_log_folder())
    return listener_.on_refused(*problem);
  mode_.control_plane->load_settings([this] { open_logs(); });
}

std::optional<std::string> Broker::take_log_folder() {
  Disk& disk = platform_.disk;
  const MetaProperties ours{config_.id, context_.cluster_id};
  const auto stored = disk.read_file(kMetaPropertiesFile);
  if (const auto problem = stored ? check_meta_properties(*stored, ours) : std::nullopt) {
    return fmt::format("the log folder {} {}. Give this broker its own folder, or an empty one.",
                       config_.log_dir, *problem);
  }
  if (auto problem = lock_log_folder(config_.log_dir, disk)) return problem;
  disk.replace_later(kMetaPropertiesFile, format_meta_properties(ours));
  return std::nullopt;
}

void Broker::open_logs() {
  state_ = BrokerState::kRecovery;
  logs_.load(start_event_);
  platform_.disk.finish_background_work();
  if (platform_.disk.failure())
    return listener_.on_refused(describe_disk_failure(config_.log_dir, platform_.disk));
  // ZooKeeper's controller connects to a broker as soon as it has registered.
  if (!context_.is_kraft() && !open_ports()) return;
  replicas_.emplace(context_, logs_);
  producer_ids_.emplace(context_);
  groups_.emplace(context_, *replicas_);
  transactions_.emplace(context_, *replicas_, *producer_ids_);
  verifier_.emplace(context_, *replicas_, transactions_->topic());
  replicas_->on_role_change =
      std::bind_front(&TransactionCoordinator::follow_role, &*transactions_);
  cleaner_.emplace(platform_, context_.settings, logs_);
  if (mode_.on_logs_open) mode_.on_logs_open(*replicas_, *groups_);
  mode_.control_plane->join(start_event_);
}

bool Broker::open_ports() {
  const std::optional<std::string> problem = bind_all(server_, config_.listeners.bound);
  if (problem) listener_.on_refused(*problem);
  return !problem;
}

// With ZooKeeper it has no role and an empty metadata cache until it hears from the controller.
void Broker::start_serving() {
  if (state_ != BrokerState::kRecovery || (context_.is_kraft() && !open_ports())) return;
  state_ = BrokerState::kRunning;
  dispatcher_.emplace(api::Services{context_, *mode_.control_plane, *replicas_, *producer_ids_,
                                    *groups_, *transactions_, *verifier_},
                      mode_.routes);
  dispatcher_->describe_features = mode_.describe_features;
  server_.serve(std::bind_front(&api::Dispatcher::dispatch, &*dispatcher_));
}

void Broker::shut_down(EventId cause) {
  if (state_ == BrokerState::kPendingControlledShutdown) return;
  const bool hands_over =
      state_ == BrokerState::kRunning && context_.settings.flag("controlled.shutdown.enable");
  if (!hands_over) return stop(cause, true);
  state_ = BrokerState::kPendingControlledShutdown;
  cause = platform_.journal.record(
      {.what = event::ShutdownRequested{},
       .cause = cause,
       .text = fmt::format("Broker {} asks the controller to move its leaderships.", config_.id)});
  replicas_->start_no_more_fetchers();
  mode_.control_plane->hand_over(cause, [this, cause] { stop(cause, true); });
}

void Broker::stop_unannounced(EventId cause) { stop(cause, false); }

void Broker::stop(EventId cause, bool leaves_cluster) {
  state_ = BrokerState::kShuttingDown;
  server_.close();
  cleaner_.reset();
  if (replicas_) logs_.close(context_.epoch);
  if (leaves_cluster && !platform_.disk.failure()) {
    mode_.control_plane->resign(cause);
    if (context_.is_kraft()) drop_parts();
  }
  listener_.on_stopped(cause);
}

// The process may live on for a moment as a controller. Nothing may write to the closed logs then.
void Broker::drop_parts() {
  BrokerView view;
  Metrics metrics;
  add_to_view(view, metrics);
  last_replicas_ = std::move(view.replicas);
  dispatcher_.reset();
  verifier_.reset();
  transactions_.reset();
  groups_.reset();
  producer_ids_.reset();
  replicas_.reset();
}

void Broker::add_to_view(BrokerView& view, Metrics& metrics) const {
  view.epoch = context_.epoch;
  view.controller = context_.metadata.controller();
  for (const auto& [id, broker] : context_.metadata.brokers()) view.live_brokers.push_back(id);
  view.replicas = last_replicas_;
  metrics = context_.metrics;
  if (replicas_) replicas_->add_to_view(view, metrics);
  if (groups_) add_groups_to_view(*groups_, view);
  mode_.control_plane->add_to_view(view, metrics);
}

}  // namespace brokerlab
