#include "lab/cluster/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "lab/cluster/concealment.h"
#include "lab/cluster/stand_in.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::int64_t kRecentJournalBytes = std::int64_t{128} << 10;
constexpr int kEffectsShownMax = 4;
constexpr int kActionsShownMax = 5;
constexpr std::chrono::minutes kStarvationShownFor{2};

}  // namespace

TimelineReader::TimelineReader(const Lab& lab, std::int64_t tail_bytes)
    : folder_(lab.folder().path), tail_bytes_(tail_bytes) {}

TimelineReader::TimelineReader(Context& context, std::int64_t tail_bytes)
    : backend_(context.stand_in()),
      folder_(backend_ != nullptr ? "" : context.lab().folder().path),
      tail_bytes_(tail_bytes) {}

Timeline TimelineReader::read() {
  Timeline timeline;
  if (backend_ != nullptr) {
    timeline = backend_->timeline();
    const std::size_t taken = std::exchange(taken_from_backend_, timeline.size());
    return {timeline.begin() + std::ptrdiff_t(taken), timeline.end()};
  }
  const auto add = [&](std::string_view line) {
    if (auto entry = parse_json_line(line)) timeline.push_back(std::move(*entry));
  };
  const io::LabFolder folder{folder_};
  for (const std::string& name : list_folder(folder.events())) {
    const std::string path = folder.events() + "/" + name;
    if (name.ends_with(".jsonl")) {
      journals_.try_emplace(name, path, tail_bytes_).first->second.read(add);
    } else if (first_read_ && name.ends_with(".jsonl.1")) {
      LineReader(path, tail_bytes_).read(add);  // Later ones were read before they were rotated.
    }
  }
  first_read_ = false;
  std::ranges::sort(timeline, {}, &JournalEntry::id);
  if (const auto secret = read_secret(folder)) {
    for (JournalEntry& entry : timeline) conceal(*secret, entry);
  }
  return timeline;
}

Timeline recent_events(const Lab& lab) { return TimelineReader(lab, kRecentJournalBytes).read(); }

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
  for (const auto& [id, time, actor, event] : timeline) {
    if (!event.broker) continue;
    if (event.kind == "session-expired" && event.cause == EventId::kNone) {
      unexplained[*event.broker] = time;
    }
    // Whatever process runs now is not the one that lost the session.
    if (actor == "ctl" && event.kind == "start") unexplained.erase(*event.broker);
  }
  std::vector<std::string> warnings;
  for (const auto& [id, time] : unexplained) {
    const BrokerStatus* const broker = cluster.find(id);
    if (broker == nullptr || broker->state != ProcessState::kRunning) continue;
    if (cluster.now - time > kStarvationShownFor) continue;
    warnings.push_back(fmt::format(
        "Broker {} lost its session {} ago, though it runs and the lab did nothing to it. A "
        "starved "
        "machine or an outside signal did that, not Kafka. Slower timing leaves more room.",
        id, format_duration(cluster.now - time)));
  }
  return warnings;
}

std::string format_event(const JournalEntry& entry) {
  return fmt::format("{:9.3f} s  {:<8}  {}", in_seconds(entry.time.time_since_epoch()),
                     printable(entry.actor), printable(entry.event.text));
}

std::string format_event_wrapped(const JournalEntry& entry) {
  constexpr std::size_t kTextColumn = 23;
  return wrap(format_event(entry), kTextColumn);
}

}  // namespace brokerlab::lab
