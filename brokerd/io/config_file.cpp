#include "brokerd/io/config_file.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "brokerd/config/settings.h"
#include "brokerd/io/lab_folder.h"
#include "brokerd/log/meta_properties.h"
#include "brokerd/seam/registry_client.h"
#include "brokerd/zookeeper/znodes.h"
#include "shm/registry.h"

namespace brokerlab::io {
namespace {

std::string read_small_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (char chunk[4096]; file && std::ssize(text) <= kConfigBytesMax;
       text.append(chunk, file.gcount())) {
    file.read(chunk, sizeof(chunk));
  }
  if (std::ssize(text) > kConfigBytesMax) {
    throw std::runtime_error("it has more than 1 MiB, so it is not a properties file.");
  }
  if (!file.eof()) throw std::runtime_error(std::generic_category().message(errno) + ".");
  return text;
}

}  // namespace

BrokerConfig load_config_file(const std::string& path, const Properties& overrides) {
  try {
    Properties properties = parse_properties(read_small_file(path));
    for (const auto& [name, value] : overrides) properties[name] = value;
    BrokerConfig config = parse_broker_config(properties);
    config.log_dir = std::filesystem::absolute(config.log_dir);
    config.lab_dir = std::filesystem::absolute(config.lab_dir);
    return config;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", path, error.what()));
  }
}

BrokerId recall_or_generate_id(const BrokerConfig& config) {
  const std::string meta_path = config.log_dir + '/' + kMetaPropertiesFile;
  if (std::filesystem::exists(meta_path)) {
    if (const auto meta = parse_meta_properties(read_small_file(meta_path))) return meta->broker;
  }
  const Settings settings(config.properties);
  if (!settings.flag("broker.id.generation.enable")) {
    throw std::runtime_error("There is no broker.id, and generating one is off. Set broker.id.");
  }
  shm::Registry registry(LabFolder{config.lab_dir}.shm());
  const auto write = [&](shm::Op op) {
    return registry.multi(shm::SessionId::kNone, {std::move(op)}, EventId::kNone);
  };
  for (const std::string& path : znode::skeleton())
    write(create_node(path));  // Unless it is there.
  const shm::Outcome counted = write(set_node(znode::kBrokerSequence, "", shm::kAnyVersion));
  return BrokerId{settings.integer("reserved.broker.max.id") + counted.results.at(0).stat.version};
}

}  // namespace brokerlab::io
