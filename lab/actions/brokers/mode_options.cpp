#include "lab/actions/brokers/mode_options.h"

#include <fmt/core.h>

namespace brokerlab::lab {
namespace {

constexpr int kControllersMax = 15;  // Real quorums have 3 or 5.
constexpr int kUsualFirstControllerId = 101;

bool has_quorum_option(const Arguments& arguments) {
  return arguments.has("--controllers") || arguments.has("--combined");
}

std::optional<ClusterMode> mode_asked_for(const Context& context, const Arguments& arguments) {
  if (context.mode) return context.mode;
  if (arguments.has("--mode")) return parse_mode(arguments.text("--mode"));
  return has_quorum_option(arguments) ? std::optional(ClusterMode::kKraft) : std::nullopt;
}

const char* mode_title(ClusterMode mode) {
  return mode == ClusterMode::kKraft ? "KRaft" : "ZooKeeper";
}

// They begin at 101, unless the brokers have some of those ids. Then they begin at 201,
// which no broker of the same `up` can have.
BrokerList separate_controller_ids(const BrokerList& brokers, std::int64_t count) {
  std::int64_t first = kUsualFirstControllerId;
  if (raw(brokers.front()) < first + count && raw(brokers.back()) >= first) first += 100;
  BrokerList ids;
  for (std::int64_t id = first; id < first + count; ++id) ids.push_back(static_cast<BrokerId>(id));
  return ids;
}

}  // namespace

Parameter mode_parameter() {
  return {"--mode", choice_type(mode_names()), "Kafka 3.9 or Kafka 4.4 (default zookeeper)"};
}

Parameter controllers_parameter() {
  return {"--controllers", integer_type(1, kControllersMax), "How many, in KRaft mode", {}, "3"};
}

Parameter combined_parameter() {
  return {"--combined", flag_type(), "KRaft mode, with each broker a controller too"};
}

void check_mode_options(const Arguments& arguments) {
  if (!has_quorum_option(arguments) || !arguments.has("--mode")) return;
  if (parse_mode(arguments.text("--mode")) == ClusterMode::kKraft) return;
  throw BadUsage(
      "--controllers and --combined are for --mode kraft. With ZooKeeper, one of the brokers is "
      "the controller, and --controller chooses it.");
}

void choose_mode(Context& context, const Arguments& arguments,
                 const std::optional<ConfigFile>& file, const BrokerList& brokers,
                 LabSettings& settings) {
  if (file && file->is_kraft()) settings.mode = ClusterMode::kKraft;
  settings.mode = mode_asked_for(context, arguments).value_or(settings.mode);
  settings.controllers.clear();
  settings.combined = false;
  settings.cluster_id.clear();
  if (!settings.is_kraft()) return require_same_mode(context, arguments, settings);

  settings.cluster_id = to_string(context.lifecycle().new_cluster_id());
  settings.combined = arguments.has("--combined") ||
                      (file && file->is_of_combined_node() && !arguments.has("--controllers"));
  if (!settings.combined) {
    settings.controllers = separate_controller_ids(brokers, arguments.integer("--controllers"));
    return;
  }
  const std::int64_t count =
      arguments.has("--controllers") ? arguments.integer("--controllers") : std::ssize(brokers);
  if (count > std::ssize(brokers)) {
    throw BadUsage(fmt::format(
        "With --combined the controllers are brokers, and the lab has only {}. Add --brokers {}.",
        counted(std::ssize(brokers), "broker"), count));
  }
  if (count > kControllersMax) {
    throw BadUsage(
        fmt::format("A quorum has at most {} controllers. Add --controllers 3, and only the first "
                    "3 brokers are controllers too.",
                    kControllersMax));
  }
  settings.controllers.assign(brokers.begin(), brokers.begin() + count);
}

void require_same_mode(Context& context, const Arguments& arguments, const LabSettings& settings) {
  const ClusterMode asked = mode_asked_for(context, arguments).value_or(settings.mode);
  if (asked != settings.mode) {
    throw Refused(fmt::format(
        "This lab is in {} mode, and a lab keeps its mode. For {} mode, begin afresh after `ctl "
        "down --purge`, or choose another folder with --lab.",
        mode_title(settings.mode), mode_title(asked)));
  }
  if (!settings.is_kraft()) {
    if (has_quorum_option(arguments))
      context.console.note("In ZooKeeper mode, --controllers and --combined are passed over.");
    return;
  }
  const bool is_other_count =
      arguments.has("--controllers") &&
      arguments.integer("--controllers") != std::ssize(settings.controllers);
  if (!is_other_count && (settings.combined || !arguments.has("--combined"))) return;
  throw Refused(fmt::format(
      "This lab has {}, and its quorum cannot change. Leave out {} to get it back, or begin afresh "
      "after `ctl down --purge`.",
      name_nodes({}, settings.controllers), is_other_count ? "--controllers" : "--combined"));
}

void choose_first_controller(Context& context, const Arguments& arguments,
                             const BrokerList& brokers, LabSettings& settings) {
  settings.first_controller = settings.controllers.front();
  if (!arguments.has("--controller")) return;
  const auto chosen = static_cast<BrokerId>(arguments.integer("--controller"));
  if (contains(settings.controllers, chosen)) {
    settings.first_controller = chosen;
  } else if (contains(brokers, chosen)) {
    context.console.note(fmt::format(
        "--controller {0} is passed over: broker {0} is not a controller in this KRaft cluster.",
        chosen));
  } else {
    throw BadUsage(
        fmt::format("--controller must be one of {}.", name_nodes({}, settings.controllers)));
  }
}

}  // namespace brokerlab::lab
