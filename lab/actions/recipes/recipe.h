// What a recipe is given, and how it writes. Each broker has a host of its own, such as broker1.
// So has each of KRaft's controllers, such as controller101. ZooKeeper runs on the host zookeeper,
// and everything else on the host client.
#pragma once
#include <map>
#include <set>
#include <string>
#include <vector>

#include "lab/actions/recipes/writers.h"
#include "lab/cluster/lab_settings.h"
#include "lab/cluster/snapshot.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

inline constexpr const char* kClientHost = "client";
inline constexpr const char* kZooKeeperHost = "zookeeper";
inline constexpr const char* kRealLogFolder = "kafka-data";
inline constexpr std::int32_t kRealControllerPort = 9093;

// A fault, as the commands that make it on one host.
struct HostFault {
  std::string host;
  std::vector<std::string> make;
  std::vector<std::string> lift;
  bool operator==(const HostFault&) const = default;
};

// What the commands so far would have left on the hosts.
struct RealCluster {
  bool has_zookeeper = false;
  std::vector<HostFault> faults;
  std::map<BrokerId, std::int32_t> moved_ports;
  std::set<BrokerId> configured;       // These brokers have a server.properties.
  std::set<BrokerId> formatted;        // In KRaft mode, these have their own file and folder.
  std::set<BrokerId> stopped_cleanly;  // These brokers left no session behind.
  std::set<std::string> loads;         // By topic.
  // The dynamic settings, by their owner.
  std::map<std::string, std::set<std::string>> broker_settings;

  BrokerList controller_hosts;  // The nodes that are only controllers.

  [[nodiscard]] std::string host(BrokerId node) const;
  [[nodiscard]] std::int32_t port(BrokerId broker) const;
};

// One use of a command, and the lines that are written for it.
struct Recipe {
  const Arguments& arguments;
  const Snapshot& before;
  const Snapshot& after;  // For a command that only looks, the same as `before`.
  const LabSettings& settings;
  RealCluster& real;
  bool fails = false;
  std::vector<std::string> lines;
  std::string hosts = kClientHost;  // The hosts on which the next line runs.

  void on(const std::string& host);
  void on(const BrokerList& brokers);
  void run(std::string line) { lines.push_back(std::move(line)); }
  void note(const std::string& text);

  // The parameter's value, quoted as one word for the shell.
  [[nodiscard]] std::string word(const std::string& parameter) const;
  // " OPTION VALUE" if the parameter was typed, and otherwise "".
  [[nodiscard]] std::string option(const std::string& name, const std::string& parameter) const;
  [[nodiscard]] std::string address(BrokerId broker) const;
  // The broker of --via, or else one that answers.
  [[nodiscard]] std::string bootstrap() const;
  // "kafka-NAME.sh --bootstrap-server ADDRESS"
  [[nodiscard]] std::string tool(const std::string& name) const;
};

[[nodiscard]] std::string zookeeper_shell(const std::string& words);
// The process id goes into STEM.pid, and the output into STEM.out.
[[nodiscard]] std::string in_background(const std::string& command, const std::string& stem);
[[nodiscard]] std::string send_signal(const std::string& signal, const std::string& stem);
[[nodiscard]] std::string await_exit(const std::string& stem);
[[nodiscard]] std::string write_properties(const Properties& properties, const std::string& file);
// Removes the settings that begin with `lab.`, with a note for each one that has an effect.
void drop_lab_settings(Recipe& recipe, Properties& settings);

[[nodiscard]] std::vector<std::string> start_zookeeper_lines();
[[nodiscard]] std::vector<std::string> stop_zookeeper_lines();
[[nodiscard]] std::string add_config_option(const Properties& settings);

}  // namespace brokerlab::lab
