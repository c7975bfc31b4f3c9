#include "lab/backends/process/process_port.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/io/zookeeper_ports.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/keeper.h"
#include "lab/backends/process/ports.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::seconds kGatewayStartMax{30};

bool is_port_of_a_broker(const std::string& lab, std::int32_t port) {
  const BrokerList brokers = brokers_with_folders(lab);
  return is_classic_port(port) || std::ranges::any_of(brokers, [&](BrokerId id) {
           return listener_port(BrokerFolder(lab, id).read_settings()) == port;
         });
}

std::int32_t claim_gateway_port(const std::string& lab, PortClaims& claims,
                                const gateway::Plan& plan) {
  const std::optional<gateway::Plan> old = gateway::read_plan({lab});
  const bool is_ours = old && old->port == plan.port && find_background(lab, gateway::kName);
  const bool is_for_brokers = is_port_of_a_broker(lab, plan.port);
  if (plan.port != 0 && !is_for_brokers && (is_ours || port_is_free(plan.port)) &&
      claims.claim(plan.port))
    return plan.port;
  if (plan.may_move) return claims.claim_free_port();
  const char* reason = "is taken, perhaps by a real ZooKeeper";
  if (is_for_brokers) reason = "is meant for a broker";
  if (claims.book().is_kept_by_another_lab(plan.port)) reason = "is taken by another lab";
  throw Refused(fmt::format(
      "Port {} {}, so the registry cannot listen on it. For any free port, give `auto` to "
      "`up --zookeeper-port` or to `registry serve`.",
      plan.port, reason));
}

}  // namespace

void start_gateway(Context& context, gateway::Plan plan) {
  const LabLock lock(context);
  const io::LabFolder lab{context.folder};
  PortClaims claims(lab.path);
  plan.port = claim_gateway_port(lab.path, claims, plan);
  end_gateway(lab);
  gateway::write_plan(lab, plan);
  claims.hand_over(context);
  io::note_zookeeper_port(lab, plan.port);
  const std::string log = lab.path + "/gateway.log";
  const ProcessIdentity process = start_background(
      context, gateway::kName,
      {.argv = {sibling_program("ctl"), "--lab", lab.path, gateway::kName}, .log = log});
  const auto listens = [&] { return path_exists(gateway::renewed_sessions_file(lab)); };
  (void)context.wait_until({"the gateway to listen", kGatewayStartMax}, [&] {
    return listens() || state_of(process) == ProcessState::kStopped;
  });
  if (!listens()) throw std::runtime_error("The gateway has not started. See " + printable(log));
}

void end_gateway(const io::LabFolder& lab) {
  if (const auto process = find_background(lab.path, gateway::kName)) kill_process(*process);
  if (const auto plan = gateway::read_plan(lab)) io::forget_zookeeper_port(lab, plan->port);
  remove_tree(gateway::renewed_sessions_file(lab));
}

void ProcessZooKeeperPort::open(Context& context, const std::optional<std::string>& wish) {
  const std::optional<Status> present = status();
  if (wish == kNoPort) {
    end_gateway(lab_);
    gateway::remove_plan(lab_);
    if (find_background(lab_.path, kKeeperName)) PortClaims(lab_.path).hand_over(context, true);
    return;
  }
  if (!wish && !present) return;
  gateway::Plan plan = gateway::read_plan(lab_).value_or(gateway::Plan{});
  if (wish) {
    plan.may_move = wish == kAnyPort;
    plan.port = static_cast<std::int32_t>(parse_integer(*wish).value_or(plan.port));
  }
  // Its clients would lose their connections for nothing.
  if (present && present->pid && present->port == plan.port) return gateway::write_plan(lab_, plan);
  start_gateway(context, plan);
}

std::optional<ZooKeeperPort::Status> ProcessZooKeeperPort::status() {
  const std::optional<gateway::Plan> plan = gateway::read_plan(lab_);
  if (!plan) return std::nullopt;
  const std::optional<ProcessIdentity> process = find_background(lab_.path, gateway::kName);
  return Status{plan->port, process ? std::optional(process->pid) : std::nullopt};
}

std::set<shm::SessionId> sessions_renewed_by_gateway(const io::LabFolder& lab) {
  const std::optional<ProcessIdentity> process = find_background(lab.path, gateway::kName);
  if (!process || state_of(*process) != ProcessState::kRunning) return {};
  return gateway::read_renewed_sessions(lab);
}

}  // namespace brokerlab::lab
