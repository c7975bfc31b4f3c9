#include "lab/backends/sim/play/simulated_logs.h"

#include <algorithm>
#include <iterator>

#include "lab/backends/sim/play/simulation.h"
#include "lab/cluster/files.h"

namespace brokerlab::sim {
namespace {

class WorldJournalReader : public lab::JournalReader {
 public:
  explicit WorldJournalReader(const WorldJournal& journal) : journal_(journal) {}

  lab::Timeline read() override {
    const auto& all = journal_.entries();
    return {all.begin() + std::exchange(taken_, std::ssize(all)), all.end()};
  }

 private:
  const WorldJournal& journal_;
  std::ptrdiff_t taken_ = 0;
};

// The entry with the id N is at the place N - 1, so this needs no table of its own.
class WorldJournalIndex : public lab::JournalIndex {
 public:
  explicit WorldJournalIndex(const WorldJournal& journal)
      : entries_(journal.entries()), end_(after(journal.latest())) {}

  const JournalEntry* search(const lab::EventQuery& query, From from, const Test& test) override {
    const std::uint64_t lowest = raw(query.after) + 1;
    const std::uint64_t end = raw(std::min(end_, query.before.value_or(end_)));
    for (std::uint64_t step = 0; lowest + step < end; ++step) {
      const std::uint64_t id = from == From::kOldest ? lowest + step : end - 1 - step;
      const JournalEntry& entry = entries_[id - 1];
      if (query.matches(entry) && (!test || test(entry))) return &entry;
    }
    return nullptr;
  }

  std::optional<Instant> complete_since() override { return std::nullopt; }

  lab::GroupHomes groups() override {
    lab::GroupHomes homes;
    for (const JournalEntry& entry : entries_) {
      if (entry.id >= end_ || !entry.event.partition) continue;
      if (const auto group = lab::group_of(entry.event))
        homes[*group].insert(*entry.event.partition);
    }
    return homes;
  }

 private:
  const std::deque<JournalEntry>& entries_;
  EventId end_;
};

}  // namespace

EventId SimulatedLogs::record(Event event) {
  simulation_.require_lab();
  return simulation_.world.journal.record("ctl", std::move(event));
}

EventId SimulatedLogs::next_event_id() { return after(simulation_.world.journal.latest()); }

std::unique_ptr<lab::JournalReader> SimulatedLogs::read_journals(std::int64_t /*tail_bytes*/) {
  return std::make_unique<WorldJournalReader>(simulation_.world.journal);
}

std::unique_ptr<lab::JournalIndex> SimulatedLogs::index_journals() {
  return std::make_unique<WorldJournalIndex>(simulation_.world.journal);
}

lab::Timeline SimulatedLogs::events_of_ctl(const std::vector<std::string_view>& kinds) {
  lab::Timeline events;
  for (const JournalEntry& entry : simulation_.world.journal.entries()) {
    if (entry.actor == "ctl" && std::ranges::count(kinds, entry.event.what.kind_name()) > 0)
      events.push_back(entry);
  }
  return events;
}

std::vector<TapNote> SimulatedLogs::tap_notes(const Uuid& subject) {
  std::vector<TapNote> notes = simulation_.world.tap_notes;
  std::erase_if(notes, [&](const TapNote& note) { return note.subject != subject; });
  return notes;
}

ClientNotes SimulatedLogs::client_notes(const Uuid& topic) {
  ClientNotes notes;
  for (const auto& [id, tap] : simulation_.world.broker_taps) {
    notes.add_topic_from(tap.clients, topic);
  }
  return notes;
}

TraceNews SimulatedLogs::read_trace(TraceCursor& cursor) {
  return sim::read_trace(simulation_.world.broker_taps, cursor);
}

void SimulatedLogs::export_logs() {
  std::map<std::string, std::string> outdated = std::exchange(exported_, {});
  for (const BrokerId id : simulation_.cluster.ids()) {
    for (const auto& [name, file] : simulation_.cluster.machine(id).drive.files) {
      if (!name.ends_with(".log") && name != "replication-offset-checkpoint") continue;
      if (name.starts_with(raft::kLogFolder)) continue;
      const std::string path = simulation_.log_dir(id) + '/' + name;
      if (file->bytes.empty() && name.ends_with("/00000000000000000000.log")) continue;
      const auto before = outdated.extract(path);
      exported_[path] = file->bytes;
      if (before && before.mapped() == file->bytes) continue;
      lab::make_folder(path.substr(0, path.rfind('/')));
      lab::replace_file(path, file->bytes);
    }
  }
  for (const auto& [path, bytes] : outdated) lab::remove_tree(path);
}

}  // namespace brokerlab::sim
