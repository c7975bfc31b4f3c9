#include "lab/actions/clients/client_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/coordinator/group_rules.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/produce.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

std::int16_t acks_of(const Arguments& arguments) {
  if (!arguments.has("--acks") || arguments.text("--acks") == "all") return wire::kAcksAll;
  return static_cast<std::int16_t>(arguments.integer("--acks"));
}

bool wants_idempotence(const Arguments& arguments) {
  if (arguments.has("--transactional-id")) return true;
  return arguments.has("--idempotence") && arguments.text("--idempotence") == "on";
}

// If a zombie were a bootstrap broker, a race would decide whose metadata the client gets. So it is
// left out while a better broker runs. To ask a zombie, use --via.
std::string default_bootstrap(const Snapshot& cluster) {
  std::vector<std::string> running, registered;
  for (const BrokerStatus& broker : cluster.brokers) {
    if (broker.state == ProcessState::kStopped) continue;
    running.push_back(to_string(broker.endpoint));
    if (broker.registered) registered.push_back(running.back());
  }
  if (running.empty()) return cluster.bootstrap();
  return join(registered.empty() ? running : registered, ",");
}

}  // namespace

Parameter via_parameter() { return {"--via", broker_type(), "The only bootstrap broker"}; }

Parameter group_parameter() {
  const auto check = [](const std::string& name) {
    if (name.empty() || name.size() > kGroupIdBytesMax) {
      throw BadUsage(fmt::format("A group's name has 1 to {} bytes.", kGroupIdBytesMax));
    }
  };
  return {"--group", {"GROUP", check}, "Read as this consumer group"};
}

Parameter isolation_parameter() {
  return {"--isolation",
          {"LEVEL", choice_type({"read_uncommitted", "read_committed"}).check, true},
          "read_committed hides open and aborted transactions",
          Count::kOptional,
          "read_uncommitted"};
}

// Kafka takes any text. The lab makes a file's name from it.
Type transactional_id_type() {
  return {
      "ID", [](const std::string& id) {
        constexpr std::size_t kIdBytesMax = 200;
        if (id.size() <= kIdBytesMax && !check_topic_name(id)) return;
        throw BadUsage(fmt::format(
            "{} cannot be used here. Give 1 to {} letters, digits, dots, dashes and underscores.",
            in_quotes(id), kIdBytesMax));
      }};
}

std::vector<Parameter> with_producer_parameters(std::vector<Parameter> parameters) {
  parameters.insert(
      parameters.end(),
      {{"--acks", choice_type({"0", "1", "all"}),
        "Who must have a record before it is acknowledged", Count::kOptional, "all"},
       {"--idempotence", choice_type({"on", "off"}), "Let the broker recognise a retry",
        Count::kOptional, "off"},
       {"--retries", integer_type(0, INT32_MAX),
        "How often to send again (default: until the timeout)"},
       via_parameter(),
       {"--transactional-id", transactional_id_type(), "Write in transactions, with this id"},
       {"--transaction-timeout", duration_type(), "When the coordinator aborts an open one",
        Count::kOptional, fmt::format("{}s", kTransactionTimeoutDefault.count())}});
  return parameters;
}

void check_producer_arguments(const Arguments& arguments) {
  if (arguments.has("--transactional-id")) {
    if (acks_of(arguments) == wire::kAcksAll && !arguments.has("--retries") &&
        (!arguments.has("--idempotence") || arguments.text("--idempotence") == "on"))
      return;
    throw BadUsage(
        "A transactional producer always has acks=all, idempotence and retries. Leave out --acks, "
        "--idempotence and --retries.");
  }
  if (arguments.has("--transaction-timeout"))
    throw BadUsage("--transaction-timeout needs a --transactional-id.");
  if (!wants_idempotence(arguments)) return;
  if (acks_of(arguments) != wire::kAcksAll) throw BadUsage("--idempotence on needs --acks all.");
  if (arguments.has("--retries") && arguments.integer("--retries") == 0) {
    throw BadUsage("--idempotence on needs --retries of 1 or more.");
  }
}

ClientOptions client_options(Context& context, const Snapshot& cluster,
                             const Arguments& arguments) {
  ClientOptions options{.topic = arguments.text("TOPIC"),
                        .bootstrap = default_bootstrap(cluster),
                        .units = context.units(),
                        .acks = acks_of(arguments),
                        .idempotent = wants_idempotence(arguments)};
  (void)cluster.topic(options.topic);
  if (arguments.has("--via")) {
    const BrokerStatus& via = require_broker(select_broker(cluster, arguments.text("--via")));
    options.via = via.id;
    options.bootstrap = to_string(via.endpoint);
  }
  if (arguments.has("--retries")) options.retries = arguments.integer("--retries");
  options.reads_committed =
      arguments.has("--isolation") && arguments.text("--isolation") == "read_committed";
  if (arguments.has("--transactional-id")) {
    options.transactional_id = arguments.text("--transactional-id");
    options.transaction_timeout = context.duration(arguments.text("--transaction-timeout"));
  }
  if (arguments.has("--group")) options.group = arguments.text("--group");
  if (!options.group.empty()) prepare_offsets_topic(context, options.group);
  return options;
}

std::optional<std::int32_t> chosen_partition(const Snapshot& cluster, const Arguments& arguments) {
  if (!arguments.has("--partition")) return std::nullopt;
  const auto index = static_cast<std::int32_t>(arguments.integer("--partition"));
  return cluster.partition({arguments.text("TOPIC"), index}).partition.index;
}

}  // namespace brokerlab::lab
