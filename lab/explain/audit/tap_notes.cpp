#include "lab/explain/audit/tap_notes.h"

#include "brokerd/events/replica.h"
#include "lab/cluster/event_search.h"

namespace brokerlab::lab {

std::vector<TapNote> leaderships_in_journals(Context& context, const std::string& topic) {
  std::vector<TapNote> notes;
  std::map<std::pair<BrokerId, std::int32_t>, std::size_t> ongoing;
  const EventQuery roles{kinds_of<event::BecameLeader, event::BecameFollower>()};
  EventSearch(context).for_each(roles, [&](const JournalEntry& entry) {
    const Event& event = entry.event;
    const auto leads = event.what.as<event::BecameLeader>();
    if (!event.partition || event.partition->topic != topic) return;
    const std::pair replica{subject_of(entry), event.partition->index};
    if (const auto ended = ongoing.extract(replica)) notes[ended.mapped()].last = entry.time;
    if (!leads) return;
    ongoing[replica] = notes.size();
    notes.push_back({.partition = replica.second,
                     .epoch = leads->leader_epoch,
                     .from = leads->log_end,
                     .to = Offset{INT64_MAX},
                     .began = entry.time,
                     .last = Instant::max(),
                     .broker = replica.first,
                     .kind = TapNote::Kind::kWritten});
  });
  return notes;
}

}  // namespace brokerlab::lab
