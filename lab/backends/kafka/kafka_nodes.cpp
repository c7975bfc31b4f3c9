#include "lab/backends/kafka/kafka_nodes.h"

#include <fmt/core.h>
#include <algorithm>

#include "brokerd/io/common/session_terms.h"
#include "brokerd/metadata/metrics.h"
#include "lab/backends/kafka/firewall.h"
#include "lab/backends/kafka/kafka_state.h"
#include "lab/backends/kafka/tools.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/lab.h"
#include "lab/backends/process/process_port.h"
#include "lab/cluster/files.h"
#include "lab/cluster/pending.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::seconds kServerStartMax{60};

// The lab's addresses in `text`, with another host.
std::string with_host(std::string text, std::string_view host) {
  constexpr std::string_view kOurs = "127.0.0.1";
  for (std::size_t at = 0; (at = text.find(kOurs, at)) != std::string::npos; at += host.size())
    text.replace(at, kOurs.size(), host);
  return text;
}

// The lab's own settings, except for paths, addresses and what keeps a JVM small.
Properties settings_for_kafka(Properties settings) {
  settings["advertised.listeners"] = with_host(settings["listeners"], kKafkaHost);
  settings["listeners"] = with_host(settings["listeners"], "");
  settings.insert({"log.cleaner.dedupe.buffer.size", std::to_string(2 << 20)});
  if (mode_of(settings) == ClusterMode::kKraft) {
    std::string& voters = settings["controller.quorum.voters"];
    voters = with_host(voters, kKafkaHost);
  } else {
    settings["zookeeper.connect"] = fmt::format("{}:{}", kKafkaHost, kZooKeeperPort);
    settings.insert({"zookeeper.connection.timeout.ms", "30000"});
  }
  return settings;
}

// Each broker dials an address of its own, so its session gets its name.
gateway::Plan gateway_for_kafka() {
  gateway::Plan plan{.port = kZooKeeperPort};
  for (BrokerId id{0}; raw(id) <= kBrokerIdMax; id = after(id))
    plan.known_clients.push_back({address_seen_by(id), io::as_session_owner(id)});
  return plan;
}

}  // namespace

KafkaNodes::KafkaNodes(LabHandle& lab, const std::string& kafka_folder, bool on_registry)
    : ProcessNodes(lab),
      folder_(lab.folder()),
      releases_(kafka_folder),
      nft_(find_tool("nft", "nftables")),
      on_registry_(on_registry) {}

void KafkaNodes::forget_sessions() {
  const auto processes = background_processes(folder_);
  if (std::ranges::any_of(processes, [](auto& each) { return !!broker_of_actor(each.first); })) {
    return;  // The lab is up, so `up` will refuse.
  }
  if (processes.contains(kZooKeeperName)) kill_process(processes.at(kZooKeeperName));
  keeps_sessions_ = false;
}

// A JVM that has just started may need a second.
void KafkaNodes::await_reactions(Context& context) { await_prompt_changes(context); }

std::vector<std::string> KafkaNodes::broker_command(Context& context, BrokerId broker) {
  make_folder(witness_stem(folder_, ""));
  enforce_faults(context);
  const std::string stem = witness_stem(folder_, actor_name(broker));
  const Properties settings = settings_for_kafka(BrokerFolder(folder_, broker).read_settings());
  replace_file(stem + ".properties", format_properties(settings));
  replace_file(stem + ".hosts", fmt::format("{} {}\n", address_seen_by(broker), kKafkaHost));
  std::vector<std::string> metrics;
  for (const MetricInfo& metric : metric_infos()) metrics.emplace_back(metric.name);
  std::vector<std::string> arguments = {"broker", stem, stem + ".properties", join(metrics, ",")};
  const LabSettings lab = context.settings();
  if (lab.is_kraft()) {
    arguments.front() = "node";
    arguments.push_back(lab.cluster_id);
    const BrokerId first = lab.first_controller;
    if (contains(lab.controllers, broker) && broker != first && start_count(first) == 0) {
      arguments.push_back(
          std::to_string(controller_port(BrokerFolder(folder_, first).read_settings())));
    }
  }
  return releases_.for_mode(lab.mode).command({"-Djdk.net.hosts.file=" + stem + ".hosts"},
                                              arguments);
}

// With ZooKeeper, an outage is a ZooKeeper that is down. On its return it gives each session a
// whole new timeout. The gateway makes an outage by itself, and in KRaft mode the firewall does.
void KafkaNodes::enforce_outage(Context& context, const Snapshot& cluster) {
  if (cluster.is_kraft()) return;
  if (on_registry_) {
    if (!find_background(folder_, gateway::kName)) start_gateway(context, gateway_for_kafka());
    return;
  }
  const auto zookeeper = find_background(folder_, kZooKeeperName);
  if (zookeeper && cluster.faults.outage) kill_process(*zookeeper);
  if (!zookeeper && !cluster.faults.outage) start_zookeeper(context);
}

void KafkaNodes::enforce_faults(Context& context) {
  if (!runs_kafka(folder_)) return;
  // This also saves ZooKeeper's latest state, in case it is about to be stopped.
  const Snapshot cluster = context.snapshot();
  enforce_outage(context, cluster);

  const std::string rules = firewall_rules(cluster);
  const std::string stem = witness_stem(folder_, "firewall");
  if (read_file(stem + ".nft") == rules) return;
  replace_file(stem + ".nft", rules);
  run_tool(context, "the firewall", {nft_, "--file", stem + ".nft"}, stem + ".log");
}

void KafkaNodes::start_zookeeper(Context& context) {
  const std::string stem = witness_stem(folder_, kZooKeeperName);
  const char* const sessions =
      std::exchange(keeps_sessions_, true) ? "keep-sessions" : "end-sessions";
  const Duration tick = io::registry_tick(read_lab_settings(folder_).broker_settings());
  const ProcessIdentity process = start_background(
      context, kZooKeeperName,
      {.argv = releases_.for_mode(ClusterMode::kZooKeeper)
                   .command({"-Dzookeeper.forceSync=no"}, {"zookeeper", stem, stem, sessions,
                                                           std::to_string(tick / Milliseconds{1})}),
       .log = stem + ".log"});
  const auto is_gone = [&] { return state_of(process) == ProcessState::kStopped; };
  if (!context.wait_until({"ZooKeeper to start", kServerStartMax},
                          [&] { return is_gone() || ask_witness(stem); }) ||
      is_gone()) {
    throw std::runtime_error("ZooKeeper did not start:" + end_of_log(stem + ".log"));
  }
}

}  // namespace brokerlab::lab
