#include "lab/backends/process/process_nodes.h"

#include <fmt/core.h>
#include <csignal>
#include <cstdio>

#include "brokerd/base/text.h"
#include "brokerd/io/sync_ledger.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/process.h"
#include "lab/backends/process/process_starter.h"
#include "lab/cluster/context.h"
#include "lab/cluster/files.h"
#include "lab/cluster/line_reader.h"
#include "shm/board.h"

namespace brokerlab::lab {
namespace {

constexpr std::int64_t kLastLogLineBytesMax = 8192;

// Either path may be missing.
void exchange_paths(const std::string& one, const std::string& other) {
  const std::string aside = one + ".aside";
  for (const auto& [from, to] : {std::pair{one, aside}, {other, one}, {aside, other}}) {
    if (path_exists(from) && std::rename(from.c_str(), to.c_str()) != 0) {
      throw_system_error("move", from);
    }
  }
}

}  // namespace

BrokerList ProcessNodes::configured() { return brokers_with_folders(lab_.folder()); }

std::unique_ptr<BrokerStarter> ProcessNodes::starter(Context& context) {
  return std::make_unique<ProcessStarter>(context, *this);
}

std::int64_t ProcessNodes::start_count(BrokerId broker) {
  return BrokerFolder(lab_.folder(), broker).starts();
}

std::optional<std::string> ProcessNodes::fatal_message(BrokerId broker) {
  constexpr std::string_view kFatal = "FATAL ";
  std::string last;
  LineReader log(BrokerFolder(lab_.folder(), broker).log_file(), kLastLogLineBytesMax);
  log.read([&](std::string_view line) { last = line; });
  const std::size_t at = last.find(kFatal);
  if (at == std::string::npos) return std::nullopt;
  const std::string reason = printable(trim(last.substr(at + kFatal.size())));
  for (const char* role : {"Broker", "Controller", "Node"}) {
    if (reason.starts_with(fmt::format("{} {} ", role, broker))) return reason;
  }
  return fmt::format("{} {} cannot run: {}",
                     lab_.open().settings().is_broker(broker) ? "Broker" : "Controller", broker,
                     reason);
}

void ProcessNodes::signal(const BrokerStatus& broker, Signal signal, EventId cause) {
  constexpr int kNumbers[] = {SIGTERM, SIGSTOP, SIGCONT};  // In the order of Signal.
  send_signal(broker.process.value(), kNumbers[raw(signal)], raw(cause));
}

ProcessState ProcessNodes::present_state(const BrokerStatus& broker) {
  return state_of(broker.process.value());
}

void ProcessNodes::kill(const Snapshot& cluster, const BrokerList& brokers,
                        const std::function<void(BrokerId)>& announce) {
  std::vector<ProcessIdentity> processes;
  for (const BrokerId id : brokers) {
    announce(id);
    if (const auto& process = cluster.broker(id).process) processes.push_back(*process);
  }
  end_processes(processes, SIGKILL, {});
}

void ProcessNodes::blame(const BrokerStatus& broker, EventId cause) {
  if (lab_.open().settings().is_kraft()) return;  // There, Lab::record notes what is silent.
  if (broker.session) lab_.open().registry().blame(broker.session->id, cause);
}

bool ProcessNodes::change_faults(const std::function<void(shm::FaultTable&)>& change) {
  return lab_.open().controls().change_faults(change);
}

void ProcessNodes::wipe(BrokerId broker) {
  const std::string data = BrokerFolder(lab_.folder(), broker).data();
  remove_tree(data);
  make_folder(data);
  remove_tree(lab_.open().folder().sync_ledger(broker));
}

void ProcessNodes::swap(BrokerId one, BrokerId other) {
  const io::LabFolder& lab = lab_.open().folder();
  exchange_paths(BrokerFolder(lab.path, one).data(), BrokerFolder(lab.path, other).data());
  exchange_paths(lab.sync_ledger(one), lab.sync_ledger(other));
}

std::int64_t ProcessNodes::lose_unsynced_data(const BrokerStatus& broker) {
  return io::lose_unsynced_data(broker.log_dir, lab_.open().folder().sync_ledger(broker.id));
}

void ProcessNodes::format(Context& context, BrokerId node) {
  BrokerFolder(lab_.folder(), node).format(context.settings().cluster_id);
}

std::vector<std::string> ProcessNodes::broker_command(Context& /*context*/, BrokerId broker) {
  return {sibling_program("brokerd"), BrokerFolder(lab_.folder(), broker).settings_file()};
}

std::optional<std::uint64_t> ProcessNodes::last_post(BrokerId broker) {
  const auto post = shm::read_board(lab_.open().folder().shm(), raw(broker));
  return post ? post->number : 0;
}

}  // namespace brokerlab::lab
