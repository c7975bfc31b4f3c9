#include "lab/search/chaos/crash_detector.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/replica.h"
#include "lab/cluster/nodes.h"

namespace brokerlab::lab {

CrashDetector::CrashDetector(Context& context) : evidence_(context), journals_(context) {
  evidence_.timeline.clear();
}

std::vector<std::string> CrashDetector::look() {
  // We read the journals after the snapshot, because whatever ends a broker is recorded before the
  // broker ends.
  evidence_.cluster = evidence_.context.snapshot();
  for (JournalEntry& entry : journals_.read()) {
    const auto election = entry.event.what.as<event::LeaderElected>();
    if (election && election->strategy == event::ElectionStrategy::kUnclean) {
      unclean_elections_.push_back(entry);
    }
    const auto role = entry.event.what.as<event::BecameLeader>();
    if (role && entry.event.partition) {
      reigns_[{*entry.event.partition, subject_of(entry)}][entry.time] = role->log_end;
    }
    if (entry.event.what.is<event::WriterReplaced>()) replaced_writers_.push_back(entry);
    if (entry.event.what.is<event::StartRefused>()) refusals_.push_back(entry.event.text);
    if (entry.event.what.is<event::Start>()) last_start_[subject_of(entry)] = entry.id;
    // Most events are about a partition, and none of those ends a broker.
    if (entry.event.partition) continue;
    Timeline& kept = evidence_.timeline;
    const auto place = std::ranges::upper_bound(kept, entry.id, {}, &JournalEntry::id);
    kept.insert(place, std::move(entry));
  }
  std::vector<std::string> crashes;
  for (const BrokerStatus& broker : cluster().brokers) {
    if (broker.process || !last_start_.contains(broker.id)) continue;
    const EventId start = last_start_[broker.id];
    const JournalEntry* const end = evidence_.cause_of_stop(broker);
    const bool explained =
        end != nullptr && end->id > start &&
        (!end->event.what.is<event::BrokerHalted>() || end->event.cause != EventId::kNone);
    if (explained || std::exchange(crashed_start_[broker.id], start) == start) continue;
    crashes.push_back(fmt::format(
        "{} See: ctl logs {}",
        evidence_.context.nodes().fatal_message(broker.id).value_or(outside_signal(broker)),
        broker.id));
  }
  return crashes;
}

std::optional<Offset> CrashDetector::led_from(const TopicPartition& partition, BrokerId broker,
                                              Instant time) const {
  const auto reigns = reigns_.find({partition, broker});
  if (reigns == reigns_.end()) return std::nullopt;
  const auto next = reigns->second.lower_bound(time);
  return next != reigns->second.end() ? std::optional(next->second) : std::nullopt;
}

}  // namespace brokerlab::lab
