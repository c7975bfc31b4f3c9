// Recipes for what is done on a broker's own host. A process is always named by its id:
// kafka-server-stop.sh would signal every broker that it finds, and would not wait for any.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/io/common/session_terms.h"
#include "lab/actions/recipes/recipe.h"
#include "lab/actions/recipes/shell.h"
#include "lab/cluster/selectors.h"
#include "lab/cluster/timing.h"

namespace brokerlab::lab {
namespace {

// The lab's --set and --config, and the two timers behind a script's units `session` and `lag`. The
// other timers of the timing profile only save time.
Properties common_settings(const LabSettings& lab) {
  Properties settings = lab.chosen();
  const Properties profile = timing_settings(lab.timing);
  for (const char* key : {kSessionTimeoutKey, kLagLimitKey}) settings.emplace(key, profile.at(key));
  settings.emplace("zookeeper.connection.timeout.ms", "18000");  // As in Kafka's own file.
  settings["zookeeper.connect"] = fmt::format("{}:2181", kZooKeeperHost);
  settings["log.dirs"] = kRealLogFolder;
  return settings;
}

void configure_brokers(Recipe& recipe, const BrokerList& brokers) {
  recipe.on(brokers);
  Properties settings = common_settings(recipe.settings);
  drop_lab_settings(recipe, settings);
  recipe.run(write_properties(settings, "server.properties"));
  recipe.real.configured.insert(brokers.begin(), brokers.end());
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
  for (const char* place : {"listeners", "log.dirs", "zookeeper.connect"}) own.erase(place);
  drop_lab_settings(recipe, own);
  own["broker.id"] = std::to_string(raw(broker.id));
  if (recipe.real.moved_ports.contains(broker.id))
    own["listeners"] = fmt::format("PLAINTEXT://:{}", recipe.real.port(broker.id));
  return own;
}

void launch_broker(Recipe& recipe, const BrokerStatus& broker) {
  if (!recipe.real.configured.contains(broker.id)) configure_brokers(recipe, {broker.id});
  recipe.on(host_of(broker.id));
  std::string command = "kafka-server-start.sh server.properties";
  for (const auto& [key, value] : own_settings(recipe, broker)) {
    command += " --override " + shell_word(fmt::format("{}={}", key, value));
  }
  recipe.run("rm -f kafka.out");
  recipe.run(in_background(command, "kafka"));
  recipe.real.stopped_cleanly.erase(broker.id);
  if (recipe.fails) {
    recipe.note("If it exits, kafka.out says why.");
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
  recipe.run(await_exit("kafka"));
}

void await_old_session(Recipe& recipe, BrokerId id) {
  if (recipe.real.stopped_cleanly.contains(id) || recipe.arguments.has("--now")) return;
  recipe.on(host_of(id));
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
    recipe.note(
        "Each broker has a host of its own, and so has ZooKeeper. A command runs on the host "
        "client, "
        "unless a comment names another. Kafka's bin folder is on the PATH.");
  }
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
    stop_brokers(recipe, running);
  }
  if (std::exchange(recipe.real.has_zookeeper, false)) {
    recipe.on(kZooKeeperHost);
    for (std::string& line : stop_zookeeper_lines()) recipe.run(std::move(line));
  }
  if (!recipe.arguments.has("--purge") || all.empty()) return;
  recipe.on(kZooKeeperHost);
  recipe.run("rm -rf zookeeper-data");
  recipe.on(all);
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
        const auto port = static_cast<std::int32_t>(chosen.value_or(recipe.real.port(id) + 1));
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
