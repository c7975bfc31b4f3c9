// registry hold, follow and clients.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/events/registry.h"
#include "lab/actions/commands.h"
#include "lab/actions/registry/client_names.h"
#include "lab/actions/registry/znodes.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/metadata.h"
#include "lab/cluster/registry_snapshot.h"
#include "lab/cluster/znode_writes.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::seconds kClientStartMax{30};
constexpr std::chrono::minutes kClientSessionMax{10};

std::string unused_client_name(const Snapshot& cluster) {
  for (int number = 1;; ++number) {
    std::string name = fmt::format("c{}", number);
    const auto has_it = [&](const auto& client) {
      return client.plan.name == name && is_present(cluster, client);
    };
    if (std::ranges::none_of(cluster.znode_clients, has_it)) return name;
  }
}

// A client that has ended is forgotten only if its name or its slot is needed.
int slot_for_client(const Snapshot& cluster, const std::string& name) {
  std::set<int> used;
  std::optional<int> of_ended;
  for (const ZnodeClientStatus& client : cluster.znode_clients) {
    if (client.plan.name == name) {
      if (client.state == ProcessState::kStopped) return client.plan.slot;
      throw Refused(fmt::format(
          "Client {0} has not ended. Give another name with --as, or run: ctl stop client:{0}",
          name));
    }
    used.insert(client.plan.slot);
    if (!is_present(cluster, client)) of_ended = client.plan.slot;
  }
  for (int slot = 0; slot < kZnodeClientsMax; ++slot) {
    if (!used.contains(slot)) return slot;
  }
  if (of_ended) return *of_ended;
  throw Refused(fmt::format(
      "A lab has at most {} such clients. End one with `ctl stop client:NAME`.", kZnodeClientsMax));
}

Json::Fields client_fields(const Snapshot& cluster, const ZnodeClientStatus& client) {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? Json() : Json(text);
  };
  const bool has_ended = client.state == ProcessState::kStopped;
  return {{"client", client.plan.name},
          {"state", state_of_client(cluster, client)},
          {"pid", client.process && client.process->pid != 0 ? Json(client.process->pid) : Json()},
          {"node", unless_empty(has_ended ? "" : client.view.node)},
          {"token", has_ended ? Json() : Json(client.view.token)},
          {"watches", unless_empty(has_ended ? "" : client.view.watched)},
          {"notified", client.view.notifications},
          {"seen", client.view.seen}};
}

// Returns once the client has had its first answer from the registry.
Output start_znode_client(Context& context, const Arguments& arguments, ZnodeClientPlan plan) {
  const LabLock lock(context);
  require_registry(context.settings());
  Snapshot cluster = context.snapshot();
  require_no_outage(cluster);
  if (std::ranges::none_of(cluster.brokers, [](auto& each) { return each.process.has_value(); }))
    throw Refused("No broker is running. Start the lab first, with: ctl up");
  shm::Op op = create_ephemeral(plan.path, plan.data);
  op.sequential = plan.sequential;
  if (const auto limit = limit_passed_by({op}, context.metadata().registry()))
    throw Refused("BadArguments: " + *limit, {"BadArguments"});

  plan.name = arguments.has("--as") ? bare_client_name(arguments.text("--as"))
                                    : unused_client_name(cluster);
  plan.slot = slot_for_client(cluster, plan.name);
  plan.session = context.duration(arguments.text("--session"));
  if (plan.session > kClientSessionMax) throw BadUsage("--session is at most 10m.");
  change_faults(
      context, [&](shm::FaultTable& table) { lift_faults(table, {BrokerId{plan.owner().party}}); });
  const EventId cause = context.record({.what = event::ClientAction{plan.name, "start"},
                                        .text = fmt::format("Client {} was started.", plan.name)});
  context.metadata().znode_clients().start(context, plan, cause);

  (void)context.wait_until({fmt::format("client {} to start", plan.name), kClientStartMax}, [&] {
    cluster = context.snapshot();
    const ZnodeClientStatus& client = require_client(cluster, plan.name);
    return client.state == ProcessState::kStopped ||
           (!client.view.is_busy && client.view.error == shm::Code::kOk);
  });
  const ZnodeClientStatus& client = require_client(cluster, plan.name);
  if (client.view.error != shm::Code::kOk)
    refuse_write(context.metadata().registry(), op, client.view.error);
  if (client.state == ProcessState::kStopped)
    throw std::runtime_error(fmt::format(
        "Client {} has ended at once. See clients.log in the lab's folder.", plan.name));
  std::string text = fmt::format("Client {} {}.", plan.name, belief_of_client(client));
  if (const ClientSessionStatus* const own = session_of(cluster, client); own && client.view.token)
    text += fmt::format(" Its session lasts {}.", format_duration(own->session.timeout));
  return {wrap(text), Json::object(client_fields(cluster, client))};
}

Output run_registry_hold(Context& context, const Arguments& arguments) {
  using enum ZnodeClientPlan::Job;
  const bool is_sequential = arguments.has("--sequential");
  return start_znode_client(context, arguments,
                            {.job = arguments.has("--wait") ? kWaitToHold : kHold,
                             .path = path_argument(arguments, is_sequential),
                             .data = arguments.has("DATA") ? arguments.text("DATA") : "",
                             .sequential = is_sequential});
}

void check_registry_hold(const Arguments& arguments) {
  if (arguments.has("DATA") && arguments.text("DATA").size() > kZnodeClientDataMax)
    throw BadUsage(fmt::format("DATA has at most {} bytes here.", kZnodeClientDataMax));
}

Output run_registry_follow(Context& context, const Arguments& arguments) {
  using enum ZnodeClientPlan::Job;
  return start_znode_client(
      context, arguments,
      {.job = arguments.has("--once") ? kFollowOnce : kFollow, .path = path_argument(arguments)});
}

Output run_registry_clients(Context& context, const Arguments&) {
  require_registry(context.settings());
  const Snapshot cluster = context.snapshot();
  std::vector<Row> rows = {{"CLIENT", "STATE", "SESSION", "NOTIFIED", "IT BELIEVES THAT IT"}};
  std::vector<Json> items;
  for (const ZnodeClientStatus& client : cluster.znode_clients) {
    if (!is_present(cluster, client)) continue;
    const ClientSessionStatus* const own = session_of(cluster, client);
    std::string session = "expired";
    if (own != nullptr) {
      const bool is_ending = !own->is_renewed && !cluster.sessions_stand_still();
      session = is_ending ? "ends in " + format_duration(own->session.left) : "open";
    }
    rows.push_back({client.plan.name, state_of_client(cluster, client), session,
                    std::to_string(client.view.notifications),
                    client.state == ProcessState::kStopped ? "-" : belief_of_client(client)});
    items.push_back(Json::object(client_fields(cluster, client)));
  }
  return {items.empty() ? "The lab runs no client of the registry. `ctl registry hold` starts one."
                        : format_table(rows),
          items};
}

}  // namespace

std::vector<Command> znode_client_commands() {
  const Parameter name{"--as", client_name_type(), "The client's name (default: c1, c2 and so on)"};
  const Parameter session{
      "--session", duration_type(), "The timeout that it asks for", {}, "1session"};
  const char* const details =
      "The client runs in the background. stop, kill, pause, resume, isolate and heal\n"
      "take client:NAME in the place of a broker, as in: ctl kill client:alice";
  return {
      {.words = "registry hold",
       .summary = "Start a client that owns an ephemeral znode",
       .example = "registry hold /leader --as alice --wait",
       .traits = {.on_page = true},
       .needs = {Feature::kOwnRegistry},
       .on_kafka = {.remark = "In a zookeeper-shell.sh that stays open: create -e PATH. For "
                              "--sequential, add -s."},
       .parameters = {{"PATH", path_type(), "The znode", Count::kOne},
                      {"DATA", text_type("DATA"), "Its data"},
                      name,
                      {"--wait", flag_type(), "If another client holds it, wait for a turn"},
                      {"--sequential", flag_type(),
                       "Add a number; with --wait, the lowest has its turn"},
                      session},
       .check = check_registry_hold,
       .run = run_registry_hold,
       .details = details},
      {.words = "registry follow",
       .summary = "Start a client that reads a znode, and watches it",
       .example = "registry follow /color --as bob --once",
       .traits = {.on_page = true},
       .needs = {Feature::kOwnRegistry},
       .on_kafka = {.remark = "In a zookeeper-shell.sh that stays open: get -w PATH"},
       .parameters = {{"PATH", path_type(), "The znode, which need not exist", Count::kOne},
                      name,
                      {"--once", flag_type(), "Do not set the watch again after it has fired"},
                      session},
       .run = run_registry_follow,
       .details = details},
      {.words = "registry clients",
       .summary = "List those clients, with what each believes",
       .example = "registry clients",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .needs = {Feature::kOwnRegistry},
       .run = run_registry_clients},
  };
}

}  // namespace brokerlab::lab
