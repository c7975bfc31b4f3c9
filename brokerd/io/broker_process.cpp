#include "brokerd/io/broker_process.h"

#include <sys/resource.h>

#include <cstdlib>

#include "brokerd/events/broker.h"
#include "brokerd/io/bell_watch.h"
#include "brokerd/io/board_poster.h"
#include "brokerd/io/config_file.h"
#include "brokerd/io/heap_trimmer.h"
#include "brokerd/io/id_claim.h"
#include "brokerd/io/known_voters.h"
#include "brokerd/io/no_registry.h"
#include "brokerd/io/posix_disk.h"
#include "brokerd/io/shm_registry_client.h"
#include "brokerd/io/stop_signals.h"
#include "brokerd/io/system_random.h"
#include "brokerd/io/tap_files.h"
#include "brokerd/io/tcp_network.h"
#include "brokerd/io/tether.h"
#include "brokerd/server/node.h"

namespace brokerlab::io {
namespace {

TcpNetwork::Limits network_limits(const BrokerConfig& config) {
  constexpr rlim_t kDescriptorsWanted = 16'384;
  constexpr rlim_t kKeptForOthers = PosixDisk::kOpenFilesMax + 128;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::min(limit.rlim_max, kDescriptorsWanted);
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return {.request_bytes_max = static_cast<std::size_t>(
              Settings(config.properties).number("socket.request.max.bytes")),
          .connections_max = std::max(limit.rlim_cur, kKeptForOthers + 64) - kKeptForOthers};
}

class BrokerProcess : public Process {
 public:
  BrokerProcess(const BrokerConfig& config, const LabFolder& lab)
      : controls_(lab.shm()),
        loop_(lab, controls_),
        tether_watch_(loop_, lab),
        heap_trimmer_(loop_),
        journal_(lab, config.id, known_voters(config), controls_),
        tap_(lab, config.id, loop_, *this),
        traps_(controls_, config.id, known_voters(config), journal_,
               std::bind_front(&BrokerProcess::on_trap, this)),
        network_(loop_, config, journal_, traps_, tap_, network_limits(config)),
        disk_faults_(controls_, config.id, [this] { node_.keep_session_alive(); }),
        disk_(loop_, disk_faults_, config.log_dir, lab.sync_ledger(config.id)),
        node_({loop_, network_, disk_, join_lab(config, lab), random_, journal_, tap_, *this},
              config),
        board_(loop_, lab.shm(), [this] { return view_to_post(); }),
        signals_(loop_, std::bind_front(&Node::shut_down, &node_),
                 std::bind_front(&Node::stop_unannounced, &node_)) {}

  void run(EventId cause) {
    node_.start(cause);
    loop_.run();
  }

  void exit(const std::string& failure) override {
    board_.post_now();
    if (!failure.empty()) log_line("FATAL", failure);
    std::_Exit(failure.empty() ? 0 : 1);
  }

  void halt(const std::string& failure) override {
    const EventId cause = journal_.record(
        {.what = event::BrokerHalted{}, .cause = disk_faults_.cause(), .text = failure});
    if (registry_) registry_->blame(cause);
    exit(failure);
  }

 private:
  // Makes the parts in which the two modes differ.
  RegistryClient& join_lab(const BrokerConfig& config, const LabFolder& lab) {
    const auto on_ring = [this] { network_.look_at_faults(); };
    if (!config.quorum) {
      return registry_.emplace(
          loop_, lab, as_session_owner(config.id), registry_tick(config.properties),
          [this](const shm::Expiry& expiry) { journal_.record(expiry); }, on_ring);
    }
    bell_.emplace(loop_, on_ring);
    journal_.follow_silences(id_claim_.emplace(lab, config.id).try_to_hold());
    return no_registry_;
  }

  void on_trap(shm::Fault::Action action, EventId cause) {
    if (registry_) {
      registry_->blame(cause);
    } else if (action != shm::Fault::Action::kIsolate) {
      journal_.note_silence(cause);
    }
    board_.post_now();
  }

  // Until it has registered, another process may be the true holder of this id.
  std::optional<BrokerView> view_to_post() {
    BrokerView view = node_.view();
    const bool may_post = view.epoch != kNoBrokerEpoch ||
                          (registry_ ? !registry_->is_reachable() : id_claim_->try_to_hold());
    if (!may_post) return std::nullopt;
    journal_.follow_silences(!registry_);
    return view;
  }

  shm::Controls controls_;
  EventLoop loop_;
  TetherWatch tether_watch_;
  HeapTrimmer heap_trimmer_;
  BrokerJournal journal_;
  TapFiles tap_;
  Traps traps_;
  TcpNetwork network_;
  DiskFaults disk_faults_;
  PosixDisk disk_;
  std::optional<ShmRegistryClient> registry_;  // Only ZooKeeper mode has this one.
  NoRegistry no_registry_;                     // Only KRaft mode uses these three.
  std::optional<BellWatch> bell_;
  std::optional<IdClaim> id_claim_;
  SystemRandom random_;
  Node node_;
  BoardPoster board_;
  StopSignals signals_;
};

}  // namespace

void run_broker(BrokerConfig config, EventId cause) {
  const LabFolder lab{config.lab_dir};
  if (!is_tethered()) tether_to(lab);
  if (config.id == kNoBroker) config.id = recall_or_generate_id(config);
  BrokerProcess(config, lab).run(cause);
  std::abort();  // The loop always has handles, so it never returns.
}

}  // namespace brokerlab::io
