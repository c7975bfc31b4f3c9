#include "lab/ui/page/message_window.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/metadata/topic_name.h"
#include "brokerd/seam/tap.h"
#include "brokerd/wire/quorum.h"

namespace brokerlab::lab {
namespace {

// The room on each shelf.
constexpr std::array<std::size_t, 3> kSampledMessagesMax{40, 24, 12};
constexpr std::array<std::size_t, 3> kSlowedMessagesMax{80, 48, 32};
constexpr std::size_t kStoppedMessagesMax = 48;
constexpr std::size_t kTrailsMax = 4;
constexpr Milliseconds kStuckWriteWait{200};
constexpr std::size_t kRememberedKeysMax = 4096;  // A table that grows past this starts afresh.

// These are in real time. A write's steps take about this long to draw.
constexpr Milliseconds kTrailRest{2500};
constexpr Milliseconds kIdleRest{1900};
constexpr Milliseconds kControlRest{400};
constexpr std::size_t kTrailsAtOnceMax = 3;
constexpr std::size_t kIdleAtOnceMax = 9;
constexpr std::size_t kControlAtOnceMax = 24;

// The page draws the messages of a chain in turn, so a long one would lag behind the cluster.
constexpr int kChainDepthMax = 7;
constexpr Milliseconds kChainGapMax{100};

bool is_about_records(const TraceEntry& entry) {
  return (entry.api == wire::ApiKey::kProduce || entry.api == wire::ApiKey::kFetch) &&
         entry.is_idle == 0 && entry.topic.view() != wire::kMetadataTopic;
}

// The snapshot lacks a cut that a mystery hides, so nothing is seen to stop there.
bool is_still_stopped(const Snapshot& cluster, const TraceEntry& entry) {
  const BrokerStatus* const noter = cluster.find(entry.broker);
  if (entry.peer == kNoBroker)
    return cluster.faults.find_cut(shm::kClients, raw(entry.broker)) != nullptr;
  if (noter == nullptr || noter->state == ProcessState::kStopped) return false;
  const bool is_request = entry.kind == TraceEntry::Kind::kStoppedRequest;
  const BrokerId opener = is_request ? entry.broker : entry.peer;
  const BrokerId acceptor = is_request ? entry.peer : entry.broker;
  const BrokerStatus* const target = cluster.find(acceptor);
  if (target == nullptr) return false;
  return (target->is_voter && !cluster.reaches_controller(opener, acceptor)) ||
         (target->is_broker && cluster.faults.find_cut(raw(opener), raw(acceptor)) != nullptr);
}

}  // namespace

void MessageWindow::take(const std::vector<TraceLine>& lines, bool has_gap, const Snapshot& cluster,
                         const std::set<std::string>& loaded_topics) {
  speed_ = cluster.speed;
  keeps_all_ = cluster.frozen || cluster.speed < 1;
  if (has_gap) std::ranges::for_each(trails_, &RecordTrail::note_gap);
  if (has_gap) unsampled_.clear();
  for (const TraceLine& line : lines) take_line(line, loaded_topics);
  keep_stuck_trails(cluster);
  for (RecordTrail& trail : trails_) trail.check_leader(cluster);
  std::erase_if(stopped_, [&](const auto& each) {
    return !is_still_stopped(cluster, each.second.line.entry);
  });
  roster_.forget_silent(cluster, !loaded_topics.empty());
  if (sampled_at_.size() > kRememberedKeysMax) sampled_at_.clear();
  if (unanswered_.size() > kRememberedKeysMax) unanswered_.clear();
  if (arrivals_.size() > kRememberedKeysMax) arrivals_.clear();
}

void MessageWindow::take_line(const TraceLine& line, const std::set<std::string>& loaded_topics) {
  using enum TraceEntry::Kind;
  const TraceEntry& entry = line.entry;
  const bool travels = entry.kind == kRequest || entry.kind == kReply || is_stopped(entry);
  const std::optional<std::string> asker =
      travels && entry.peer == kNoBroker ? roster_.take(line) : party_name(entry.peer);
  if (!asker) return;
  DrawnMessage message = drawn_message(line, *asker);
  if (is_stopped(entry)) return keep_stopped(std::move(message));
  const bool is_step =
      line.partition && is_on_a_trail(message, loaded_topics.contains(line.partition->topic));
  if (!travels || joins_last_request(message)) return;
  if (keeps_all_ || is_step || is_sampled(message)) keep(std::move(message));
}

// A Produce may begin a new trail.
bool MessageWindow::is_on_a_trail(const DrawnMessage& message, bool is_loaded) {
  const TraceEntry& entry = message.line.entry;
  bool is_step = false;
  for (RecordTrail& trail : trails_) is_step = trail.take(message) || is_step;
  const TopicPartition& partition = *message.line.partition;
  if (const auto found = unsampled_.find(partition); found != unsampled_.end()) {
    found->second.take(message);
    if (!found->second.waits()) unsampled_.erase(found);
  }
  if (entry.kind != TraceEntry::Kind::kRequest || entry.api != wire::ApiKey::kProduce)
    return is_step;
  // One record that ctl writes by itself is what "Follow one record" asks for.
  const bool is_by_hand = !is_loaded && entry.records == 1 && entry.client.view() == kClientId;
  if (!is_by_hand &&
      !is_due(to_string(partition), kTrailRest, "trails", kTrailsAtOnceMax, entry.time)) {
    if (!unsampled_.contains(partition)) unsampled_.try_emplace(partition, ++last_id_, message);
    return false;
  }
  keep_trail({++last_id_, message});
  return true;
}

// A write that is stuck holds up its producer, so no later one would come to be sampled.
void MessageWindow::keep_stuck_trails(const Snapshot& cluster) {
  std::erase_if(unsampled_, [&](const auto& each) {
    const RecordTrail& trail = each.second;
    if (cluster.now - trail.sent_at() < kStuckWriteWait) return false;
    if (trail.waits()) keep_trail(trail);
    return true;
  });
}

void MessageWindow::keep_trail(RecordTrail trail) {
  if (trails_.size() == kTrailsMax) {
    const auto answered = std::ranges::find_if(trails_, &RecordTrail::is_answered);
    trails_.erase(answered != trails_.end() ? answered : trails_.begin());
  }
  trails_.push_back(std::move(trail));
}

bool MessageWindow::is_sampled(const DrawnMessage& message) {
  const TraceEntry& entry = message.line.entry;
  const bool is_reply = entry.kind == TraceEntry::Kind::kReply;
  if (is_reply && unanswered_.erase({message.to, message.from, entry.api}) > 0) return true;
  const bool is_refusal =
      entry.error != Error::kNone || (is_reply && entry.epoch != kNoLeaderEpoch);
  if ((is_reply || is_about_records(entry)) && !is_refusal) return false;
  const std::string subject =
      fmt::format("{}>{} {} {}", message.from, message.to, raw(entry.api), entry.acks);
  const bool is_taken =
      entry.is_idle != 0
          ? is_due(subject, kIdleRest, to_string(entry.api), kIdleAtOnceMax, entry.time)
          : is_due(subject, kControlRest, "control", kControlAtOnceMax, entry.time);
  // A fetch that has waited may bring records, and those belong to the trails.
  if (is_taken && !is_reply && entry.api != wire::ApiKey::kFetch)
    unanswered_.insert({message.from, message.to, entry.api});
  return is_taken;
}

// Within one `rest`, each subject is taken once, and at most `budget_max` of one budget are taken.
bool MessageWindow::is_due(const std::string& subject, Duration rest, const std::string& budget,
                           std::size_t budget_max, Instant now) {
  const auto span = std::chrono::duration_cast<Duration>(rest * speed_);
  std::deque<Instant>& taken = budgets_[budget];
  while (!taken.empty() && now - taken.front() >= span) taken.pop_front();
  const auto last = sampled_at_.find(subject);
  if (taken.size() >= budget_max || (last != sampled_at_.end() && now - last->second < span))
    return false;
  sampled_at_[subject] = now;
  taken.push_back(now);
  return true;
}

// The tap has an entry for each partition of a request such as LeaderAndIsr.
bool MessageWindow::joins_last_request(const DrawnMessage& message) {
  const TraceEntry& entry = message.line.entry;
  if (!message.line.partition || is_about_records(entry)) return false;
  for (DrawnMessage& kept : shelves_[kControl]) {
    const TraceEntry& first = kept.line.entry;
    if (!kept.line.partition || first.broker != entry.broker || first.kind != entry.kind ||
        first.api != entry.api || first.peer != entry.peer ||
        first.serial + kept.more_partitions + 1 != entry.serial) {
      continue;
    }
    ++kept.more_partitions;
    if (is_internal_topic(kept.line.partition->topic)) {
      kept.line.partition = message.line.partition;
      kept.text = message.text;
    }
    return true;
  }
  return false;
}

void MessageWindow::keep(DrawnMessage message) {
  const TraceEntry& entry = message.line.entry;
  const bool is_of_a_log = is_about_records(entry) || entry.topic.view() == wire::kMetadataTopic;
  const std::string subject = is_of_a_log && message.line.partition
                                  ? to_string(*message.line.partition)
                                  : to_string(entry.api);
  const bool is_first = entry.kind == TraceEntry::Kind::kRequest &&
                        (!is_of_a_log || entry.api == wire::ApiKey::kProduce);
  Arrival arrival{message.id = ++last_id_, entry.time};
  const auto before = arrivals_.find({message.from, subject});
  if (!is_first && before != arrivals_.end() && before->second.depth < kChainDepthMax) {
    message.after = before->second.id;
    if (entry.time - before->second.time < kChainGapMax) arrival.depth = before->second.depth + 1;
  }
  arrivals_[{message.to, subject}] = arrival;

  const Shelf shelf = entry.is_idle != 0 ? kIdle : is_about_records(entry) ? kData : kControl;
  std::deque<DrawnMessage>& kept = shelves_[shelf];
  kept.push_back(std::move(message));
  while (kept.size() > (keeps_all_ ? kSlowedMessagesMax : kSampledMessagesMax)[shelf])
    kept.pop_front();
}

// A retry is not drawn again at once.
void MessageWindow::keep_stopped(DrawnMessage message) {
  const Link link{message.from, message.to};
  const auto earlier = stopped_.find(link);
  if (earlier == stopped_.end()
          ? stopped_.size() >= kStoppedMessagesMax
          : earlier->second.line.entry.api == message.line.entry.api &&
                earlier->second.line.entry.kind == message.line.entry.kind &&
                message.line.entry.time - earlier->second.line.entry.time < kIdleRest * speed_) {
    return;
  }
  message.id = ++last_id_;
  stopped_[link] = std::move(message);
}

Json::Fields MessageWindow::fields(const Snapshot& cluster) const {
  std::map<std::int64_t, const DrawnMessage*> by_id;
  for (const auto& shelf : shelves_) {
    for (const DrawnMessage& message : shelf) by_id[message.id] = &message;
  }
  std::vector<Json> messages;
  std::vector<Json> stopped;
  std::vector<Json> trails;
  messages.reserve(by_id.size());
  stopped.reserve(stopped_.size());
  trails.reserve(trails_.size());
  for (const auto& [id, message] : by_id) messages.push_back(message_json(*message));
  for (const auto& [link, message] : stopped_) stopped.push_back(message_json(message));
  for (const RecordTrail& trail : trails_) trails.push_back(trail.json());
  return {{"messages", messages},
          {"sampled", !keeps_all_},
          {"stopped", stopped},
          {"trails", trails},
          {"parties", roster_.json(cluster)}};
}

}  // namespace brokerlab::lab
