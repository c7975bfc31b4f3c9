#include "lab/search/chaos/crash_detector.h"

#include <fmt/core.h>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/replica.h"
#include "lab/cluster/nodes.h"
#include "lab/explain/why/obstacles.h"

namespace brokerlab::lab {

CrashDetector::CrashDetector(Context& context)
    : context_(context), cluster_(context.snapshot()), journals_(context) {}

bool CrashDetector::has_crashed(BrokerId broker, EventId start) const {
  const Evidence evidence(context_, {});
  const Obstacles halts = ObstacleFinder(evidence).halting(broker);
  if (halts.empty()) return false;
  const JournalEntry* const end = evidence.events.find(halts[0].cause);
  return end == nullptr || end->id < start ||
         (end->event.what.is<event::BrokerHalted>() && end->event.cause == EventId::kNone);
}

std::vector<std::string> CrashDetector::look() {
  // We read the journals after the snapshot, because whatever ends a broker is recorded before the
  // broker ends.
  cluster_ = context_.snapshot();
  for (const JournalEntry& entry : journals_.read()) {
    const auto election = entry.event.what.as<event::LeaderElected>();
    if (election && event::is_unclean(election->strategy)) {
      unclean_elections_.push_back(entry);
    }
    const auto role = entry.event.what.as<event::BecameLeader>();
    if (role && entry.event.partition) {
      reigns_[{*entry.event.partition, subject_of(entry)}][entry.time] = role->log_end;
    }
    if (entry.event.what.is<event::WriterReplaced>()) replaced_writers_.push_back(entry);
    if (entry.event.what.is<event::StartRefused>()) refusals_.push_back(entry.event.text);
    if (entry.event.what.is<event::Start>()) last_start_[subject_of(entry)] = entry.id;
  }
  std::vector<std::string> crashes;
  for (const BrokerStatus* node : cluster().nodes()) {
    const BrokerStatus& broker = *node;
    if (broker.process || !last_start_.contains(broker.id)) continue;
    const EventId start = last_start_[broker.id];
    if (std::exchange(examined_start_[broker.id], start) == start || !has_crashed(broker.id, start))
      continue;
    const std::string unexplained =
        sentences_of({claim::FromOutside{broker.id, claim::FromOutside::What::kKilled}}, cluster());
    crashes.push_back(fmt::format("{} See: ctl logs {}",
                                  context_.nodes().fatal_message(broker.id).value_or(unexplained),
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
