#include "brokerd/config/broker_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <stdexcept>

#include "brokerd/base/text.h"
#include "brokerd/config/conflicts.h"
#include "brokerd/config/settings.h"
#include "brokerd/config/value_check.h"

namespace brokerlab {
namespace {

constexpr const char* kLoopbackHost = "127.0.0.1";

// Kafka takes no host to mean every interface. Here that must be asked for, with 0.0.0.0.
void choose_hosts(BrokerConfig& config) {
  for (auto& [name, endpoint] : config.listeners.advertised) {
    const std::string& host = endpoint.host;
    if (host.empty() || host == "::" || host == "::1") endpoint.host = kLoopbackHost;
  }
  for (auto& [name, endpoint] : config.listeners.bound) {
    const Endpoint* const advertised = find_listener(config.listeners.advertised, name);
    if (endpoint.host == "::" || endpoint.host == "::1") {
      endpoint.host = endpoint.host == "::" ? "0.0.0.0" : kLoopbackHost;
      config.warnings.push_back(
          fmt::format("Brokerlab has no IPv6, so the listener {} is on {}.", name, endpoint.host));
    }
    if (!endpoint.host.empty()) continue;
    endpoint.host = kLoopbackHost;
    if (advertised == nullptr || advertised->host == kLoopbackHost ||
        advertised->host == "localhost")
      continue;
    config.warnings.push_back(
        fmt::format("The listener {} has no host, so it stays on {}, although it is advertised as "
                    "{}. To listen on every interface, give it the host 0.0.0.0.",
                    name, kLoopbackHost, advertised->host));
  }
}

std::string choose_log_dir(const Settings& settings, BrokerConfig& config) {
  std::string folders = settings.text("log.dirs");
  if (folders.empty()) folders = settings.text("log.dir");
  // A comma in the path of the lab's own folder separates nothing.
  const std::string lab = config.lab_dir + '/';
  const std::size_t comma = folders.find(',', folders.starts_with(lab) ? lab.size() : 0);
  std::string folder(text_in(std::string_view(folders).substr(0, comma)));
  if (folder.empty()) {
    // Kafka's default, /tmp/kafka-logs, may belong to a real broker.
    folder = lab + "kafka-logs";
    config.warnings.push_back("log.dirs is not set, so the logs are in " + printable(folder) + ".");
  } else if (comma != folders.npos) {
    config.warnings.push_back(
        "A broker has one log folder here, so it uses only the first of "
        "log.dirs: " +
        printable(folder));
  }
  return folder;
}

std::string describe_unknown_key(const std::string& name, ClusterMode mode) {
  if (const auto removal = describe_removed_key(name, mode))
    return *removal + " The line is ignored.";
  const std::optional<std::string> meant = guess_broker_key(name, mode);
  return fmt::format("{} is not a setting of Kafka {}, so it is ignored.{}", printable(name),
                     kafka_release_of(mode), meant ? " Did you mean " + *meant + "?" : "");
}

// As on Kafka, an unknown key is no error, because it may be meant for a plug-in.
void take_known_settings(const Properties& properties, BrokerConfig& config) {
  const ClusterMode mode = mode_of(properties);
  for (const auto& [name, value] : properties) {
    const ConfigKey* const key = find_any_broker_key(name, mode);
    if (is_key_of_one_listener(name) || (is_inert_broker_key(name, mode) && name != "node.id")) {
      config.warnings.push_back(printable(name) + " is a Kafka setting that has no effect here.");
    } else if (key == nullptr) {
      config.warnings.push_back(describe_unknown_key(name, mode));
    }
    if (key == nullptr) continue;
    if (const auto problem = check_broker_setting(name, value, mode))
      throw std::runtime_error(*problem);
    if (integer_in(value).value_or(key->floor) < key->floor) {
      config.warnings.push_back(
          fmt::format("{0} is below {1}, and counts as {1} here.", name, key->floor));
    }
    config.properties[name] = value;
  }
}

// It moves the controllers' listeners out of `config.listeners`.
QuorumConfig take_quorum(const Settings& settings, BrokerConfig& config) {
  Listeners& listeners = config.listeners;
  const std::string roles = settings.text("process.roles");
  QuorumConfig quorum{.is_broker = roles.find("broker") != roles.npos,
                      .is_controller = roles.find("controller") != roles.npos,
                      .voters = read_voters(config.properties),
                      .listener = listeners.control_plane,
                      .first_leader = BrokerId{settings.integer("lab.quorum.first.leader")}};
  if (quorum.first_leader != kNoBroker && !quorum.voters.contains(quorum.first_leader)) {
    throw std::runtime_error(fmt::format(
        "lab.quorum.first.leader is {}, which is not in controller.quorum.voters. Name one of the "
        "voters, or remove the line.",
        quorum.first_leader));
  }
  const auto is_for_controllers = std::bind_front(&Listeners::is_for_controllers, &listeners);
  std::ranges::copy_if(listeners.bound, std::back_inserter(quorum.bound), is_for_controllers);
  std::erase_if(listeners.bound, is_for_controllers);
  std::erase_if(listeners.advertised, is_for_controllers);
  if (!quorum.is_broker) listeners.advertised.clear();
  return quorum;
}

}  // namespace

bool looks_like_setting(const PropertyLine& line) {
  const std::string name = lower_case(line.key);
  if (!is_made_of(name, "._-")) return false;
  if (find_any_broker_key(name) != nullptr || describe_removed_key(name) ||
      find_any_broker_key(name, ClusterMode::kKraft) != nullptr || is_key_of_one_listener(name))
    return true;
  return name.find('.') != name.npos && line.has_equals_sign && !line.value.empty();
}

BrokerConfig parse_broker_config(const Properties& properties) {
  BrokerConfig config;
  take_known_settings(properties, config);
  const Conflicts conflicts = conflicts_at_start(config.properties);
  if (!conflicts.empty()) throw std::runtime_error(conflicts.front().text);
  const Settings settings(config.properties);

  config.id = BrokerId{settings.integer("broker.id")};
  if (!settings.text("broker.rack").empty()) config.rack = settings.text("broker.rack");
  config.listeners = read_listeners(config.properties);
  choose_hosts(config);
  if (settings.mode() == ClusterMode::kKraft) config.quorum = take_quorum(settings, config);
  config.lab_dir = settings.text(config.quorum ? "lab.folder" : "zookeeper.connect");
  if (config.lab_dir.empty() && config.quorum) {
    throw std::runtime_error(
        "lab.folder is not set. Give every node the same folder, as in lab.folder=/tmp/my-lab.");
  }
  if (config.lab_dir.empty()) {
    throw std::runtime_error(
        "zookeeper.connect is not set. Give every broker the same folder, as in "
        "zookeeper.connect=/tmp/my-lab.");
  }
  config.log_dir = choose_log_dir(settings, config);
  return config;
}

}  // namespace brokerlab
