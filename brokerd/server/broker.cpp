#include "brokerd/server/broker.h"

#include <fmt/core.h>

#include "brokerd/events/broker.h"
#include "brokerd/log/meta_properties.h"

namespace brokerlab {

Broker::Broker(Platform platform, BrokerConfig config)
    : config_(std::move(config)),
      context_{platform, config_.id, Settings(config_.properties)},
      platform_(platform),
      logs_(platform, context_.settings),
      server_(platform, context_.settings.milliseconds("connections.max.idle.ms")),
      mode_(choose_mode(context_, config_)) {
  context_.control_plane = mode_.control_plane.get();
  context_.inter_broker_listener = config_.listeners.inter_broker;
  context_.control_plane_listener = config_.listeners.control_plane;
}

// The logs are recovered before the broker registers, so nobody elects a broker that is not ready.
void Broker::start(EventId cause) {
  state_ = BrokerState::kStarting;
  start_event_ =
      record(event::BrokerStarting{}, cause, fmt::format("Broker {} starts.", config_.id));
  for (const std::string& warning : config_.warnings) platform_.journal.warn(warning);
  platform_.disk.on_failure([this] { halt_on_disk_failure(); });
  mode_.control_plane->connect({.on_cluster_found = std::bind_front(&Broker::open_log_folder, this),
                                .on_joined = [this] { start_serving(); },
                                .on_refused = std::bind_front(&Broker::refuse_to_run, this)});
}

void Broker::open_log_folder(const std::string& cluster_id) {
  context_.cluster_id = cluster_id;
  Disk& disk = platform_.disk;
  const MetaProperties ours{config_.id, cluster_id};
  const auto stored = disk.read_file(kMetaPropertiesFile);
  if (const auto problem = stored ? check_meta_properties(*stored, ours) : std::nullopt) {
    return refuse_to_run(
        fmt::format("the log folder {} {}. Give this broker its own folder, or an "
                    "empty one.",
                    config_.log_dir, *problem));
  }
  if (!disk.lock()) {
    return refuse_to_run(
        fmt::format("another process holds the .lock of the log folder {}. Stop "
                    "that broker, or give this one its own folder.",
                    config_.log_dir));
  }
  disk.replace_later(kMetaPropertiesFile, format_meta_properties(ours));
  mode_.control_plane->load_settings([this] { open_logs_and_port(); });
}

void Broker::open_logs_and_port() {
  state_ = BrokerState::kRecovery;
  logs_.load(start_event_);
  platform_.disk.finish_background_work();
  if (platform_.disk.failure()) return refuse_to_run(disk_failure_text());
  for (const ListenerAddress& listener : config_.listeners.bound) {
    const auto problem = server_.bind(listener);
    if (!problem) continue;
    return refuse_to_run(fmt::format("it cannot listen on {}: {}. Choose another address or port.",
                                     to_string(listener.endpoint), *problem));
  }
  replicas_.emplace(context_, logs_);
  producer_ids_.emplace(context_);
  groups_.emplace(context_, *replicas_);
  cleaner_.emplace(platform_, context_.settings, logs_);
  mode_.control_plane->join(start_event_);
}

// It has no role and an empty metadata cache until it hears from the controller.
void Broker::start_serving() {
  if (state_ != BrokerState::kRecovery) return;
  state_ = BrokerState::kRunning;
  dispatcher_.emplace(
      api::Services{context_, *mode_.control_plane, *replicas_, *producer_ids_, *groups_},
      mode_.routes);
  server_.serve(std::bind_front(&api::Dispatcher::dispatch, &*dispatcher_));
}

void Broker::shut_down(EventId cause) {
  if (state_ == BrokerState::kPendingControlledShutdown) return;
  const bool hands_over =
      state_ == BrokerState::kRunning && context_.settings.flag("controlled.shutdown.enable");
  if (!hands_over) return stop(cause, true);
  state_ = BrokerState::kPendingControlledShutdown;
  cause = record(event::ShutdownRequested{}, cause,
                 fmt::format("Broker {} asks the controller to move its leaderships.", config_.id));
  replicas_->start_no_more_fetchers();
  mode_.control_plane->hand_over(cause, [this, cause] { stop(cause, true); });
}

void Broker::stop_unannounced(EventId cause) { stop(cause, false); }

void Broker::stop(EventId cause, bool leaves_cluster) {
  state_ = BrokerState::kShuttingDown;
  server_.close();
  cleaner_.reset();
  if (replicas_) logs_.close(context_.epoch);
  if (platform_.disk.failure()) return halt_on_disk_failure();
  if (leaves_cluster) mode_.control_plane->resign(cause);
  cause = record(event::BrokerStopped{}, cause,
                 fmt::format("Broker {} has flushed its logs and stops{}.", config_.id,
                             leaves_cluster ? ", closing its session" : ""));
  if (leaves_cluster) mode_.control_plane->leave(cause);
  state_ = BrokerState::kNotRunning;
  platform_.process.exit("");
}

void Broker::refuse_to_run(const std::string& reason) {
  const std::string text = fmt::format("Broker {} cannot run: {}", config_.id, reason);
  mode_.control_plane->leave(record(event::StartRefused{}, start_event_, text));
  state_ = BrokerState::kNotRunning;
  platform_.process.exit(text);
}

// With its only log folder failed, Kafka halts at once. It does not close its session, so the
// controller learns nothing until that has run out.
void Broker::halt_on_disk_failure() {
  const std::string text = fmt::format("Broker {} halts: {}", config_.id, disk_failure_text());
  state_ = BrokerState::kNotRunning;
  platform_.process.halt(text);
}

std::string Broker::disk_failure_text() const {
  return fmt::format(
      "its log folder {} has failed (KAFKA_STORAGE_ERROR): {}. Free or mend the disk, "
      "and start it again.",
      config_.log_dir, *platform_.disk.failure());
}

BrokerView Broker::view() const {
  BrokerView view{.id = config_.id,
                  .state = state_,
                  .epoch = context_.epoch,
                  .endpoint = config_.inter_broker_endpoint(),
                  .log_dir = config_.log_dir,
                  .controller = context_.metadata.controller()};
  for (const auto& [id, broker] : context_.metadata.brokers()) view.live_brokers.push_back(id);
  Metrics metrics = context_.metrics;
  metrics.broker_state = static_cast<std::uint8_t>(state_);
  if (replicas_) replicas_->add_to_view(view, metrics);
  mode_.control_plane->add_to_view(view, metrics);
  for (const MetricInfo& info : metric_infos())
    view.metrics.push_back({std::string(info.name), metrics.*info.value});
  return view;
}

EventId Broker::record(EventDetails what, EventId cause, std::string text) {
  return platform_.journal.record(
      {.what = std::move(what), .cause = cause, .text = std::move(text)});
}

}  // namespace brokerlab
