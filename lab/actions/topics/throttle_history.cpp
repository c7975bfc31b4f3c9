#include "lab/actions/topics/throttle_history.h"

#include "brokerd/replication/throttle.h"
#include "lab/cluster/stand_in.h"

namespace brokerlab::lab {
namespace {

std::string previous(const std::string& key) { return "previous." + key; }

// Not through TimelineReader, which would read every broker's journal, and hide a mystery's events.
Timeline throttle_events(Context& context) {
  if (context.stand_in() != nullptr) return context.stand_in()->timeline();
  Timeline events;
  const std::string journal = io::LabFolder{context.folder}.journal("ctl");
  for (const std::string& path : {journal + ".1", journal}) {
    LineReader(path).read([&](std::string_view line) {
      if (line.find("throttle-") == std::string_view::npos) return;
      if (auto entry = parse_json_line(line)) events.push_back(std::move(*entry));
    });
  }
  return events;
}

void borrow(BorrowedSettings& settings, const Event& request, const std::string& key) {
  BorrowedSetting& setting = settings[key];
  const auto before = fact_of<std::string>(request, previous(key));
  if (!before || !setting.our_values.contains(*before)) setting.users_value = before;
  if (const auto after = fact_of<std::string>(request, key)) setting.our_values.insert(*after);
}

}  // namespace

void add_setting_facts(Event& request, const Properties& before, const Properties& after) {
  for (const auto& [key, value] : after) {
    request.facts.push_back({key, value});
    if (before.contains(key)) request.facts.push_back({previous(key), before.at(key)});
  }
}

OpenThrottles open_throttles(Context& context) {
  OpenThrottles open;
  for (const JournalEntry& entry : throttle_events(context)) {
    const Event& event = entry.event;
    if (event.kind == "throttle-requested" && event.partition) {
      for (const char* key : {kLeaderRateKey, kFollowerRateKey}) borrow(open.rates, event, key);
      for (const char* key : {kLeaderListKey, kFollowerListKey}) {
        borrow(open.lists[event.partition->topic], event, key);
      }
    } else if (event.kind == "throttle-lifted") {
      open.lists.erase(fact_of<std::string>(event, "topic").value_or(""));
      if (open.lists.empty()) open.rates.clear();
    }
  }
  return open;
}

}  // namespace brokerlab::lab
