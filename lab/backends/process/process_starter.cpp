#include "lab/backends/process/process_starter.h"

#include <fmt/core.h>

#include "lab/backends/process/background.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/ports.h"
#include "lab/backends/process/process_lifecycle.h"
#include "lab/cluster/timing.h"

namespace brokerlab::lab {
namespace {

constexpr int kSpawnTriesMax = 3;

}  // namespace

bool ProcessStarter::may_move(const BrokerPlan& plan) const {
  return !plan.port && context_.settings().ports != "classic";
}

PortClaims& ProcessStarter::claims() {
  return claims_ ? *claims_ : claims_.emplace(context_.folder);
}

std::int32_t ProcessStarter::choose_port(const BrokerPlan& plan, std::int32_t last_port) {
  std::optional<std::int32_t> wanted = plan.port;
  if (!wanted && last_port != 0) wanted = last_port;
  if (!wanted && context_.settings().ports != "auto") wanted = classic_port(plan.id);
  if (!wanted) return claims().claim_free_port();
  const io::PortBook& book = claims().book();
  const bool gives_way = may_move(plan) && is_classic_port(*wanted) && !book.is_kept(*wanted) &&
                         another_lab_has_classic_ports(book);
  if (!gives_way && port_is_free(*wanted) && claims().claim(*wanted)) return *wanted;
  const bool is_foreign = gives_way || book.is_kept_by_another_lab(*wanted);
  const char* const by_whom = is_foreign ? " by another lab" : "";
  if (!may_move(plan)) {
    throw Refused(fmt::format(
        "Port {} is taken{}, so broker {} cannot listen on it. {}, or use {}.", *wanted, by_whom,
        plan.id, is_foreign ? "Take that lab down" : "End the program that has it",
        plan.port ? "another --port" : "`up --ports auto` or `start --port`"));
  }
  const std::int32_t port = claims().claim_free_port();
  context_.console.note(fmt::format("Port {} is taken{}, so broker {} gets port {}.", *wanted,
                                    by_whom, plan.id, port));
  return port;
}

void ProcessStarter::configure(const BrokerPlan& plan) {
  const BrokerFolder folder(context_.folder, plan.id);
  Properties settings = folder.read_settings();
  if (settings.empty()) settings = context_.settings().broker_settings();
  for (const std::string& key : plan.removed_keys) settings.erase(key);
  // A lab of an older release stored fewer of these settings.
  settings.merge(timing_settings(context_.settings().timing));
  for (const auto& [key, value] : plan.changes) settings[key] = value;
  const std::int32_t port = choose_port(plan, listener_port(settings));
  // These are set at every start, so that a lab that was moved or copied uses its own files.
  settings["broker.id"] = std::to_string(raw(plan.id));
  settings["listeners"] = fmt::format("PLAINTEXT://127.0.0.1:{}", port);
  settings["log.dirs"] = folder.data();
  settings["zookeeper.connect"] = context_.folder;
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
    throw Refused(fmt::format("Another command has just started broker {}.", plan.id));
  }
  Started& broker = started_[plan.id] = {.plan = plan, .post_before = nodes_.last_post(plan.id)};
  if (plan.port == kAnyNewPort) broker.plan.port = reserve_free_port();
  configure(broker.plan);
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
  if (port_is_free(port) || !may_move(started.plan) || started.tries == kSpawnTriesMax)
    return Progress::kExited;
  // Another program took the port after we had found it free.
  const LabLock lock(context_);
  configure(started.plan);
  spawn(started);
  return Progress::kUnknown;
}

}  // namespace brokerlab::lab
