// Recipes for `reassign`.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "brokerd/base/text.h"
#include "brokerd/config/throttled_replicas.h"
#include "lab/actions/recipes/recipe.h"
#include "lab/actions/recipes/shell.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

BrokerList all_but(BrokerList brokers, const BrokerList& others) {
  std::erase_if(brokers, [&](BrokerId id) { return contains(others, id); });
  return brokers;
}

class MoveWriter {
 public:
  MoveWriter(Recipe& recipe, const PartitionStatus& status)
      : recipe_(recipe),
        arguments_(recipe.arguments),
        partition_(status.partition),
        assignment_(status.assignment),
        old_(all_but(assignment_.replicas, assignment_.adding)),
        target_(all_but(assignment_.replicas, assignment_.removing)),
        tool_(recipe.tool("reassign-partitions") + " --reassignment-json-file plan.json") {}

  void write() {
    if (arguments_.has("--cancel")) return cancel();
    if (arguments_.has("REPLICAS")) read_target();
    write_plan(target_);
    if (arguments_.has("--throttle")) {
      throttle(parse_rate(arguments_.text("--throttle")));
    } else if (arguments_.has("REPLICAS")) {
      execute("");
    }
    if (arguments_.has("--wait")) {
      await_end();
    } else if (arguments_.has("--throttle")) {
      recipe_.note("Once the move has ended, --verify removes the throttle.");
    }
  }

 private:
  void read_target() {
    std::string text = arguments_.text("REPLICAS");
    std::ranges::replace(text, ':', ',');
    target_.clear();
    for (const std::string_view id : split(text, ',')) {
      target_.push_back(static_cast<BrokerId>(parse_integer(trim(id)).value_or(0)));
    }
  }

  void write_plan(const BrokerList& replicas) {
    const std::string plan = fmt::format(
        R"({{"version":1,"partitions":[{{"topic":"{}","partition":{},"replicas":[{}]}}]}})",
        partition_.topic, partition_.index, to_string(replicas));
    recipe_.run(fmt::format("echo {} >plan.json", shell_word(plan)));
  }

  // Without --additional, the tool refuses while any partition is moving.
  void execute(const std::string& more) {
    if (!dead_among(target_).empty())
      recipe_.note("Kafka's tool refuses a plan that names a dead broker.");
    recipe_.run(tool_ + " --execute --additional" + more);
  }

  void await_end() {
    recipe_.run(fmt::format("until {} --verify | grep 'is completed'; do sleep 1; done", tool_));
  }

  void throttle(std::int64_t rate) {
    if (dead_among(assignment_.replicas).empty())
      return execute(fmt::format(" --throttle {}", rate));
    recipe_.note(
        "--throttle would wait for the dead broker and fail, so the throttle is set by hand.");
    const std::string configs = recipe_.tool("configs");
    const BrokerList added = all_but(target_, old_);
    recipe_.run(
        fmt::format("{} --topic {} --alter{}", configs, shell_word(partition_.topic),
                    add_config_option({throttled("leader", old_), throttled("follower", added)})));
    BrokerList live = all_but(old_, dead_among(old_));
    live.insert(live.end(), added.begin(), added.end());
    std::string ids = to_string(live);
    std::ranges::replace(ids, ',', ' ');
    recipe_.run(fmt::format(
        "for id in {}; do {} --broker \"$id\" --alter{}; done", ids, configs,
        add_config_option({{"leader.replication.throttled.rate", std::to_string(rate)},
                           {"follower.replication.throttled.rate", std::to_string(rate)}})));
    if (arguments_.has("REPLICAS")) execute("");
  }

  void cancel() {
    if (assignment_.is_moving() && assignment_.removing.empty()) {
      recipe_.note(
          "In Kafka 3.9, --cancel ignores a move that only adds. Ask for the old replicas.");
      target_ = old_;
      write_plan(target_);
      execute("");
      return await_end();
    }
    // The tool removes the throttle from each broker of the plan, and would wait for a dead one.
    write_plan(all_but(assignment_.replicas, dead_among(assignment_.replicas)));
    recipe_.run(tool_ + " --cancel");
  }

  [[nodiscard]] BrokerList dead_among(BrokerList brokers) const {
    std::erase_if(brokers, [&](BrokerId id) {
      const BrokerStatus* const broker = recipe_.before.find(id);
      return broker != nullptr && recipe_.before.beats(*broker) &&
             recipe_.before.faults.find_cut(shm::kClients, raw(id)) == nullptr;
    });
    return brokers;
  }

  // One of the topic's two lists of throttled replicas. It keeps the entries of other partitions.
  [[nodiscard]] Properties::value_type throttled(const char* role,
                                                 const BrokerList& brokers) const {
    const std::string key = fmt::format("{}.replication.throttled.replicas", role);
    const Properties& settings = recipe_.before.topic(partition_.topic).settings;
    const std::string list = settings.contains(key) ? settings.at(key) : "";
    std::vector<std::string> parts;
    const ThrottledReplicas present = parse_throttled_replicas(list).value_or(ThrottledReplicas{});
    for (const auto& [index, id] : present.listed) {
      if (index != partition_.index) parts.push_back(fmt::format("{}:{}", index, id));
    }
    for (const BrokerId id : brokers) parts.push_back(fmt::format("{}:{}", partition_.index, id));
    return {key, join(parts, ",")};
  }

  Recipe& recipe_;
  const Arguments& arguments_;
  TopicPartition partition_;
  Assignment assignment_;
  BrokerList old_;
  BrokerList target_;
  std::string tool_;
};

}  // namespace

void write_reassign(Recipe& recipe) {
  const Arguments& arguments = recipe.arguments;
  const auto is_typed = [&](const char* name) { return arguments.has(name); };
  if (std::ranges::none_of(std::array{"REPLICAS", "--throttle", "--cancel", "--wait"}, is_typed)) {
    return recipe.run(recipe.tool("reassign-partitions") + " --list");
  }
  if (arguments.has("PARTITION")) {
    return MoveWriter(recipe, recipe.before.partition(parse_partition(arguments.text("PARTITION"))))
        .write();
  }
  for (const auto& [name, topic] : recipe.before.topics) {
    for (const PartitionStatus& partition : topic.partitions) {
      if (partition.assignment.is_moving()) MoveWriter(recipe, partition).write();
    }
  }
}

}  // namespace brokerlab::lab
