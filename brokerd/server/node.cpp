#include "brokerd/server/node.h"

#include <fmt/core.h>

#include "brokerd/events/broker.h"
#include "brokerd/server/refusals.h"

namespace brokerlab {
namespace {

raft::Options raft_options(const BrokerConfig& config, const MetaProperties& folder) {
  const Settings settings(config.properties);
  const QuorumConfig& quorum = *config.quorum;
  const std::string small_segments = "internal.metadata.log.segment.bytes";
  const std::int64_t retention_bytes = settings.number("metadata.max.retention.bytes");
  return {
      .id = config.id,
      .cluster_id = folder.cluster,
      .directory_id = *folder.directory,
      .voters = quorum.voters,
      .listener = quorum.listener,
      .fetch_timeout = settings.milliseconds("controller.quorum.fetch.timeout.ms"),
      .election_timeout = settings.milliseconds("controller.quorum.election.timeout.ms"),
      .request_timeout = settings.milliseconds("controller.quorum.request.timeout.ms"),
      .retry_backoff = settings.milliseconds("controller.quorum.retry.backoff.ms"),
      .bytes_between_snapshots = settings.number("metadata.log.max.record.bytes.between.snapshots"),
      .snapshot_interval = settings.milliseconds("metadata.log.max.snapshot.interval.ms"),
      .segment_bytes = settings.number(config.properties.contains(small_segments)
                                           ? small_segments
                                           : "metadata.log.segment.bytes"),
      .retention_bytes = retention_bytes < 0 ? INT64_MAX : retention_bytes,
      .stands_first = quorum.first_leader == config.id,
      .another_stands_first = quorum.first_leader != config.id && quorum.first_leader != kNoBroker};
}

}  // namespace

Node::Node(Platform platform, BrokerConfig config)
    : platform_(platform), config_(std::move(config)) {
  if (!config_.quorum) make_broker(std::nullopt);
}

void Node::make_broker(const std::optional<kraft::NodeParts>& parts) {
  broker_.emplace(platform_, config_,
                  Broker::Listener{.on_refused = std::bind_front(&Node::refuse_to_run, this),
                                   .on_stopped = std::bind_front(&Node::stop_quorum, this)},
                  parts);
}

void Node::start(EventId cause) {
  phase_ = Phase::kRunning;
  start_event_ = platform_.journal.record(
      {.what = event::BrokerStarting{}, .cause = cause, .text = name() + " starts."});
  for (const std::string& warning : config_.warnings) platform_.journal.warn(warning);
  platform_.disk.on_failure([this] { halt_on_disk_failure(); });
  config_.quorum ? start_with_kraft() : broker_->start(start_event_);
}

void Node::start_with_kraft() {
  const std::optional<MetaProperties> folder = take_formatted_folder();
  if (!folder) return;
  raft_.emplace(platform_, raft_options(config_, *folder), std::bind_front(&Node::halt, this));
  loader_.emplace(*raft_, std::bind_front(&Node::halt, this));
  if (config_.quorum->is_controller) {
    controller_.emplace(platform_, config_, *raft_, *loader_);
    if (const auto problem = controller_->open_ports(config_.quorum->bound))
      return refuse_to_run(*problem);
  }
  if (is_broker()) make_broker(kraft::NodeParts{*raft_, *loader_, *folder, start_event_});
  raft_->start(start_event_);
  if (phase_ == Phase::kRunning && broker_) broker_->start(start_event_);
}

// An empty folder may be that of a voter that has lost its votes and its log. So a node never
// formats its folder by itself.
std::optional<MetaProperties> Node::take_formatted_folder() {
  Disk& disk = platform_.disk;
  const std::optional<std::string> stored = disk.read_file(kMetaPropertiesFile);
  std::optional<std::string> refusal;
  if (disk.failure()) {
    refusal = describe_disk_failure(config_.log_dir, disk);
  } else if (!stored) {
    refusal = fmt::format(
        "the log folder {} is not formatted, as it has no meta.properties. Run `brokerd FILE "
        "--format CLUSTER-ID` first, with the same id for every node.",
        config_.log_dir);
  } else if (const auto problem = check_kraft_meta_properties(*stored, config_.id)) {
    refusal =
        fmt::format("the log folder {} {}. Give this node its own folder, or format an empty one.",
                    config_.log_dir, *problem);
  } else {
    refusal = lock_log_folder(config_.log_dir, disk);
  }
  if (!refusal) return parse_meta_properties(*stored);
  refuse_to_run(*refusal);
  return std::nullopt;
}

void Node::shut_down(EventId cause) {
  if (phase_ == Phase::kLeavingQuorum) return;
  broker_ ? broker_->shut_down(cause) : stop_quorum(cause);
}

void Node::stop_unannounced(EventId cause) {
  if (phase_ == Phase::kLeavingQuorum) return finish_stop(cause);
  is_announcing_stop_ = false;
  broker_ ? broker_->stop_unannounced(cause) : finish_stop(cause);
}

void Node::stop_quorum(EventId cause) {
  if (!controller_ || !is_announcing_stop_ || platform_.disk.failure()) return finish_stop(cause);
  phase_ = Phase::kLeavingQuorum;
  raft_->shut_down(cause, [this, cause] { finish_stop(cause); });
}

void Node::finish_stop(EventId cause) {
  platform_.network.stop_listening();
  if (platform_.disk.failure()) return halt_on_disk_failure();
  const bool closes_session = is_announcing_stop_ && !config_.quorum;
  cause = platform_.journal.record(
      {.what = event::BrokerStopped{},
       .cause = cause,
       .text = is_broker() ? fmt::format("{} has flushed its logs and stops{}.", name(),
                                         closes_session ? ", closing its session" : "")
                           : name() + " stops."});
  if (is_announcing_stop_ && broker_) broker_->leave_cluster(cause);
  phase_ = Phase::kNotRunning;
  platform_.process.exit("");
}

void Node::refuse_to_run(const std::string& reason) {
  const std::string text = fmt::format("{} cannot run: {}", name(), reason);
  const EventId refusal = platform_.journal.record(
      {.what = event::StartRefused{}, .cause = start_event_, .text = text});
  if (broker_) broker_->leave_cluster(refusal);
  phase_ = Phase::kNotRunning;
  platform_.process.exit(text);
}

// Its copy of the metadata log is damaged, or has committed records that the quorum has lost.
void Node::halt(const std::string& reason, EventId cause) {
  const std::string text = fmt::format("{} halts: {}", name(), reason);
  platform_.journal.record({.what = event::BrokerHalted{}, .cause = cause, .text = text});
  phase_ = Phase::kNotRunning;
  platform_.process.exit(text);
}

// With its only log folder failed, Kafka halts at once. It does not close its session, so the
// controller learns nothing until that has run out.
void Node::halt_on_disk_failure() {
  phase_ = Phase::kNotRunning;
  platform_.process.halt(
      fmt::format("{} halts: {}", name(), describe_disk_failure(config_.log_dir, platform_.disk)));
}

BrokerState Node::state() const {
  if (phase_ == Phase::kNotRunning) return BrokerState::kNotRunning;
  if (phase_ == Phase::kLeavingQuorum) return BrokerState::kShuttingDown;
  return broker_ ? broker_->state() : BrokerState::kRunning;
}

std::string Node::name() const {
  return fmt::format("{} {}", is_broker() ? "Broker" : "Controller", config_.id);
}

BrokerView Node::view() const {
  BrokerView view{.id = config_.id,
                  .state = state(),
                  .endpoint = config_.inter_broker_endpoint(),
                  .log_dir = config_.log_dir};
  Metrics metrics;
  if (broker_) broker_->add_to_view(view, metrics);
  metrics.broker_state = static_cast<std::uint8_t>(view.state);
  if (config_.quorum) {
    view.quorum = QuorumView{.is_broker = is_broker()};
    for (const auto& [id, endpoint] : config_.quorum->voters) view.quorum->voters.push_back(id);
  }
  if (raft_) {
    raft_->fill_view(*view.quorum);
    view.quorum->last_change = loader_->last_change();
  }
  if (controller_) controller_->add_to_view(view, metrics);
  if (controller_ && !broker_) {
    view.controller = raft_->leader();
    for (const auto& [id, broker] : loader_->image().metadata().brokers)
      view.live_brokers.push_back(id);
  }
  for (const MetricInfo& info : metric_infos())
    view.metrics.push_back({std::string(info.name), metrics.*info.value});
  return view;
}

}  // namespace brokerlab
