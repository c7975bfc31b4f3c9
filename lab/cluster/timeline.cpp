#include "lab/cluster/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "brokerd/events/broker.h"
#include "brokerd/events/ctl.h"
#include "lab/cluster/concealment.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::int64_t kRecentJournalBytes = std::int64_t{128} << 10;
constexpr int kEffectsShownMax = 4;
constexpr int kActionsShownMax = 5;
constexpr std::chrono::minutes kStarvationShownFor{2};

}  // namespace

TimelineReader::TimelineReader(Context& context, std::int64_t tail_bytes)
    : folder_(context.folder), journals_(context.logs().read_journals(tail_bytes)) {}

Timeline TimelineReader::read() {
  Timeline timeline = journals_->read();
  if (const auto secret = read_secret(folder_)) {
    for (JournalEntry& entry : timeline) conceal(*secret, entry);
  }
  return timeline;
}

Timeline recent_events(Context& context) {
  return TimelineReader(context, kRecentJournalBytes).read();
}

Timeline events_behind(const Timeline& timeline,
                       const std::function<bool(const JournalEntry&)>& matters) {
  Timeline shown;
  std::set<EventId> causes;
  int effects = 0;
  int actions = 0;
  for (auto entry = timeline.rbegin(); entry != timeline.rend(); ++entry) {
    const bool picked = entry->actor == "ctl" ? actions++ < kActionsShownMax
                                              : matters(*entry) && effects++ < kEffectsShownMax;
    if (!picked && !causes.contains(entry->id)) continue;
    causes.insert(entry->event.cause);
    shown.push_back(*entry);
  }
  std::ranges::reverse(shown);
  return shown;
}

std::vector<std::string> starvation_warnings(const Timeline& timeline, const Snapshot& cluster) {
  std::map<BrokerId, Instant> unexplained;
  std::map<std::string, Instant> resumed;  // By actor.
  for (const auto& [id, time, actor, event] : timeline) {
    if (!event.broker) continue;
    if (event.what.is<event::Resume>()) resumed[actor_name(*event.broker)] = time;
    const auto expiry = event.what.as<event::SessionExpired>();
    // A KRaft controller that was paused may check the sessions before it reads the heartbeats.
    const bool has_just_woken = expiry && resumed.contains(actor) &&
                                time - resumed[actor] < Milliseconds{expiry->timeout_ms};
    if (expiry && event.cause == EventId::kNone && !has_just_woken)
      unexplained[*event.broker] = time;
    // Whatever process runs now is not the one that lost the session.
    if (actor == "ctl" && event.what.is<event::Start>()) unexplained.erase(*event.broker);
  }
  std::vector<std::string> warnings;
  for (const auto& [id, time] : unexplained) {
    const BrokerStatus* const broker = cluster.find(id);
    if (broker == nullptr || broker->state != ProcessState::kRunning) continue;
    if (cluster.now - time > kStarvationShownFor) continue;
    warnings.push_back(fmt::format(
        "Broker {} lost its session {} ago, though it runs and the lab did nothing to it. A "
        "starved machine or an outside signal did that, not Kafka. Slower timing leaves more room.",
        id, format_duration(cluster.now - time)));
  }
  return warnings;
}

std::string format_event(const JournalEntry& entry) {
  // Every node's actor is "broker-N". One with an id of KRaft's controllers is shown as a node,
  // which is true of a broker too, and fits the column.
  const std::optional<BrokerId> node = broker_of_actor(entry.actor);
  const std::string actor =
      node && raw(*node) > 100 ? fmt::format("node-{}", *node) : printable(entry.actor);
  return fmt::format("{:9.3f} s  {:<8}  {}", in_seconds(entry.time.time_since_epoch()), actor,
                     printable(entry.event.text));
}

std::string format_event_wrapped(const JournalEntry& entry) {
  constexpr std::size_t kTextColumn = 23;
  return wrap(format_event(entry), kTextColumn);
}

}  // namespace brokerlab::lab
