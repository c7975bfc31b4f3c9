#include "lab/actions/registry/port.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/actions/commands.h"
#include "lab/cluster/metadata.h"

namespace brokerlab::lab {
namespace {

Type zookeeper_port_type() {
  const auto check = [](const std::string& text) {
    if (text == ZooKeeperPort::kAnyPort || text == ZooKeeperPort::kNoPort) return;
    if (const auto port = parse_integer(text); port && *port >= 1024 && *port <= UINT16_MAX) return;
    throw BadUsage(
        in_quotes(text) +
        " is not a port. Give a number from 1024 to 65535, such as 2181, or auto, or none.");
  };
  return {"PORT", check, true};
}

std::optional<ZooKeeperPort::Status> status_of_port(Context& context) {
  ZooKeeperPort* const port = context.metadata().zookeeper_port();
  return port != nullptr ? port->status() : std::nullopt;
}

Output run_registry_serve(Context& context, const Arguments& arguments) {
  const LabLock lock(context);
  require_registry(context.settings());
  std::optional<std::string> wish;
  if (arguments.has("PORT") || !status_of_port(context)) wish = arguments.text("PORT");
  context.metadata().zookeeper_port()->open(context, wish);
  if (wish == ZooKeeperPort::kNoPort)
    return {"The registry has no port now.", Json::object({{"zookeeper", Json()}})};
  Output output = show_zookeeper_address(context);
  output.text = "The registry speaks ZooKeeper's protocol at " + output.text;
  return output;
}

}  // namespace

Parameter zookeeper_port_parameter() {
  return {.name = "--zookeeper-port",
          .type = zookeeper_port_type(),
          .help = "For ZooKeeper's clients: 2181, auto or none",
          .needs = Feature::kZooKeeperPort};
}

void open_zookeeper_port(Context& context, const Arguments& arguments) {
  ZooKeeperPort* const port = context.metadata().zookeeper_port();
  if (port == nullptr || context.settings().is_kraft()) return;
  if (arguments.has("--zookeeper-port"))
    return port->open(context, arguments.text("--zookeeper-port"));
  try {
    port->open(context, std::nullopt);
  } catch (const Refused& refusal) {
    context.console.note(refusal.what());  // The brokers do not need the port.
  }
}

std::optional<std::string> zookeeper_address(Context& context) {
  const std::optional<ZooKeeperPort::Status> status = status_of_port(context);
  if (!status || !status->pid) return std::nullopt;
  return fmt::format("127.0.0.1:{}", status->port);
}

Output show_zookeeper_address(Context& context) {
  require_registry(context.settings());
  const std::optional<ZooKeeperPort::Status> status = status_of_port(context);
  if (!status) throw Refused("This lab has no ZooKeeper port. Open one with: ctl registry serve");
  const std::optional<std::string> address = zookeeper_address(context);
  if (!address) {
    throw Refused(fmt::format(
        "The gateway of port {} is not running. `ctl registry serve` starts it again, and so does "
        "`ctl up` if the lab is down.",
        status->port));
  }
  return {*address, Json::object({{"zookeeper", address}, {"pid", status->pid}})};
}

Command registry_serve_command() {
  return {.words = "registry serve",
          .summary = "Open a port for zookeeper-shell and other clients",
          .example = "registry serve 2181",
          .needs = {Feature::kZooKeeperPort},
          .on_kafka = {.remark = "ZooKeeper always listens, on port 2181 by default."},
          .parameters = {{"PORT", zookeeper_port_type(), "A number, auto, or none to close it",
                          Count::kOptional, "2181"}},
          .run = run_registry_serve,
          .details =
              "It does for a running lab what `up --zookeeper-port` does. Without PORT, a lab\n"
              "that has had a port gets the same one again."};
}

}  // namespace brokerlab::lab
