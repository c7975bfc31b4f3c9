// A recording, as far as the frames that the page shows, and what it is made from: the lines of
// journals, and the clients' ledgers.
#include <fmt/core.h>
#include <algorithm>

#include "brokerd/events/broker.h"
#include "brokerd/log/record_batch.h"
#include "brokerd/zookeeper/znodes.h"
#include "lab/backends/sim/cluster.h"
#include "lab/cluster/fault_history.h"
#include "lab/cluster/journal_line.h"
#include "lab/cluster/ledger_format.h"
#include "lab/cluster/timing.h"
#include "lab/explain/replay/frames.h"
#include "tests/fuzz/target.h"

namespace brokerlab::fuzz {
namespace {

using namespace std::chrono_literals;

enum PastParser { kRecording, kUnmendedRecording, kJournalLine, kLedger, kPastParsers };

void try_recording(const std::string& text) {
  lab::Recording recording;
  try {
    recording = lab::parse_recording(text);
  } catch (const lab::BadUsage&) {
    return;
  }
  const std::string again = lab::format_recording(recording);
  require(lab::format_recording(lab::parse_recording(again)) == again, "it is written as read");
  require(!lab::replay_json(recording).text().empty(), "it can be shown");
}

void try_journal_line(std::string_view line) {
  const auto entry = lab::parse_json_line(line);
  if (!entry) return;
  require(to_json_line(lab::parse_json_line(to_json_line(*entry)).value()) == to_json_line(*entry),
          "an event is written as read");
  require(lab::format_event_wrapped(*entry).find('\x1b') == std::string::npos, "it is printable");
}

std::string ledger_of(const lab::RunHeader& header, const std::vector<lab::LedgerEntry>& entries) {
  std::string bytes = lab::encode_run_header(header);
  lab::LedgerPosition position{.header = header, .run = 1};
  for (const lab::LedgerEntry& entry : entries) lab::append_entry(bytes, position, entry);
  return bytes;
}

std::string rewritten_ledger(std::string_view bytes) {
  lab::RunDecoder decoder(1, bytes);
  std::vector<lab::LedgerEntry> entries;
  while (const auto entry = decoder.next()) entries.push_back(*entry);
  return ledger_of(decoder.header(), entries);
}

void try_ledger(std::string_view bytes) {
  std::string again;
  try {
    again = rewritten_ledger(bytes);
  } catch (const std::runtime_error&) {
    return;
  }
  require(rewritten_ledger(again) == again, "a ledger is written as read");
}

void run_recordings(std::string_view input) {
  const unsigned parser = take_byte(input) % kPastParsers;
  if (parser == kJournalLine) return try_journal_line(input);
  if (parser == kLedger) return try_ledger(input);
  const std::string checksum = fmt::format(R"({{"crc32c":{}}})", crc32c(input));
  try_recording(std::string(input) + (parser == kRecording ? checksum : ""));
}

// Of a failover, and the old leader's return.
lab::Timeline sample_events() {
  const BrokerId first{1};
  sim::World world(1);
  sim::Cluster cluster(world);
  for (const BrokerId id : {first, BrokerId{2}}) {
    cluster.add(id, lab::timing_settings("fast"));
    cluster.start(id);
  }
  world.scheduler.run_for(100ms);
  const TopicInfo topic{.partitions = {{cluster.ids()}}};
  world.registry.apply({.ops = {create_node(znode::topic("t"), znode::encode_topic(topic))}});
  world.scheduler.run_for(100ms);
  cluster.kill(first);
  world.scheduler.run_for(3s);
  cluster.start(first);
  world.scheduler.run_for(1s);
  lab::Timeline events(world.journal.entries().begin(), world.journal.entries().end());
  const auto order = [&](const EventDetails& what) {
    events.push_back(
        {after(events.back().id), events.back().time, "ctl", Event{.what = what, .broker = first}});
  };
  order(event::Pause{});
  order(event::Kill{});
  order(event::Wipe{});
  order(event::Outage{});
  order(event::Freeze{});
  order(event::LabDown{});
  order(event::Cut{.links = {{first}, {BrokerId{2}}}});
  order(event::Heal{.brokers = {first}});
  for (const shm::Fault::Kind kind : {shm::Fault::Kind::kSlow, shm::Fault::Kind::kTrap}) {
    order(lab::event_of_fault({.kind = kind, .delay_ns = 1000}));
  }
  return events;
}

Seeds recording_seeds() {
  using Kind = lab::LedgerEntry::Kind;
  const Instant time{1s};
  Seeds seeds{with_byte(
      kLedger, ledger_of({.group = "g"}, {{.time = time, .id = {1, 0}, .label = "a"},
                                          {Kind::kAcked, time, {1, 0}, 0, Offset{5}, BrokerId{1}},
                                          {.kind = Kind::kFailed, .time = time, .id = {1, 0}},
                                          {Kind::kRead, time, {1, 0}, 0, Offset{5}}}))};
  lab::Recording recording{
      .end = Instant{5s},
      .session = 1s,
      .stretch = 1s,
      .traffic = {{time, {"t", 0}, BrokerId{1}, 3, 1, 2, Offset{3}, Offset{2}, 1ms}},
      .logs = {{BrokerId{1}, {.partition = {"t", 0}, .epochs = {{}}}}},
      .lost = {{"t", 1}}};
  seeds.push_back(with_byte(kUnmendedRecording, lab::format_recording(recording)));
  // Each event comes after the latest of a few kinds that it may depend on.
  std::map<std::string, JournalEntry> setting;
  for (const JournalEntry& entry : sample_events()) {
    seeds.push_back(with_byte(kJournalLine, to_json_line(entry)));
    recording.events.clear();
    for (const auto& [kind, earlier] : setting) recording.events.push_back(earlier);
    std::ranges::sort(recording.events, {}, &JournalEntry::id);
    recording.events.push_back(entry);
    const std::string text = lab::format_recording(recording);
    seeds.push_back(with_byte(kRecording, text.substr(0, text.rfind('{'))));
    if (entry.event.partition || entry.event.what.is<event::BrokerRegistered>()) {
      setting.insert_or_assign(entry.event.what.kind_name(), entry);
    }
  }
  return seeds;
}

const Target kRecordings("recordings", run_recordings, recording_seeds);

}  // namespace
}  // namespace brokerlab::fuzz
