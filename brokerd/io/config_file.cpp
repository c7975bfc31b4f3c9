#include "brokerd/io/config_file.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <vector>

#include "brokerd/base/text.h"
#include "brokerd/config/settings.h"
#include "brokerd/config/value_check.h"
#include "brokerd/io/common/state_folder.h"
#include "brokerd/io/lab_folder.h"
#include "brokerd/io/zookeeper_ports.h"
#include "brokerd/log/meta_properties.h"
#include "brokerd/seam/registry_client.h"
#include "brokerd/zookeeper/znodes.h"
#include "shm/descriptor.h"
#include "shm/registry.h"

namespace brokerlab::io {
namespace {

std::string read_small_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (char chunk[4096]; file && text.size() <= kPropertiesBytesMax;
       text.append(chunk, file.gcount())) {
    file.read(chunk, sizeof(chunk));
  }
  if (text.size() > kPropertiesBytesMax) {
    throw std::runtime_error("it has more than 1 MiB, so it is not a properties file.");
  }
  if (!file.eof()) throw std::runtime_error(std::generic_category().message(errno) + ".");
  return text;
}

Properties read_settings(const std::string& path, std::vector<std::string>& warnings) {
  Properties properties;
  for (PropertyLine& line : property_lines(read_small_file(path))) {
    if (looks_like_setting(line)) {
      properties[lower_case(line.key)] = std::move(line.value);
    } else {
      warnings.push_back(fmt::format("Line {} of {} is not a setting of Kafka, so it is ignored.",
                                     line.number, printable(path)));
    }
  }
  return properties;
}

std::string as_folder_name(const std::string& addresses) {
  constexpr std::size_t kNameBytesMax = 200;
  std::string name = addresses.substr(0, kNameBytesMax);
  std::ranges::replace_if(
      name,
      [](char letter) {
        return !is_made_of({&letter, 1}, "._");
      },
      '-');
  return name;
}

// Nodes with the same voters are one cluster, so they share one folder for their journals.
void choose_lab_folder(Properties& properties, std::vector<std::string>& warnings) {
  std::string& folder = properties["lab.folder"];
  const std::optional<std::string> state = state_folder();
  if (!folder.empty() || !state) return;
  std::string voters = "voters";
  for (const auto& [id, endpoint] : read_voters(properties))
    voters += fmt::format("_{}@{}", id, to_string(endpoint));
  folder = fmt::format("{}/kraft/{}", *state, as_folder_name(voters));
  warnings.push_back(fmt::format(
      "lab.folder is not set, so the events are recorded in the folder {}. To join a lab of ctl, "
      "set lab.folder to that lab's folder.",
      printable(folder)));
}

// No ZooKeeper server is ever contacted. An address that no lab has becomes the name of a folder,
// so brokers with the same address form one cluster, as they would on Kafka.
void replace_zookeeper_address(Properties& properties, std::vector<std::string>& warnings) {
  std::string& connect = properties["zookeeper.connect"];
  if (connect.find(':') >= connect.find('/')) return;  // It is a folder.
  if (const std::optional<LabFolder> lab = lab_at(connect)) {
    connect = lab->path;
    return;
  }
  const std::optional<std::string> state = state_folder();
  if (!state) {
    throw std::runtime_error(
        "zookeeper.connect names a server, but the registry is a folder, and HOME is not set. Name "
        "a folder, as in zookeeper.connect=/tmp/my-lab.");
  }
  connect = fmt::format("{}/zookeeper/{}", *state, as_folder_name(connect));
  warnings.push_back(fmt::format(
      "zookeeper.connect names a server, which is not contacted. The registry is in the folder {}. "
      "To join a lab of ctl, set zookeeper.connect to that lab's folder, or to the address that "
      "`ctl bootstrap --zookeeper` prints.",
      printable(connect)));
}

// As on Kafka, port 0 means any free port.
void choose_free_ports(Listeners& listeners) {
  std::vector<Descriptor> held;  // So that the kernel gives no port twice.
  for (auto& [name, endpoint] : listeners.bound) {
    if (endpoint.port != 0) continue;
    const int socket = held.emplace_back(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)).get();
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    if (::bind(socket, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
        ::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot find a free port");
    }
    endpoint.port = ntohs(address.sin_port);
  }
  for (auto& [name, endpoint] : listeners.advertised) {
    if (endpoint.port == 0) endpoint.port = find_listener(listeners.bound, name)->port;
  }
}

}  // namespace

BrokerConfig load_config_file(const std::string& path, const Properties& overrides) {
  try {
    std::vector<std::string> warnings;
    Properties properties = read_settings(path, warnings);
    for (const auto& [name, value] : overrides) properties[name] = value;
    if (mode_of(properties) == ClusterMode::kKraft) {
      choose_lab_folder(properties, warnings);
    } else {
      replace_zookeeper_address(properties, warnings);
    }
    BrokerConfig config = parse_broker_config(properties);
    config.warnings.insert(config.warnings.end(), warnings.begin(), warnings.end());
    choose_free_ports(config.listeners);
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
    return registry.multi(shm::SessionId::kNone, {std::move(op)}, EventId::kNone,
                          std::chrono::system_clock::now().time_since_epoch() / Milliseconds{1});
  };
  for (const std::string& path : znode::skeleton())
    write(create_node(path));  // Unless it is there.
  const shm::Outcome counted = write(set_node(znode::kBrokerSequence, "", shm::kAnyVersion));
  return BrokerId{settings.integer("reserved.broker.max.id") + counted.results.at(0).stat.version};
}

}  // namespace brokerlab::io
