#include "lab/backends/process/old_settings.h"

#include <fmt/core.h>

#include <set>

#include "brokerd/base/text.h"
#include "brokerd/config/conflicts.h"
#include "brokerd/config/value_check.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/lab.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {
namespace {

// The number rises when a release refuses settings that the one before it has stored.
constexpr std::string_view kSettingsCheckedMark = "2\n";

std::string checked_mark(const std::string& folder) { return folder + "/settings-checked"; }

bool had_no_effect(const std::string& name) {
  static const std::set<std::string> have_one_now = {
      "log.flush.scheduler.interval.ms",     "log.initial.task.delay.ms",
      "zookeeper.connection.timeout.ms",     "inter.broker.listener.name",
      "control.plane.listener.name",         "security.inter.broker.protocol",
      "listener.security.protocol.map",      "compression.type",
      "log.cleaner.max.compaction.lag.ms",   "log.message.timestamp.after.max.ms",
      "log.message.timestamp.before.max.ms", "log.message.timestamp.difference.max.ms"};
  return is_inert_broker_key(name) || have_one_now.contains(name) ||
         name.starts_with("transaction");
}

// The value, with each of the key's choices spelled as Kafka spells it.
std::string respelled(const ConfigKey& key, std::string value) {
  for (const std::string_view choice : split(key.choices, ',')) {
    const std::string lowered = lower_case(value);
    for (std::size_t at = 0; (at = lowered.find(lower_case(choice), at)) != lowered.npos; ++at) {
      value.replace(at, choice.size(), choice);
    }
  }
  return value;
}

// The new value of a key, where none means that it is removed.
using Repair = std::pair<std::string, std::optional<std::string>>;

std::optional<Repair> next_repair(const Properties& settings) {
  for (const auto& [name, value] : settings) {
    if (!check_broker_setting(name, value)) continue;
    if (had_no_effect(name)) return Repair{name, std::nullopt};
    const ConfigKey* const key = find_broker_key(name);
    if (key == nullptr || key->choices.empty()) continue;
    const std::string corrected = respelled(*key, value);
    if (!check_broker_setting(name, corrected)) return Repair{name, corrected};
  }
  for (const Conflict& conflict : conflicts_at_start(settings)) {
    for (const std::string& name : conflict.keys) {
      if (settings.contains(name) && had_no_effect(name)) return Repair{name, std::nullopt};
    }
    const std::string& name = conflict.keys.front();
    const auto given = settings.find(name);
    const std::string value = given == settings.end() ? "0" : given->second;
    if (name == "log.retention.ms" && integer_in(value) == 0) return Repair{name, "1"};
    if (name == "connections.max.idle.ms") return Repair{name, "101"};
  }
  return std::nullopt;
}

// 1.0.0 wrote these two into every broker's file. A value that the user chose stays.
bool drop_old_limits(Properties& stored, const Properties& chosen) {
  const auto drop = [&](const std::string& key, std::int64_t old_default) {
    const bool is_ours = !chosen.contains(key) && stored.contains(key) &&
                         stored.at(key) == std::to_string(old_default);
    return is_ours && stored.erase(key) > 0;
  };
  drop("log.segment.bytes", 32 << 20);
  return drop("log.retention.bytes", 256 << 20);
}

}  // namespace

std::vector<std::string> upgrade_old_settings(Properties& settings) {
  std::vector<std::string> changes;
  while (const auto repair = next_repair(settings)) {
    const auto& [name, value] = *repair;
    if (value) {
      changes.push_back(fmt::format("Kafka refuses this lab's value of {}, so it is now {}.", name,
                                    printable(*value)));
      settings[name] = *value;
    } else {
      changes.push_back(
          fmt::format("Kafka refuses this lab's {}={}, which had no effect, so it is removed.",
                      name, printable(settings[name])));
      settings.erase(name);
    }
  }
  return changes;
}

void upgrade_old_lab(Context& context) {
  if (!is_lab(context.folder)) return;
  const std::optional<std::string> mark = read_file(checked_mark(context.folder));
  if (mark == kSettingsCheckedMark) return;
  const LabLock lock(context);
  LabSettings settings = read_lab_settings(context.folder);
  std::set<std::string> changes;
  for (const std::string& change : upgrade_old_settings(settings.overrides)) changes.insert(change);
  // A node.id for all brokers can be right for only one of them.
  if (settings.overrides.erase("node.id") > 0 || !changes.empty())
    write_lab_settings(context.folder, settings);
  context.lifecycle().close();
  for (const BrokerId id : brokers_with_folders(context.folder)) {
    const BrokerFolder folder(context.folder, id);
    Properties stored = folder.read_settings();
    for (const std::string& change : upgrade_old_settings(stored)) changes.insert(change);
    if (!mark && drop_old_limits(stored, settings.overrides)) {
      changes.insert(
          "This lab's own limit of 256 MiB a replica is lifted: it now keeps what Kafka keeps.");
    }
    folder.write_settings(stored);
  }
  for (const std::string& change : changes) context.console.note(change);
  mark_settings_checked(context.folder);
}

void mark_settings_checked(const std::string& folder) {
  replace_file(checked_mark(folder), kSettingsCheckedMark);
}

}  // namespace brokerlab::lab
