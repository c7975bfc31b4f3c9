#include "lab/backends/process/keeper.h"

#include <algorithm>
#include <csignal>
#include <thread>

#include "brokerd/io/peer_check.h"
#include "brokerd/io/tether.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/gateway/plan.h"
#include "lab/backends/process/lab.h"
#include "lab/backends/process/ports.h"

namespace brokerlab::lab {
namespace {

// Linux waits 40 ms before it acknowledges a FIN, and until then the socket that sent it still
// exists.
constexpr Milliseconds kKeeperRest{10};
// For systems where each check is costly, as it is through /proc.
constexpr Milliseconds kKeeperRestMax{30};
constexpr int kLooksPerLabCheck = 200;

Output run_keeper(Context& context, const Arguments&) {
  if (!io::is_tethered()) throw BadUsage("A lab starts its own keeper. Use: ctl up");
  const io::LabFolder lab{context.folder};
  const std::string tether = io::tether_file(lab);
  io::BacklogWatch backlogs(lab);
  std::int64_t looks = 0;
  bool was_lab = true;
  while (io::leads_to_our_input(tether) && !is_half_deleted(lab.path)) {
    if (context.console.interrupted()) return {.streamed = true};
    const Duration began = context.client_time();
    // Without lab.properties, `down` could not end us. An editor removes it only for a moment.
    if (++looks % kLooksPerLabCheck == 0 && !std::exchange(was_lab, is_lab(lab.path)) && !was_lab) {
      return {.streamed = true};
    }
    backlogs.look();
    const Duration took = context.client_time() - began;
    std::this_thread::sleep_for(std::clamp<Duration>(10 * took, kKeeperRest, kKeeperRestMax));
  }
  end_processes(processes_sharing_our_input(), SIGKILL, {});
  return {.streamed = true};
}

}  // namespace

bool PortClaims::claim(std::int32_t port) {
  if (claims_.contains(port)) return true;
  const bool was_kept = book_.is_kept(port);
  Descriptor claim = io::claim_port(port, was_kept);
  if (!claim.is_open()) return false;
  claims_[port] = std::move(claim);
  entries_.set_kept(port);
  has_news_ = has_news_ || !was_kept;
  return true;
}

std::int32_t PortClaims::claim_free_port() {
  const std::int32_t port = reserve_free_port();
  (void)claim(port);  // No other lab picks a port that is reserved.
  return port;
}

// A keeper inherits its claims when it starts, so a new port needs a new keeper.
void PortClaims::hand_over(Context& context, bool has_fewer) {
  const LabLock lock(context);
  const std::string& lab = context.folder;
  const auto old_keeper = find_background(lab, kKeeperName);
  if (old_keeper && !has_news_ && !has_fewer) return;

  PortClaims all(lab);
  std::vector<Descriptor> guards;
  Launch launch{.argv = {sibling_program("ctl"), kKeeperName},
                .environment = {"BROKERLAB_DIR=" + context.folder},
                .log = context.folder + "/keeper.log",
                .inherited_descriptors = {all.entries_.descriptor()}};
  std::vector<std::int32_t> ports;
  if (const auto plan = gateway::read_plan({lab})) ports.push_back(plan->port);
  for (const BrokerId id : brokers_with_folders(lab)) {
    const Properties settings = BrokerFolder(lab, id).read_settings();
    ports.insert(ports.end(), {listener_port(settings), controller_port(settings)});
  }
  for (const std::int32_t port : ports) {
    if (port == 0 || !all.claim(port)) continue;
    launch.inherited_descriptors.push_back(all.claims_[port].get());
    launch.inherited_descriptors.push_back(guards.emplace_back(keep_from_clients(port)).get());
  }
  if (old_keeper) kill_process(*old_keeper);
  (void)start_background(context, kKeeperName, launch);
  has_news_ = false;
}

Command keeper_command() {
  return {.words = kKeeperName,
          .summary = "Run the background process that keeps a lab's ports",
          .example = kKeeperName,
          .use = Command::Use::kInternal,
          .run = run_keeper};
}

}  // namespace brokerlab::lab
