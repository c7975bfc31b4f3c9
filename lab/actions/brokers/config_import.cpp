#include "lab/actions/brokers/config_import.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "brokerd/config/broker_config.h"
#include "brokerd/config/conflicts.h"
#include "brokerd/config/value_check.h"
#include "brokerd/io/common/session_terms.h"
#include "lab/cluster/timing.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

using LineResult = ImportedLine::Result;

constexpr std::size_t kConfigLinesMax = 2000;  // Kafka has about 300 settings.
constexpr const char* kKraftSessionDefault = "9000";
constexpr const char* kDefaultFactorKey = "default.replication.factor";
constexpr const char* kOffsetsTopicFactorKey = "offsets.topic.replication.factor";

bool is_among(std::string_view key, std::string_view keys) {
  return std::ranges::count(split(keys, ' '), key) > 0;
}

bool begins_with_one_of(std::string_view key, std::string_view prefixes) {
  return std::ranges::any_of(split(prefixes, ' '),
                             [&](std::string_view prefix) { return key.starts_with(prefix); });
}

bool is_key_of_client_only(std::string_view key) {
  return is_among(key,
                  "bootstrap.servers metadata.broker.list client.id acks retries linger.ms "
                  "batch.size enable.idempotence delivery.timeout.ms key.serializer "
                  "value.serializer group.id auto.offset.reset enable.auto.commit "
                  "session.timeout.ms max.poll.records key.deserializer value.deserializer "
                  "security.protocol");
}

// Kafka's clients, or Kafka Connect, have settings with these names too.
bool is_key_of_client_too(std::string_view key) {
  return is_among(key,
                  "request.timeout.ms connections.max.idle.ms fetch.max.bytes metric.reporters "
                  "auto.include.jmx.reporter security.providers listeners") ||
         begins_with_one_of(key,
                            "ssl. sasl. compression. metrics. socket.connection. config.providers");
}

ImportedLine ignored_line(std::string note) { return {LineResult::kIgnored, std::move(note)}; }

ImportedLine translated_line(std::string note, Properties settings = {}) {
  return {LineResult::kTranslated, std::move(note), std::move(settings)};
}

// Nothing if the lab can take the key's value.
std::optional<std::string> why_ignored(const std::string& key, ClusterMode mode) {
  if (key == "broker.rack") return "Each broker needs its own. Use --racks.";
  if (is_among(key, "broker.id.generation.enable reserved.broker.max.id"))
    return "The lab numbers its brokers.";
  if (const ConfigKey* const known = find_broker_key(key, mode)) {
    // Free text could hold anything, so it is never taken.
    if (known->type != ConfigKey::Type::kString || !known->choices.empty()) return std::nullopt;
    return "The lab sets it itself.";
  }
  if (auto removal = describe_removed_key(key, mode)) return removal;
  const bool is_secure = key.find("ssl.") != key.npos || key.find("sasl.") != key.npos;
  if (is_secure) return "The lab has no TLS or SASL.";
  if (begins_with_one_of(key, "authorizer. super.users allow.everyone. principal. delegation."))
    return "The lab has no users or ACLs.";
  if (begins_with_one_of(key, "config.providers")) return "The lab loads no plug-ins.";
  if (is_inert_broker_key(key, mode) || is_key_of_one_listener(key))
    return "It has no effect here.";
  const std::optional<std::string> meant = guess_broker_key(key, mode);
  return fmt::format("Kafka {} does not have it.", mode == ClusterMode::kKraft ? "4.4" : "3.9") +
         (meant ? " Did you mean " + *meant + "?" : "");
}

// Takes out of the line what the lab's own choices replace.
void yield_to_lab(ImportedLine& line, const LabSettings& lab) {
  std::erase_if(line.settings, [&](const auto& setting) {
    return lab.override_of(setting.first) || lab.timing_decides(setting.first);
  });
}

const char* result_name(LineResult result) {
  constexpr const char* kNames[] = {"applied", "translated", "ignored"};
  return kNames[raw(result)];
}

}  // namespace

ConfigFile::ConfigFile(const std::string& path, std::string_view text)
    : shown_path_(printable(path)) {
  const auto refuse = [&](std::string_view cause) {
    throw BadUsage(fmt::format("{}: {}", shown_path_, cause));
  };
  if (text.size() > kPropertiesBytesMax)
    refuse("it has more than 1 MiB, so it is no properties file.");
  try {
    lines_ = property_lines(text);
  } catch (const std::runtime_error& error) {
    refuse(error.what());
  }
  if (lines_.size() > kConfigLinesMax) {
    refuse(fmt::format("it has more than {} settings, so it is not the file of one broker.",
                       kConfigLinesMax));
  }
  for (std::size_t i = 0; i < lines_.size(); ++i) last_index_[lower_case(lines_[i].key)] = i;
  const auto of_client = std::ranges::find_if(
      lines_, [](const PropertyLine& line) { return is_key_of_client_only(lower_case(line.key)); });
  const auto is_of_broker_only = [](const auto& entry) {
    return find_any_broker_key(entry.first) != nullptr && !is_key_of_client_too(entry.first);
  };
  if (of_client != lines_.end() && std::ranges::none_of(last_index_, is_of_broker_only)) {
    refuse(
        fmt::format("it is the file of a Kafka client, because line {} sets {}. Give a broker's "
                    "server.properties, with lines such as min.insync.replicas=2.",
                    of_client->number, lower_case(of_client->key)));
  }
  const auto is_of_broker = [](const auto& entry) {
    // Clients have the keys about TLS and SASL too.
    return find_any_broker_key(entry.first) != nullptr &&
           !begins_with_one_of(entry.first, "ssl. sasl.");
  };
  if (std::ranges::none_of(last_index_, is_of_broker)) {
    refuse(
        "it has no setting of a Kafka broker. Give a server.properties, with lines such as "
        "min.insync.replicas=2.");
  }
}

const PropertyLine* ConfigFile::find(const std::string& key) const {
  const auto index = last_index_.find(key);
  return index == last_index_.end() ? nullptr : &lines_[index->second];
}

std::string ConfigFile::value_of(const std::string& key) const {
  const PropertyLine* const line = find(key);
  return line == nullptr ? "" : std::string(text_in(line->value));
}

bool ConfigFile::is_of_combined_node() const {
  const std::string roles = lower_case(value_of("process.roles"));
  return roles.find("broker") != roles.npos && roles.find("controller") != roles.npos;
}

std::int64_t ConfigFile::brokers_needed() const {
  return std::max(integer_in(value_of(kDefaultFactorKey)).value_or(1),
                  integer_in(value_of(kOffsetsTopicFactorKey)).value_or(1));
}

std::string ConfigFile::describe_listeners() const {
  Properties given;
  for (const char* key : {"listeners", "listener.security.protocol.map"}) {
    if (find(key) != nullptr) given[key] = value_of(key);
  }
  Listeners listeners = read_listeners(given);
  std::set<std::string> secure;
  for (const ListenerAddress& listener : listeners.bound) {
    const std::string& protocol = listeners.protocols[listener.name];
    if (is_among(protocol, "SSL SASL_PLAINTEXT SASL_SSL")) secure.insert(protocol);
  }
  if (secure.empty()) return "One PLAINTEXT listener on 127.0.0.1.";
  return fmt::format("One listener on 127.0.0.1, with PLAINTEXT for {}.",
                     listed({secure.begin(), secure.end()}, "and"));
}

// For the keys that say who and where a broker is. The lab has its own answer to each.
std::optional<ImportedLine> ConfigFile::translate(const std::string& key,
                                                  const LabSettings& lab) const {
  if (key == "listeners") return translated_line(describe_listeners());
  if (is_among(key,
               "advertised.listeners inter.broker.listener.name control.plane.listener.name "
               "security.inter.broker.protocol listener.security.protocol.map")) {
    return translated_line("The lab's one PLAINTEXT listener.");
  }
  if (is_among(key, "log.dirs log.dir")) return translated_line("One folder, inside the lab.");
  if (is_among(key, "broker.id node.id")) return translated_line("The lab's ids. See --first-id.");
  if (is_among(key,
               "zookeeper.connect controller.quorum.voters controller.listener.names "
               "controller.quorum.bootstrap.servers metadata.log.dir")) {
    return translated_line(lab.is_kraft() ? "The lab's own controllers."
                                          : "The lab's own registry.");
  }
  if (key == "process.roles" && lab.is_kraft()) {
    return translated_line(lab.combined ? "KRaft mode, with combined nodes."
                                        : "KRaft mode, with separate controllers.");
  }
  if (key != "process.roles" || !is_kraft()) return std::nullopt;
  // KRaft neither rounds a session to ticks nor limits its length, as ZooKeeper does.
  Properties sessions = {{io::kRegistryTickKey, "0"}};
  if (find(kKraftSessionKey) == nullptr) sessions[kSessionTimeoutKey] = kKraftSessionDefault;
  return translated_line("ZooKeeper mode, which is the mode of this lab.", sessions);
}

// The message leaves the value out: after a stray backslash it holds the next line too.
void ConfigFile::check_value(const PropertyLine& line, const std::string& lab_key,
                             ClusterMode mode) const {
  const auto expected = expectation_missed(*find_broker_key(lab_key, mode), line.value);
  if (!expected) return;
  const auto has = [&](const char* part) { return line.value.find(part) != std::string::npos; };
  std::string hint;
  if (has("${") || has("{{")) {
    hint = " Its value is a placeholder, which the lab does not fill in.";
  } else if (has("#")) {
    hint = " A comment needs a line of its own.";
  } else if (has("\"") || has("'")) {
    hint = " A value has no quotes around it.";
  }
  throw BadUsage(
      fmt::format("{}: line {}: {} must be {}.{} Correct the line, or add --set {}=VALUE.",
                  shown_path_, line.number, lower_case(line.key), *expected, hint, lab_key));
}

// A line is to blame for a conflict if the conflict is not the same without that line.
void ConfigFile::check_conflicts(const ImportedConfig& config, LabSettings lab) const {
  lab.from_file = config.settings;
  for (const Conflict& conflict : lab.conflicts()) {
    std::vector<std::string> numbers;
    for (const ImportedLine& line : config.lines) {
      if (line.settings.empty()) continue;
      LabSettings without_line = lab;
      for (const auto& [key, value] : line.settings) without_line.from_file.erase(key);
      if (std::ranges::count(without_line.conflicts(), conflict) == 0)
        numbers.push_back(std::to_string(line.number));
    }
    if (numbers.empty()) continue;
    throw BadUsage(fmt::format("{}: {} {}: {} Correct the file, or give another value with --set.",
                               shown_path_, numbers.size() == 1 ? "line" : "lines",
                               listed(numbers, "and"), conflict.text));
  }
}

ImportedLine ConfigFile::import_line(const PropertyLine& line, const LabSettings& lab,
                                     std::int64_t broker_count) const {
  if (!looks_like_setting(line)) return ignored_line("It is not a setting of Kafka.");
  const std::string key = lower_case(line.key);
  if (find(key) != &line)
    return ignored_line(fmt::format("Line {} sets it again.", find(key)->number));
  if (auto translated = translate(key, lab)) return *translated;
  if ((is_kraft() || lab.is_kraft()) && key.starts_with("zookeeper."))
    return ignored_line("KRaft does not use it.");

  const std::string lab_key =
      is_kraft() && !lab.is_kraft() && key == kKraftSessionKey ? kSessionTimeoutKey : key;
  if (const auto reason = why_ignored(lab_key, lab.mode)) return ignored_line(*reason);
  if (const auto winner = lab.override_of(lab_key)) {
    return ignored_line(
        fmt::format("The lab's own {}={} wins.", *winner, printable(lab.overrides.at(*winner))));
  }
  check_value(line, lab_key, lab.mode);
  const std::string value(text_in(line.value));
  if (lab.timing_decides(lab_key)) {
    return {LineResult::kIgnored,
            fmt::format("The {} timing has {}. --timing kafka takes {}.", lab.timing,
                        lab.timers().at(lab_key), value),
            {{lab_key, value}}};
  }
  if (lab_key != key) return translated_line(lab_key + "=" + value, {{lab_key, value}});
  if ((key == kDefaultFactorKey || key == kOffsetsTopicFactorKey) &&
      integer_in(value) > broker_count) {
    return translated_line(fmt::format("{} and not {}, because the lab has {}.", broker_count,
                                       value, counted(broker_count, "broker")),
                           {{key, std::to_string(broker_count)}});
  }
  const char* const remark = line.key == key ? "" : " (Kafka ignores a key with capitals.)";
  return {LineResult::kApplied, printable(value) + remark, {{key, value}}};
}

ImportedConfig ConfigFile::import_into(const LabSettings& lab, std::int64_t broker_count) const {
  ImportedConfig config;
  for (const PropertyLine& line : lines_) {
    ImportedLine& imported = config.lines.emplace_back(import_line(line, lab, broker_count));
    imported.number = line.number;
    if (looks_like_setting(line)) imported.key = lower_case(line.key);
    // The file's timers are kept under any timing, for a later `up --timing kafka`.
    config.settings.insert(imported.settings.begin(), imported.settings.end());
    yield_to_lab(imported, lab);
  }
  check_conflicts(config, lab);
  std::ranges::stable_sort(config.lines, {}, &ImportedLine::result);
  return config;
}

void ImportedConfig::translate(const std::string& key, std::string_view value,
                               const std::string& note) {
  for (ImportedLine& line : lines) {
    if (!line.settings.contains(key) || line.settings.at(key) == value) continue;
    line.result = LineResult::kTranslated;
    line.note = note;
  }
  std::ranges::stable_sort(lines, {}, &ImportedLine::result);
}

std::string ImportedConfig::table() const {
  // One very long key must not push every other row's note off the screen.
  constexpr std::size_t kKeyWidthMax = 40;
  const auto name_of = [](const ImportedLine& line) {
    return line.key.value_or(fmt::format("(line {})", line.number));
  };
  std::size_t width = std::string_view("SETTING").size();
  for (const ImportedLine& line : lines) {
    if (name_of(line).size() <= kKeyWidthMax) width = std::max(width, name_of(line).size());
  }
  const auto row = [&](std::string_view result, std::string_view name, std::string_view note) {
    return std::string(trim(fmt::format("{:<10}  {:<{}}  {}", result, name, width, note)));
  };
  std::string text = row("RESULT", "SETTING", "IN THE LAB");
  for (const ImportedLine& line : lines)
    text += '\n' + row(result_name(line.result), name_of(line), line.note);
  return text;
}

Json ImportedConfig::json() const {
  std::vector<Json> rows;
  rows.reserve(lines.size());
  for (const ImportedLine& line : lines) {
    rows.push_back(
        Json::object({{"line", line.number},
                      {"key", line.key},
                      {"result", result_name(line.result)},
                      {"settings", Json::object({line.settings.begin(), line.settings.end()})},
                      {"note", line.note}}));
  }
  return Json::array(rows);
}

}  // namespace brokerlab::lab
