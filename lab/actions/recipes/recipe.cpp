#include "lab/actions/recipes/recipe.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/actions/recipes/shell.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {

std::int32_t RealCluster::port(BrokerId broker) const {
  constexpr std::int32_t kUsualPort = 9092;
  return moved_ports.contains(broker) ? moved_ports.at(broker) : kUsualPort;
}

std::string RealCluster::host(BrokerId node) const {
  return fmt::format("{}{}", contains(controller_hosts, node) ? "controller" : "broker", node);
}

void Recipe::on(const std::string& host) {
  if (std::exchange(hosts, host) != host) note("On " + host + ":");
}

void Recipe::on(const BrokerList& brokers) {
  std::vector<std::string> names;
  for (const BrokerId id : brokers) names.push_back(real.host(id));
  on(listed(names, "and"));
}

void Recipe::note(const std::string& text) { lines.push_back("# " + printable(text)); }

std::string Recipe::word(const std::string& parameter) const {
  return shell_word(arguments.text(parameter));
}

std::string Recipe::option(const std::string& name, const std::string& parameter) const {
  return arguments.has(parameter) ? fmt::format(" {} {}", name, word(parameter)) : "";
}

std::string Recipe::address(BrokerId broker) const {
  return fmt::format("{}:{}", real.host(broker), real.port(broker));
}

std::string Recipe::bootstrap() const {
  if (arguments.has("--via")) return address(select_broker(before, arguments.text("--via")).id);
  for (const BrokerStatus& broker : before.brokers) {
    if ((before.is_kraft() ? broker.serves() : before.beats(broker)) &&
        before.faults.find_cut(shm::kClients, raw(broker.id)) == nullptr)
      return address(broker.id);
  }
  return address(before.brokers.empty() ? BrokerId{1} : before.brokers[0].id);
}

std::string Recipe::tool(const std::string& name) const {
  return fmt::format("kafka-{}.sh --bootstrap-server {}", name, bootstrap());
}

std::string zookeeper_shell(const std::string& words) {
  return fmt::format("zookeeper-shell.sh {}:2181 {}", kZooKeeperHost, words);
}

std::string in_background(const std::string& command, const std::string& stem) {
  return fmt::format("nohup {0} >{1}.out 2>&1 & echo $! >{1}.pid", command, stem);
}

std::string send_signal(const std::string& signal, const std::string& stem) {
  return fmt::format("kill -{} \"$(cat {}.pid)\"", signal, stem);
}

std::string await_exit(const std::string& stem) {
  return fmt::format("while {} 2>/dev/null; do sleep 1; done", send_signal("0", stem));
}

std::string write_properties(const Properties& properties, const std::string& file) {
  std::string line = "printf '%s\\n'";
  const std::string text = format_properties(properties);
  for (const std::string_view setting : split(text, '\n')) {
    if (!setting.empty()) line += " " + shell_word(setting);
  }
  return line + " >" + file;
}

void drop_lab_settings(Recipe& recipe, Properties& settings) {
  for (const auto& [key, value] : std::exchange(settings, {})) {
    if (!key.starts_with("lab.")) {
      settings[key] = value;
    } else if (lower_case(value) == "true") {
      recipe.note(fmt::format("Kafka has no counterpart to the setting {}.", key));
    }
  }
}

}  // namespace brokerlab::lab
