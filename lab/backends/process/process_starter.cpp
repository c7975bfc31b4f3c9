#include "lab/backends/process/process_starter.h"

#include <fmt/core.h>

#include <algorithm>

#include "lab/backends/process/background.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/ports.h"
#include "lab/backends/process/process_lifecycle.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr int kSpawnTriesMax = 3;

// A port is 0 if the node does not have that role.
std::string format_listeners(std::int32_t of_broker, std::int32_t of_controller) {
  std::vector<std::string> listeners;
  if (of_broker != 0) listeners.push_back(fmt::format("PLAINTEXT://127.0.0.1:{}", of_broker));
  if (of_controller != 0)
    listeners.push_back(fmt::format("{}://127.0.0.1:{}", kControllerListener, of_controller));
  return join(listeners, ",");
}

}  // namespace

bool ProcessStarter::may_move(const BrokerPlan& plan) const {
  return !plan.port && context_.settings().ports != "classic";
}

PortClaims& ProcessStarter::claims() {
  return claims_ ? *claims_ : claims_.emplace(context_.folder);
}

std::int32_t ProcessStarter::choose_port(const PortWish& wish) {
  if (!wish.port) return claims().claim_free_port();
  const std::int32_t wanted = *wish.port;
  const io::PortBook& book = claims().book();
  const bool gives_way = wish.may_move && is_classic_port(wanted) && !book.is_kept(wanted) &&
                         another_lab_has_classic_ports(book);
  if (!gives_way && port_is_free(wanted) && claims().claim(wanted)) return wanted;
  const bool is_foreign = gives_way || book.is_kept_by_another_lab(wanted);
  const char* const by_whom = is_foreign ? " by another lab" : "";
  if (!wish.may_move) {
    throw Refused(fmt::format(
        "Port {} is taken{}, so {} cannot listen on it. {}, or {}.", wanted, by_whom, wish.owner,
        is_foreign ? "Take that lab down" : "End the program that has it", wish.other_way));
  }
  const std::int32_t port = claims().claim_free_port();
  context_.console.note(
      fmt::format("Port {} is taken{}, so {} gets port {}.", wanted, by_whom, wish.owner, port));
  return port;
}

std::int32_t ProcessStarter::choose_broker_port(const BrokerPlan& plan, std::int32_t last_port) {
  std::optional<std::int32_t> wanted = plan.port;
  if (!wanted && last_port != 0) wanted = last_port;
  if (!wanted && context_.settings().ports != "auto") wanted = classic_port(plan.id);
  return choose_port(
      {fmt::format("broker {}", plan.id), wanted, may_move(plan),
       plan.port ? "use another --port" : "use `up --ports auto` or `start --port`"});
}

bool ProcessStarter::has_running_nodes() const {
  return std::ranges::any_of(background_names(context_.folder), [](const std::string& name) {
    return broker_of_actor(name).has_value();
  });
}

// A node reads every controller's port once, at its start. So they can move only while none runs.
void ProcessStarter::choose_controller_ports() {
  const LabSettings& lab = context_.settings();
  const bool are_fixed = has_running_nodes();
  for (const BrokerId id : lab.controllers) {
    const BrokerFolder folder(context_.folder, id);
    Properties settings = folder.read_settings();
    const std::int32_t last_port = controller_port(settings);
    controller_ports_[id] = last_port;
    if (are_fixed) continue;
    PortWish wish{fmt::format("controller {}", id), last_port, lab.ports != "classic",
                  "use `up --ports auto`"};
    if (last_port == 0)
      wish.port = lab.ports == "auto" ? std::nullopt : classic_controller_port(lab, id);
    controller_ports_[id] = choose_port(wish);
    // This command may not start that controller, so its new port is stored at once.
    if (settings.empty() || controller_ports_[id] == last_port) continue;
    settings["listeners"] = format_listeners(listener_port(settings), controller_ports_[id]);
    folder.write_settings(settings);
  }
}

void ProcessStarter::add_quorum_settings(const BrokerPlan& plan, Properties& settings) {
  if (controller_ports_.empty()) choose_controller_ports();
  std::vector<std::string> voters;
  voters.reserve(controller_ports_.size());
  for (const auto& [id, port] : controller_ports_)
    voters.push_back(fmt::format("{}@127.0.0.1:{}", id, port));
  for (const auto& [key, value] : context_.settings().identity_of(plan.id)) settings[key] = value;
  // A wiped controller looks new too, and must not stand before it has heard of the others.
  if (nodes_.start_count(plan.id) > 0) settings.erase("lab.quorum.first.leader");
  settings["controller.quorum.voters"] = join(voters, ",");
  settings["lab.folder"] = context_.folder;
  if (!controller_ports_.contains(plan.id)) return;

  (void)choose_port({fmt::format("controller {}", plan.id), controller_ports_.at(plan.id), false,
                     "run `ctl down` and `ctl up`, which tells every node its new port"});
}

void ProcessStarter::configure(const BrokerPlan& plan) {
  const LabSettings& lab = context_.settings();
  const BrokerFolder folder(context_.folder, plan.id);
  Properties settings = folder.read_settings();
  if (settings.empty()) settings = lab.broker_settings();
  for (const std::string& key : plan.removed_keys) settings.erase(key);
  // A lab of an older release stored fewer of these settings.
  settings.merge(lab.timers());
  for (const auto& [key, value] : plan.changes) settings[key] = value;
  // These are set at every start, so that a lab that was moved or copied uses its own files.
  if (lab.is_kraft()) {
    add_quorum_settings(plan, settings);
  } else {
    settings["broker.id"] = std::to_string(raw(plan.id));
    settings["zookeeper.connect"] = context_.folder;
  }
  settings["listeners"] = format_listeners(
      lab.is_broker(plan.id) ? choose_broker_port(plan, listener_port(settings)) : 0,
      controller_ports_.contains(plan.id) ? controller_ports_.at(plan.id) : 0);
  settings["log.dirs"] = folder.data();
  folder.write_settings(settings);
}

void ProcessStarter::configure_all(const std::vector<BrokerPlan>& plans) {
  if (nodes_.configured().empty()) replace_file(half_made_file(context_.folder), "");
  for (const BrokerPlan& plan : plans) configure(plan);
  remove_tree(half_made_file(context_.folder));
}

void ProcessStarter::start(const BrokerPlan& plan, Event event) {
  const LabLock lock(context_);
  if (find_background(context_.folder, actor_name(plan.id))) {
    throw Refused(fmt::format("Another command has just started {} {}.",
                              context_.settings().is_broker(plan.id) ? "broker" : "controller",
                              plan.id));
  }
  Started& broker = started_[plan.id] = {.plan = plan, .post_before = nodes_.last_post(plan.id)};
  if (plan.port == kAnyNewPort) broker.plan.port = reserve_free_port();
  configure(broker.plan);
  if (context_.settings().is_kraft()) nodes_.format(context_, plan.id);
  broker.event = context_.record(std::move(event));
  BrokerFolder(context_.folder, plan.id).count_start();
  spawn(broker);
}

void ProcessStarter::spawn(Started& broker) {
  const BrokerId id = broker.plan.id;
  ++broker.tries;
  const Launch launch{.argv = nodes_.broker_command(context_, id),
                      .environment = {fmt::format("BROKERLAB_CAUSE={}", raw(broker.event))},
                      .log = BrokerFolder(context_.folder, id).log_file()};
  claims().hand_over(context_);
  broker.process = start_background(context_, actor_name(id), launch);
}

BrokerStarter::Progress ProcessStarter::progress(const BrokerStatus& broker) {
  Started& started = started_.at(broker.id);
  if (state_of(started.process) != ProcessState::kStopped) {
    const bool has_posted =
        !started.post_before || nodes_.last_post(broker.id) != started.post_before;
    return has_posted ? Progress::kStarted : Progress::kUnknown;
  }
  const std::int32_t port = listener_port(BrokerFolder(context_.folder, broker.id).read_settings());
  if (port == 0 || port_is_free(port) || !may_move(started.plan) || started.tries == kSpawnTriesMax)
    return Progress::kExited;
  // Another program took the port after we had found it free.
  const LabLock lock(context_);
  configure(started.plan);
  spawn(started);
  return Progress::kUnknown;
}

}  // namespace brokerlab::lab
