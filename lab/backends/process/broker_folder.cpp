#include "lab/backends/process/broker_folder.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {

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
  const auto listeners = settings.find("listeners");
  if (listeners == settings.end()) return 0;
  const std::int64_t port = parse_integer(split(listeners->second, ':').back()).value_or(0);
  return port > 0 && port <= UINT16_MAX ? static_cast<std::int32_t>(port) : 0;
}

}  // namespace brokerlab::lab
