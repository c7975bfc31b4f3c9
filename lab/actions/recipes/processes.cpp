// Recipes for what is done on a broker's own host. A process is always named by its id:
// kafka-server-stop.sh would signal every broker that it finds, and would not wait for any.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/io/common/session_terms.h"
#include "lab/actions/recipes/recipe.h"
#include "lab/actions/recipes/shell.h"
#include "lab/cluster/quorum.h"
#include "lab/cluster/selectors.h"
#include "lab/cluster/timing.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// The lab's --set and --config, and the two timers behind a script's units `session` and `lag`. The
// other timers of the timing profile only save time.
Properties common_settings(const Recipe& recipe) {
  const LabSettings& lab = recipe.settings;
  Properties settings = lab.chosen();
  settings["log.dirs"] = kRealLogFolder;
  const Properties profile = lab.timers();
  if (lab.is_kraft()) {
    for (const char* key : {kKraftSessionKey, "broker.heartbeat.interval.ms", kLagLimitKey})
      settings.emplace(key, profile.at(key));
    std::vector<std::string> voters;
    voters.reserve(lab.controllers.size());
    for (const BrokerId id : lab.controllers)
      voters.push_back(fmt::format("{}@{}:{}", id, recipe.real.host(id), kRealControllerPort));
    settings["controller.quorum.voters"] = join(voters, ",");
    settings["controller.listener.names"] = kControllerListener;
    return settings;
  }
  for (const char* key : {kSessionTimeoutKey, kLagLimitKey}) settings.emplace(key, profile.at(key));
  settings.emplace("zookeeper.connection.timeout.ms", "18000");  // As in Kafka's own file.
  settings["zookeeper.connect"] = fmt::format("{}:2181", kZooKeeperHost);
  return settings;
}

std::string listeners_of(const Recipe& recipe, BrokerId id) {
  std::vector<std::string> listeners;
  if (recipe.settings.is_broker(id))
    listeners.push_back(fmt::format("PLAINTEXT://{}:{}",
                                    recipe.settings.is_kraft() ? recipe.real.host(id) : "",
                                    recipe.real.port(id)));
  if (contains(recipe.settings.controllers, id))
    listeners.push_back(
        fmt::format("{}://{}:{}", kControllerListener, recipe.real.host(id), kRealControllerPort));
  return join(listeners, ",");
}

// kafka-storage.sh reads the node's id and roles from the file, so they cannot be overrides.
void format_node(Recipe& recipe, BrokerId id) {
  if (!recipe.real.formatted.insert(id).second) return;
  Properties own = recipe.settings.identity_of(id);
  own.erase("controller.listener.names");
  own["listeners"] = listeners_of(recipe, id);
  drop_lab_settings(recipe, own);
  recipe.run(write_properties(own, "node.properties"));
  recipe.run("cat server.properties >>node.properties");
  recipe.run(fmt::format(
      "kafka-storage.sh format --ignore-formatted --cluster-id {} --config node.properties",
      recipe.settings.cluster_id));
}

void configure_brokers(Recipe& recipe, const BrokerList& brokers) {
  recipe.on(brokers);
  Properties settings = common_settings(recipe);
  drop_lab_settings(recipe, settings);
  recipe.run(write_properties(settings, "server.properties"));
  recipe.real.configured.insert(brokers.begin(), brokers.end());
  for (const BrokerId id : brokers) recipe.real.formatted.erase(id);
}

void configure_zookeeper(Recipe& recipe) {
  Properties settings{
      {"admin.enableServer", "false"}, {"clientPort", "2181"}, {"dataDir", "zookeeper-data"}};
  const Duration tick = io::registry_tick(recipe.settings.broker_settings());
  settings["tickTime"] = std::to_string(tick / Milliseconds{1});
  recipe.on(kZooKeeperHost);
  if (tick == Duration::zero()) {
    recipe.note("A short tick brings sessions close to the lab's. The default is 3000.");
    settings["tickTime"] = "50";
    settings["maxSessionTimeout"] = "86400000";
  }
  recipe.run(write_properties(settings, "zookeeper.properties"));
}

// The settings that this broker has and the others do not.
Properties own_settings(Recipe& recipe, const BrokerStatus& broker) {
  Properties own = broker.settings;
  const Properties common = recipe.settings.broker_settings();
  std::erase_if(own, [&](const auto& setting) {
    return common.contains(setting.first) && common.at(setting.first) == setting.second;
  });
  for (const char* place :
       {"listeners", "log.dirs", "zookeeper.connect", "controller.quorum.voters"})
    own.erase(place);
  for (const auto& [key, value] : recipe.settings.identity_of(broker.id)) own.erase(key);
  drop_lab_settings(recipe, own);
  if (!recipe.settings.is_kraft()) own["broker.id"] = std::to_string(raw(broker.id));
  if (recipe.real.moved_ports.contains(broker.id))
    own["listeners"] = listeners_of(recipe, broker.id);
  return own;
}

void await_kraft_broker(Recipe& recipe) {
  recipe.run("until grep -qs 'Kafka Server started' kafka.out; do sleep 1; done");
}

// Unless `waits`, the next line does not wait for the broker to serve.
void launch_broker(Recipe& recipe, const BrokerStatus& broker, bool waits = true) {
  if (!recipe.real.configured.contains(broker.id)) configure_brokers(recipe, {broker.id});
  recipe.on(recipe.real.host(broker.id));
  const bool is_kraft = recipe.settings.is_kraft();
  if (is_kraft) format_node(recipe, broker.id);
  std::string command =
      fmt::format("kafka-server-start.sh {}.properties", is_kraft ? "node" : "server");
  for (const auto& [key, value] : own_settings(recipe, broker)) {
    command += " --override " + shell_word(fmt::format("{}={}", key, value));
  }
  recipe.run("rm -f kafka.out");
  recipe.run(in_background(command, "kafka"));
  recipe.real.stopped_cleanly.erase(broker.id);
  if (recipe.fails) {
    recipe.note("If it exits, kafka.out says why.");
  } else if (is_kraft) {
    if (waits && broker.is_broker && broker.serves()) await_kraft_broker(recipe);
  } else if (recipe.after.faults.reaches_registry(raw(broker.id))) {
    recipe.run(
        fmt::format("until grep -qs 'id={}] started' kafka.out; do sleep 1; done", broker.id));
  }
}

void stop_brokers(Recipe& recipe, const BrokerList& brokers) {
  recipe.on(brokers);
  recipe.run(send_signal("TERM", "kafka"));
  for (const BrokerId id : brokers) {
    if (recipe.before.faults.reaches_registry(raw(id))) recipe.real.stopped_cleanly.insert(id);
  }
  if (std::ranges::any_of(brokers, [&](BrokerId id) {
        return recipe.before.broker(id).state == ProcessState::kPaused;
      })) {
    recipe.run(send_signal("CONT", "kafka"));
  }
  const auto hangs = [&](BrokerId id) {
    return recipe.before.is_kraft() && recipe.fails && recipe.after.broker(id).process;
  };
  if (std::ranges::any_of(brokers, hangs)) {
    recipe.note("It waits up to 5 minutes for a controller.");
  } else {
    recipe.run(await_exit("kafka"));
  }
}

void await_old_session(Recipe& recipe, BrokerId id) {
  if (recipe.settings.is_kraft()) return;  // The new process waits for that by itself.
  if (recipe.real.stopped_cleanly.contains(id) || recipe.arguments.has("--now")) return;
  recipe.on(recipe.real.host(id));
  recipe.run(fmt::format("while {} >/dev/null 2>&1; do sleep 1; done",
                         zookeeper_shell(fmt::format("stat /brokers/ids/{}", id))));
}

BrokerList named_brokers(const Recipe& recipe) {
  return select_brokers(recipe.before, recipe.arguments.all("BROKER"));
}

BrokerList with_a_process(const Snapshot& cluster, BrokerList brokers) {
  std::erase_if(brokers,
                [&](BrokerId id) { return cluster.broker(id).state == ProcessState::kStopped; });
  return brokers;
}

void signal_brokers(Recipe& recipe, const std::string& signal) {
  const BrokerList brokers = with_a_process(recipe.before, named_brokers(recipe));
  if (brokers.empty()) return;
  recipe.on(brokers);
  recipe.run(send_signal(signal, "kafka"));
}

// No node finishes its start before a majority of the controllers runs, so all start first.
void write_kraft_up(Recipe& recipe) {
  if (!recipe.settings.combined) recipe.real.controller_hosts = recipe.settings.controllers;
  write_faults(recipe);
  const BrokerList nodes = match_brokers(recipe.after, "controllers,all");
  configure_brokers(recipe, nodes);
  for (const BrokerId id : nodes) launch_broker(recipe, recipe.after.broker(id), false);
  recipe.on(match_brokers(recipe.after, "all"));
  await_kraft_broker(recipe);
  recipe.note("Kafka has no way to choose which controller wins the first election.");
}

void stop_controllers(Recipe& recipe) {
  const BrokerList running = with_a_process(recipe.before, recipe.real.controller_hosts);
  if (!running.empty()) stop_brokers(recipe, running);
}

}  // namespace

std::vector<std::string> start_zookeeper_lines() {
  return {in_background("zookeeper-server-start.sh zookeeper.properties", "zookeeper"),
          fmt::format("until {} >/dev/null 2>&1; do sleep 1; done", zookeeper_shell("ls /"))};
}

std::vector<std::string> stop_zookeeper_lines() {
  return {send_signal("TERM", "zookeeper"), await_exit("zookeeper")};
}

void write_up(Recipe& recipe) {
  if (recipe.fails) return;
  const bool is_first = recipe.real.configured.empty();
  if (is_first) {
    recipe.note(fmt::format(
        "Each broker has a host of its own, and so has {}. A command runs on the host client, "
        "unless a comment names another. Kafka's bin folder is on the PATH.",
        recipe.settings.is_kraft() ? "each controller that is not a broker" : "ZooKeeper"));
  }
  if (recipe.settings.is_kraft()) return write_kraft_up(recipe);
  write_faults(recipe);
  if (!std::exchange(recipe.real.has_zookeeper, true)) {
    configure_zookeeper(recipe);
    for (std::string& line : start_zookeeper_lines()) recipe.run(std::move(line));
  }
  BrokerList brokers = match_brokers(recipe.after, "all");
  configure_brokers(recipe, brokers);
  // The first to start becomes the controller.
  std::ranges::stable_partition(brokers,
                                [&](BrokerId id) { return id == recipe.after.controller; });
  for (const BrokerId id : brokers) {
    if (!is_first) await_old_session(recipe, id);
    launch_broker(recipe, recipe.after.broker(id));
  }
}

void write_down(Recipe& recipe) {
  write_load_stop(recipe);
  write_faults(recipe);
  const BrokerList all = match_brokers(recipe.before, "all");
  if (const BrokerList running = with_a_process(recipe.before, all); !running.empty()) {
    recipe.note("Unlike the lab's, these brokers hand over their leaderships as they stop.");
    if (recipe.before.is_kraft() && recipe.real.controller_hosts.empty())
      recipe.note("A node that is left without a quorum waits up to 5 minutes.");
    stop_brokers(recipe, running);
  }
  stop_controllers(recipe);
  if (std::exchange(recipe.real.has_zookeeper, false)) {
    recipe.on(kZooKeeperHost);
    for (std::string& line : stop_zookeeper_lines()) recipe.run(std::move(line));
  }
  if (!recipe.arguments.has("--purge") || all.empty()) return;
  if (!recipe.before.is_kraft()) {
    recipe.on(kZooKeeperHost);
    recipe.run("rm -rf zookeeper-data");
  }
  recipe.on(match_brokers(recipe.before, recipe.before.is_kraft() ? "all,controllers" : "all"));
  recipe.run(fmt::format("rm -rf {}", kRealLogFolder));
  recipe.real = {};
}

void write_start(Recipe& recipe) {
  BrokerList started;
  for (const std::string& selector : recipe.arguments.all("BROKER")) {
    for (const BrokerId id : match_brokers(recipe.before, selector)) {
      const BrokerStatus* const known = recipe.before.find(id);
      if (contains(started, id) || (known != nullptr && known->state != ProcessState::kStopped))
        continue;
      started.push_back(id);
      if (recipe.arguments.has("--port")) {
        const auto chosen = parse_integer(recipe.arguments.text("--port"));
        auto port = static_cast<std::int32_t>(chosen.value_or(recipe.real.port(id) + 1));
        if (recipe.settings.is_kraft() && port == kRealControllerPort) ++port;
        recipe.real.moved_ports[id] = port;
      }
      if (known != nullptr) await_old_session(recipe, id);
      launch_broker(recipe, recipe.after.broker(id));
    }
  }
  write_faults(recipe);  // A firewall rule names a port, and the port may have changed.
}

void write_stop(Recipe& recipe) {
  for (const BrokerId id : with_a_process(recipe.before, named_brokers(recipe)))
    stop_brokers(recipe, {id});
}

void write_restart(Recipe& recipe) {
  for (const BrokerId id : named_brokers(recipe)) {
    if (recipe.before.broker(id).state != ProcessState::kStopped) stop_brokers(recipe, {id});
    await_old_session(recipe, id);
    launch_broker(recipe, recipe.after.broker(id));
  }
}

void write_kill(Recipe& recipe) { signal_brokers(recipe, "KILL"); }
void write_pause(Recipe& recipe) { signal_brokers(recipe, "STOP"); }
void write_resume(Recipe& recipe) { signal_brokers(recipe, "CONT"); }

void write_wipe(Recipe& recipe) {
  if (recipe.fails) return;
  recipe.on(named_brokers(recipe));
  recipe.run(fmt::format("rm -rf {}", kRealLogFolder));
  for (const BrokerId id : named_brokers(recipe)) recipe.real.formatted.erase(id);
}

void write_logs(Recipe& recipe) {
  recipe.on(named_brokers(recipe));
  recipe.run("cat kafka.out");
}

void write_replicas(Recipe& recipe) {
  const TopicPartition partition = parse_partition(recipe.arguments.text("PARTITION"));
  recipe.on(recipe.before.partition(partition).assignment.replicas);
  recipe.run(fmt::format(
      "for segment in {}/*.log; do kafka-dump-log.sh --print-data-log --files \"$segment\"; done",
      shell_word(fmt::format("{}/{}", kRealLogFolder, to_string(partition)))));
}

void write_quorum(Recipe& recipe) {
  if (recipe.fails) return;
  if (quorum_obstacle(recipe.before))
    return recipe.note("kafka-metadata-quorum.sh gets no answer now.");
  recipe.run(recipe.tool("metadata-quorum") + " describe --status");
  recipe.run(recipe.tool("metadata-quorum") + " describe --replication");
}

void write_quorum_log(Recipe& recipe) {
  if (recipe.fails) return;
  const BrokerId node = recipe.arguments.has("--node")
                            ? select_broker(recipe.before, recipe.arguments.text("--node")).id
                            : recipe.before.metadata_log.source;
  recipe.on(recipe.real.host(node));
  recipe.run(
      fmt::format("for segment in {}/__cluster_metadata-0/*.log; do kafka-dump-log.sh "
                  "--cluster-metadata-decoder --files \"$segment\"; done | grep payload{}{}",
                  kRealLogFolder, recipe.arguments.has("--all") ? "" : " | grep -v NO_OP_RECORD",
                  recipe.arguments.has("--last") ? " | tail -n " + recipe.word("--last") : ""));
}

void write_metrics(Recipe& recipe) {
  const BrokerList brokers = with_a_process(
      recipe.before,
      recipe.arguments.has("BROKER") ? named_brokers(recipe) : match_brokers(recipe.before, "all"));
  if (brokers.empty()) return;
  recipe.note("Kafka gives its metrics over JMX, if it was started with JMX_PORT=9999.");
  recipe.on(brokers);
  recipe.run(
      "kafka-jmx.sh --object-name 'kafka.server:type=ReplicaManager,name=*' "
      "--report-format properties --one-time true");
}

}  // namespace brokerlab::lab
