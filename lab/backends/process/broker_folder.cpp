#include "lab/backends/process/broker_folder.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/log/meta_properties.h"
#include "lab/cluster/files.h"
#include "lab/cluster/lifecycle.h"

namespace brokerlab::lab {
namespace {

std::int32_t port_in_listeners(const Properties& settings, bool is_of_controller) {
  const auto listeners = settings.find("listeners");
  if (listeners == settings.end()) return 0;
  std::int64_t port = 0;
  for (const std::string_view listener : split(listeners->second, ',')) {
    const std::vector<std::string_view> parts = split(trim(listener), ':');
    if (!parts.empty() && (parts.front() == kControllerListener) == is_of_controller)
      port = parse_integer(parts.back()).value_or(0);
  }
  return port > 0 && port <= UINT16_MAX ? static_cast<std::int32_t>(port) : 0;
}

}  // namespace

Properties BrokerFolder::read_settings() const {
  const std::string text = read_file(settings_file()).value_or("");
  try {
    return parse_properties(text);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", printable(settings_file()), error.what()));
  }
}

void BrokerFolder::write_settings(const Properties& settings) const {
  // Leaving the file alone keeps any comments that the user has added.
  if (settings == read_settings()) return;
  make_folder(path_, 0);
  replace_file(settings_file(), format_properties(settings));
}

void BrokerFolder::format(const std::string& cluster_id) const {
  const std::string path = data() + '/' + kMetaPropertiesFile;
  if (path_exists(path)) return;
  make_folder(data());
  replace_file(path, format_meta_properties(
                         {.broker = id_, .cluster = cluster_id, .directory = random_uuid()}));
}

std::int64_t BrokerFolder::starts() const {
  return parse_integer(trim(read_file(path_ + "/starts").value_or(""))).value_or(0);
}

void BrokerFolder::count_start() const {
  replace_file(path_ + "/starts", fmt::format("{}\n", starts() + 1));
}

BrokerList brokers_with_folders(const std::string& lab) {
  BrokerList brokers;
  for (const std::string& name : list_folder(lab)) {
    const auto id = broker_of_actor(name);
    if (!id || actor_name(*id) != name) continue;
    if (path_exists(BrokerFolder(lab, *id).settings_file())) brokers.push_back(*id);
  }
  std::ranges::sort(brokers);
  return brokers;
}

std::int32_t listener_port(const Properties& settings) {
  return port_in_listeners(settings, false);
}

std::int32_t controller_port(const Properties& settings) {
  return port_in_listeners(settings, true);
}

}  // namespace brokerlab::lab
