#include "brokerd/io/broker_process.h"

#include <sys/resource.h>

#include <cstdlib>
#include <random>

#include "brokerd/events/broker.h"
#include "brokerd/io/board_poster.h"
#include "brokerd/io/config_file.h"
#include "brokerd/io/heap_trimmer.h"
#include "brokerd/io/posix_disk.h"
#include "brokerd/io/shm_registry_client.h"
#include "brokerd/io/stop_signals.h"
#include "brokerd/io/tap_files.h"
#include "brokerd/io/tcp_network.h"
#include "brokerd/io/tether.h"
#include "brokerd/server/broker.h"

namespace brokerlab::io {
namespace {

class SystemRandom : public Random {
 public:
  std::uint64_t next() override { return std::uint64_t{device_()} << 32 | device_(); }

 private:
  std::random_device device_;
};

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
        journal_(lab, config.id, controls_),
        tap_(lab, config.id, loop_, *this),
        traps_(controls_, config.id, journal_, [this](EventId cause) { fall_silent(cause); }),
        network_(loop_, config, journal_, traps_, network_limits(config)),
        disk_faults_(controls_, config.id),
        disk_(loop_, disk_faults_, config.log_dir, lab.sync_ledger(config.id)),
        registry_(loop_, lab, config.id, registry_tick(config.properties), journal_,
                  [this] { network_.look_at_faults(); }),
        broker_({loop_, network_, disk_, registry_, random_, journal_, tap_, *this}, config),
        board_(loop_, lab.shm(), [this] { return view_to_post(); }),
        signals_(loop_, std::bind_front(&Broker::shut_down, &broker_),
                 std::bind_front(&Broker::stop_unannounced, &broker_)) {}

  void run(EventId cause) {
    broker_.start(cause);
    loop_.run();
  }

  void exit(const std::string& failure) override {
    board_.post_now();
    if (!failure.empty()) log_line("FATAL", failure);
    std::_Exit(failure.empty() ? 0 : 1);
  }

  void halt(const std::string& failure) override {
    fall_silent(journal_.record(
        {.what = event::BrokerHalted{}, .cause = disk_faults_.cause(), .text = failure}));
    exit(failure);
  }

 private:
  void fall_silent(EventId cause) {
    registry_.blame(cause);
    board_.post_now();
  }

  // Until it has registered, another process may be the true holder of this id.
  std::optional<BrokerView> view_to_post() const {
    BrokerView view = broker_.view();
    if (view.epoch == kNoBrokerEpoch && registry_.is_reachable()) return std::nullopt;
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
  ShmRegistryClient registry_;
  SystemRandom random_;
  Broker broker_;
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
