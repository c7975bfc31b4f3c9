#include "brokerd/kraft/controller/quorum_controller.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "brokerd/base/counted.h"
#include "brokerd/events/quorum.h"
#include "brokerd/kraft/controller/config_records.h"
#include "brokerd/kraft/controller/decision_events.h"
#include "brokerd/kraft/controller/elections.h"
#include "brokerd/kraft/controller/membership.h"

namespace brokerlab::kraft {

QuorumController::QuorumController(ControllerContext context, raft::ReplicatedLog& log,
                                   MetadataLoader& loader)
    : context_(std::move(context)),
      log_(log),
      loader_(loader),
      session_check_(context_.platform.clock),
      no_op_timer_(context_.platform.clock),
      balance_check_(context_.platform.clock),
      unclean_check_(context_.platform.clock) {
  log.add_listener(*this);
  loader.on_each_batch(
      [this](const auto& batch) { unclean_elections_ += report_decision(context_, batch); });
  loader.on_new_image([this](const ImageDelta& /*delta*/) { answer_committed(); });
}

void QuorumController::on_leader_change(BrokerId leader, ControllerEpoch epoch, EventId cause) {
  if (is_active()) deactivate();
  epoch_ = epoch;
  if (leader == context_.id) activate(cause);
}

void QuorumController::activate(EventId cause) {
  active_ = ActiveState{loader_.image()};
  decided_end_ = Offset{0};
  start_sessions(*active_, context_.platform.clock.now());
  decide(cause, bootstrap_cluster);

  const Settings& settings = context_.settings;
  constexpr int kChecksPerSession = 8;
  session_check_.repeat(
      std::max<Duration>(settings.milliseconds("broker.session.timeout.ms") / kChecksPerSession,
                         Milliseconds{1}),
      [this] { check_sessions(); });
  no_op_timer_.repeat(settings.period("metadata.max.idle.interval.ms"),
                      [this] { log_.append({encode_entry({record::NoOp{}})}); });
  if (settings.flag("auto.leader.rebalance.enable")) {
    balance_check_.repeat(
        std::chrono::seconds{settings.number("leader.imbalance.check.interval.seconds")},
        [this] { decide(EventId::kNone, elect_preferred_leaders); });
  }
  unclean_check_.repeat(settings.period("unclean.leader.election.interval.ms"),
                        [this] { decide(EventId::kNone, elect_unclean_leaders); });
}

void QuorumController::deactivate() {
  active_.reset();
  for (Timer* timer : {&session_check_, &no_op_timer_, &balance_check_, &unclean_check_})
    timer->cancel();
  for (const Waiting& waiting : std::exchange(waiting_, {})) waiting.done(false);
}

// An answer with no records of its own waits too, because it may rest on uncommitted ones.
void QuorumController::decide(EventId cause, const QuorumRule& rule, Decided done) {
  if (!is_active()) {
    if (done) done(false);
    return;
  }
  ControllerResult result(context_, *active_, log_.end(), cause);
  rule(result);
  if (!result.entries().empty()) append(result);
  if (done) waiting_.push_back({decided_end_, std::move(done)});
  answer_committed();
}

void QuorumController::append(ControllerResult& result) {
  std::vector<LogEntry>& entries = result.entries();
  const Origin& first = *entries.front().origin;
  decided_end_ = result.next_offset();
  const EventId decision = context_.platform.journal.record(
      {.what = event::MetadataAppended{epoch_, log_.end(), decided_end_},
       .cause = first.cause,
       .broker = first.broker == kNoBroker ? std::nullopt : std::optional(first.broker),
       .text = fmt::format("Controller {} decides to {}. It appends {} at offset {}, and waits for "
                           "a majority to store that.",
                           context_.id, result.summary, counted(std::ssize(entries), "record"),
                           log_.end())});
  std::vector<std::string> values;
  values.reserve(entries.size());
  for (LogEntry& entry : entries) {
    entry.origin->decision = decision;
    values.push_back(encode_entry(entry));
  }
  log_.append(values);
}

void QuorumController::answer_committed() {
  while (!waiting_.empty() && waiting_.front().end <= loader_.end()) {
    const Decided done = std::move(waiting_.front().done);
    waiting_.pop_front();
    done(true);
  }
}

void QuorumController::check_sessions() {
  for (bool found_one = true; std::exchange(found_one, false);) {
    decide(EventId::kNone,
           [&](ControllerResult& result) { found_one = end_one_expired_session(result); });
  }
}

void QuorumController::add_to_view(BrokerView& view, Metrics& metrics) const {
  metrics.unclean_elections += unclean_elections_;
  // Unlike in ZooKeeper mode, a standby has these too.
  const MetadataImage& metadata = loader_.image().metadata();
  metrics.active_brokers = std::ssize(metadata.brokers);
  metrics.global_topics = std::ssize(metadata.topics);
  for (const PartitionImage* partition : metadata.partitions()) {
    ++metrics.global_partitions;
    if (partition->leader() == kNoBroker) ++metrics.offline_partitions;
    if (partition->leader() != partition->replicas().front()) ++metrics.preferred_imbalance;
  }
  if (!is_active()) return;
  metrics.active_controller = 1;
  view.is_controller = true;
  view.controller_epoch = epoch_;
  view.controller_busy = decided_end_ > loader_.end();
  for (const auto& [broker, session] : active_->sessions) {
    if (const std::optional<Instant> deadline = session_deadline(context_, session)) {
      view.quorum->sessions.push_back(
          {broker, deadline->time_since_epoch() / std::chrono::nanoseconds{1}});
    }
  }
}

}  // namespace brokerlab::kraft
