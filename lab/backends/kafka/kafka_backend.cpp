#include "lab/backends/kafka/kafka_backend.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "brokerd/base/text.h"
#include "brokerd/io/session_terms.h"
#include "brokerd/metadata/metrics.h"
#include "lab/backends/kafka/firewall.h"
#include "lab/backends/kafka/installation.h"
#include "lab/backends/kafka/kafka_state.h"
#include "lab/backends/kafka/tools.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/cluster/files.h"
#include "lab/cluster/pending.h"
#include "lab/cluster/protocol/call.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::seconds kZooKeeperStartMax{60};
constexpr Milliseconds kRestMin{25};
constexpr Milliseconds kThriftMax{150};

// The lab's own settings, but for where things are and what a JVM needs to be small.
Properties settings_for_kafka(Properties settings) {
  const std::int32_t port = listener_port(settings);
  settings["listeners"] = fmt::format("PLAINTEXT://:{}", port);
  settings["advertised.listeners"] = fmt::format("PLAINTEXT://{}:{}", kKafkaHost, port);
  settings["zookeeper.connect"] = fmt::format("{}:{}", kKafkaHost, kZooKeeperPort);
  settings.insert({{"zookeeper.connection.timeout.ms", "30000"},
                   {"log.cleaner.dedupe.buffer.size", std::to_string(2 << 20)}});
  return settings;
}

class KafkaCluster : public Backend {
 public:
  KafkaCluster(Context& context, const std::string& kafka_folder)
      : folder_(context.folder), kafka_(kafka_folder), nft_(find_tool("nft", "nftables")) {
    enter_own_network();
    kafka_.prepare(context);
  }

  Snapshot snapshot() override {
    const Duration began = real_time();
    Snapshot cluster = take_snapshot(lab());
    last_look_ = real_time() - began;
    return cluster;
  }
  const shm::Tree& tree() override { return tree_ = zookeeper_tree(folder_); }
  Timeline timeline() override { return {}; }
  TimeUnits units() override {
    return is_lab(folder_) ? read_lab_settings(folder_).units() : LabSettings().units();
  }
  Instant now() override {
    return lab_ || is_lab(folder_) ? lab().controls().now() : Instant(real_time());
  }
  void rest(Duration span) override {
    // Each look takes time from every JVM, and most from a machine that is short of it.
    const Duration thrift = std::min<Duration>(10 * std::exchange(last_look_, {}), kThriftMax);
    std::this_thread::sleep_for(std::max({span, thrift, Duration(kRestMin)}));
  }
  std::optional<Answer> answer(const FactDefinition&, const Subject&) override { return {}; }

  std::optional<Output> run(Context& context, const Command& command,
                            const Arguments& arguments) override {
    const std::string& words = command.words;
    if (words == "events") return Output{"(Kafka keeps no journal of events.)"};
    if (words == "registry get" || words == "registry ls") return show_znode(words, arguments);
    if (words == "up") prepare_for_up();
    if (words == "settle")
      await_connections(context, context.duration(arguments.text("--timeout")));
    const Output output = command.run(context, arguments);
    if (words == "down") {
      lab_.reset();
      return output;
    }
    if (command.use == Command::Use::kActs) enforce_faults(context);
    // The lab's brokers react before the next line begins. A cold JVM may need a second.
    if (words == "expect") await_prompt_changes(context);
    return output;
  }

  std::vector<std::string> broker_command(Context& context, BrokerId broker) override {
    make_folder(witness_stem(folder_, ""));
    enforce_faults(context);
    const std::string stem = witness_stem(folder_, actor_name(broker));
    const Properties settings = settings_for_kafka(BrokerFolder(lab(), broker).read_settings());
    replace_file(stem + ".properties", format_properties(settings));
    replace_file(stem + ".hosts", fmt::format("{} {}\n", address_seen_by(broker), kKafkaHost));
    std::vector<std::string> metrics;
    for (const MetricInfo& metric : metric_infos()) metrics.emplace_back(metric.name);
    return kafka_.command({"-Djdk.net.hosts.file=" + stem + ".hosts"},
                          {"broker", stem, stem + ".properties", join(metrics, ",")});
  }

 private:
  Lab& lab() { return lab_ ? *lab_ : lab_.emplace(folder_); }

  // `up` ends the sessions of brokers that were killed, so ZooKeeper must start afresh.
  void prepare_for_up() {
    const auto processes = background_processes(folder_);
    if (std::ranges::any_of(processes, [](auto& each) { return !!broker_of_actor(each.first); })) {
      return;  // It will refuse.
    }
    if (processes.contains(kZooKeeperName)) kill_process(processes.at(kZooKeeperName));
    keeps_sessions_ = false;
  }

  // ZooKeeper's client rests for up to two seconds between tries, and its session shows nothing of
  // that. What its broker had asked for meanwhile is done only then.
  void await_connections(Context& context, Duration timeout) {
    BrokerId late = kNoBroker;
    const auto all_connected = [&] {
      const Snapshot cluster = snapshot();
      return cluster.faults.outage || std::ranges::all_of(cluster.brokers, [&](const auto& broker) {
               late = broker.id;
               return !cluster.beats(broker) || is_connected_to_zookeeper(folder_, broker.id);
             });
    };
    if (context.wait_until({"the brokers to reach ZooKeeper", timeout}, all_connected)) return;
    throw Refused(fmt::format(
        "The cluster has not settled in {}: it is still waiting for broker {} to reach ZooKeeper.",
        format_duration(timeout), late));
  }

  // An outage is a ZooKeeper that is down. On its return it gives each session a whole new timeout.
  void enforce_faults(Context& context) {
    if (!runs_kafka(folder_)) return;
    const Snapshot cluster = snapshot();  // Also ZooKeeper's last word, if it is about to go.
    const auto zookeeper = find_background(lab(), kZooKeeperName);
    if (zookeeper && cluster.faults.outage) kill_process(*zookeeper);
    if (!zookeeper && !cluster.faults.outage) start_zookeeper(context);

    const std::string rules = firewall_rules(cluster);
    const std::string stem = witness_stem(folder_, "firewall");
    if (read_file(stem + ".nft") == rules) return;
    replace_file(stem + ".nft", rules);
    run_tool(context, "the firewall", {nft_, "--file", stem + ".nft"}, stem + ".log");
  }

  void start_zookeeper(Context& context) {
    const std::string stem = witness_stem(folder_, kZooKeeperName);
    const char* const sessions =
        std::exchange(keeps_sessions_, true) ? "keep-sessions" : "end-sessions";
    const Duration tick = io::registry_tick(read_lab_settings(folder_).broker_settings());
    const ProcessIdentity process = start_background(
        context, kZooKeeperName,
        {.argv = kafka_.command(
             {"-Dzookeeper.forceSync=no"},
             {"zookeeper", stem, stem, sessions, std::to_string(tick / Milliseconds{1})}),
         .log = stem + ".log"});
    const auto is_gone = [&] { return state_of(process) == ProcessState::kStopped; };
    if (!context.wait_until({"ZooKeeper to start", kZooKeeperStartMax},
                            [&] { return is_gone() || ask_witness(stem); }) ||
        is_gone()) {
      throw std::runtime_error("ZooKeeper did not start:" + end_of_log(stem + ".log"));
    }
  }

  Output show_znode(const std::string& words, const Arguments& arguments) {
    const shm::Tree tree = zookeeper_tree(folder_);
    const std::string& path = arguments.text("PATH");
    const shm::Node* const node = tree.find(path);
    if (node == nullptr) throw Refused("NoNode: there is no " + in_quotes(path) + ".", {"NoNode"});
    if (words == "registry ls") return {join(tree.children(path), "\n"), tree.children(path)};
    return {printable(node->data), Json::object({{"path", path}, {"data", node->data}})};
  }

  std::string folder_;
  KafkaInstallation kafka_;
  std::string nft_;
  std::optional<Lab> lab_;  // Not the context's, which a script closes and opens again.
  shm::Tree tree_;
  Duration last_look_{};
  bool keeps_sessions_ = false;
};

}  // namespace

std::unique_ptr<Backend> make_kafka_cluster(Context& context, const std::string& kafka_folder) {
  if (context.folder.find(',') != std::string::npos) {
    throw Refused("Kafka takes the comma in " + printable(context.folder) +
                  " for the end of a folder's name. Set TMPDIR to a folder without one.");
  }
  return std::make_unique<KafkaCluster>(context, kafka_folder);
}

}  // namespace brokerlab::lab
