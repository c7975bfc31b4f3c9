#include "lab/backends/sim/play/simulation.h"

#include <algorithm>
#include <csignal>

#include "lab/actions/brokers/bring_up.h"
#include "lab/backends/sim/play/traffic.h"
#include "lab/cluster/protocol/call.h"
#include "lab/cluster/selectors.h"

namespace brokerlab::sim {
namespace {

// About what a real command needs to get going. Followers copy a record in less.
constexpr Milliseconds kCommandStart{2};

}  // namespace

Simulation::Simulation(std::uint64_t seed, std::string folder, lab::LabSettings settings)
    : world(seed), folder_(std::move(folder)), settings_(std::move(settings)) {}

Simulation::~Simulation() = default;

std::optional<lab::Output> Simulation::run(lab::Context& context, const lab::Command& command,
                                           const lab::Arguments& arguments) {
  if (command.words == "up") return bring_up(context, arguments);
  if (cluster.ids().empty() || is_purged_)
    throw lab::Refused("There is no cluster. Start one with: up");
  if (arguments.has("--follow"))
    throw lab::BadUsage("--follow never ends, so it cannot be played with --sim.");
  rest(kCommandStart);
  do_chores();
  if (command.words == "down") return bring_down(context, arguments);
  if (command.words == "load start") return start_load(*this, context, arguments);
  if (command.words == "load stop") return stop_load(*this, context, arguments);
  if (command.words == "consume") return consume(*this, context, arguments);
  if (command.words == "heal") {
    const bool everything = !arguments.has("BROKER");
    for (const BrokerId id :
         everything ? cluster.ids() : lab::select_brokers(snapshot(), arguments.all("BROKER")))
      crash_after(id, std::nullopt);
  }
  return std::nullopt;
}

lab::Output Simulation::bring_up(lab::Context& context, const lab::Arguments& arguments) {
  if (is_purged_) throw lab::BadUsage("With --sim a script has one cluster, and that was purged.");
  if (std::ranges::any_of(cluster.ids(),
                          [&](BrokerId id) { return cluster.host(id) != nullptr; })) {
    throw lab::Refused("The cluster is already up. `start all` starts its stopped brokers.");
  }
  const BrokerList brokers = lab::brokers_in_starting_order(cluster.ids(), arguments);
  const Properties changes = lab::apply_choices(context, arguments, brokers.size(), settings_);
  units_ = settings_.units();
  const EventId cause = lab::record_up(context);
  world.registry.close_all_sessions(cause);
  change_faults([](shm::FaultTable& table) { table = {}; });
  lab::start_cluster(context, lab::plan_brokers(brokers, changes, arguments), cause);
  return lab::report_up(context, brokers);
}

lab::Output Simulation::bring_down(lab::Context& context, const lab::Arguments& arguments) {
  is_purged_ = arguments.has("--purge");
  const EventId cause = record({.kind = "lab-down", .text = "The lab was taken down."});
  running_loads.clear();
  chores_.clear();
  for (const BrokerId id : cluster.ids()) cluster.stop_unannounced(id, cause);
  for (const BrokerId id : cluster.ids()) cluster.kill(id);
  world.registry.close_all_sessions(cause);
  change_faults([](shm::FaultTable& table) { table = {}; });
  return {"The simulated cluster is down.",
          lab::Json::object({{"lab", context.folder}, {"purged", is_purged_}})};
}

lab::Snapshot Simulation::snapshot() {
  if (recorded_.last_zxid != tree().last_zxid()) recorded_ = lab::recorded_snapshot(tree());
  // Whoever looks may go on to read a ledger.
  for (const auto& [topic, load] : running_loads) load->flush_ledger();
  lab::Snapshot seen = recorded_;
  seen.now = now();
  seen.faults = world.faults;
  seen.brokers.clear();
  const std::vector<shm::SessionStatus> sessions = world.registry.sessions();
  for (const BrokerId id : cluster.ids()) {
    const Properties& own = cluster.machine(id).settings;
    lab::BrokerStatus& broker =
        seen.brokers.emplace_back(lab::BrokerStatus{.id = id,
                                                    .endpoint = cluster.address_of(id).endpoint,
                                                    .log_dir = log_dir(id),
                                                    .settings = own,
                                                    .state = state_of(id),
                                                    .registered = recorded_.find(id) != nullptr,
                                                    .view = cluster.view(id)});
    if (own.contains("broker.rack")) broker.rack = own.at("broker.rack");
    if (broker.view) broker.process.emplace();
    // The oldest, for that is the one that holds its node.
    const auto session = std::ranges::find(sessions, actor_name(id), &shm::SessionStatus::owner);
    if (session != sessions.end()) broker.session = *session;
  }
  return seen;
}

std::optional<lab::Answer> Simulation::answer(const lab::FactDefinition& fact,
                                              const lab::Subject& subject) {
  if (fact.name != "restarts") return std::nullopt;
  return lab::Answer::of(cluster.machine(lab::select_broker(snapshot(), subject.name).id).starts -
                         1);
}

std::vector<lab::LoadReport> Simulation::loads() {
  std::vector<lab::LoadReport> reports;
  reports.reserve(running_loads.size());
  for (const auto& [topic, load] : running_loads) reports.push_back(load->report());
  return reports;
}

std::optional<std::string> Simulation::fatal_message(BrokerId broker) {
  const std::string& failure = cluster.machine(broker).failure;
  return failure.empty() ? std::nullopt : std::optional(failure);
}

void Simulation::export_logs() {
  std::map<std::string, std::string> outdated = std::exchange(exported_, {});
  for (const BrokerId id : cluster.ids()) {
    for (const auto& [name, file] : cluster.machine(id).drive.files) {
      if (!name.ends_with(".log") && name != "replication-offset-checkpoint") continue;
      const std::string path = log_dir(id) + '/' + name;
      if (file->bytes.empty() && name.ends_with("/00000000000000000000.log")) continue;
      const auto before = outdated.extract(path);
      exported_[path] = file->bytes;
      if (before && before.mapped() == file->bytes) continue;
      lab::make_folder(path.substr(0, path.rfind('/')));
      lab::replace_file(path, file->bytes);
    }
  }
  for (const auto& [path, bytes] : outdated) lab::remove_tree(path);
}

void Simulation::launch(const lab::BrokerPlan& plan, EventId cause) {
  if (!contains(cluster.ids(), plan.id)) cluster.add(plan.id, settings_.broker_settings());
  Cluster::Machine& machine = cluster.machine(plan.id);
  for (const auto& [key, value] : plan.changes) machine.settings[key] = value;
  if (plan.port) machine.port = *plan.port != 0 ? *plan.port : machine.port + 1;
  cluster.start(plan.id, cause);
  if (const auto crash = crashes_at_start_.extract(plan.id)) crash_after(plan.id, crash.mapped());
}

void Simulation::crash_after(BrokerId broker, std::optional<std::int64_t> steps) {
  crashes_at_start_.erase(broker);
  if (Host* const host = cluster.host(broker)) return host->loop.crash_after(steps);
  if (steps) crashes_at_start_[broker] = *steps;
}

void Simulation::signal(BrokerId broker, int number, EventId cause) {
  Host* const host = cluster.host(broker);
  if (host == nullptr) return;
  if (number == SIGTERM) cluster.stop(broker, cause);
  if (number == SIGSTOP) host->pause();
  if (number == SIGCONT) host->resume();
  if (number == SIGKILL) cluster.kill(broker);
}

lab::ProcessState Simulation::state_of(BrokerId broker) {
  const Host* const host = cluster.host(broker);
  if (host == nullptr) return lab::ProcessState::kStopped;
  return host->loop.is_paused() ? lab::ProcessState::kPaused : lab::ProcessState::kRunning;
}

void Simulation::wipe(BrokerId broker) {
  checker.before_disk_loss(broker);
  Drive blank;
  cluster.machine(broker).drive.swap_contents(blank);
}

void Simulation::swap(BrokerId one, BrokerId other) {
  checker.before_disk_loss(one);
  checker.before_disk_loss(other);
  cluster.machine(one).drive.swap_contents(cluster.machine(other).drive);
}

std::int64_t Simulation::lose_unsynced_data(BrokerId broker) {
  checker.before_disk_loss(broker);
  return cluster.machine(broker).drive.lose_power(tears_writes ? &world.dice : nullptr);
}

void Simulation::change_faults(const std::function<void(shm::FaultTable&)>& change) {
  world.change_faults(change);
  for (const BrokerId id : cluster.ids()) {
    Host* const host = cluster.host(id);
    if (host != nullptr && world.faults.find(shm::Fault::Kind::kDiskSlow, raw(id)) == nullptr)
      host->loop.end_stall();
  }
}

// Some facts change with no event, such as a high watermark. A quarter of a session bounds the
// delay with which they are seen.
void Simulation::await_news(Duration least, Duration most) {
  const EventId latest = world.journal.latest();
  rest(least);
  static_cast<void>(world.scheduler.run_until([&] { return world.journal.latest() != latest; },
                                              std::min(most - least, units_.session / 4)));
  do_chores();
}

void Simulation::set_chore(const std::string& name, std::function<bool()> chore) {
  chores_.erase(name);
  if (chore) chores_[name] = std::move(chore);
}

void Simulation::watch_registry(std::function<void()> after_each_change) {
  world.registry.on_commit = [check = world.registry.on_commit,
                              watcher = std::move(after_each_change)](const auto& transaction) {
    check(transaction);
    watcher();
  };
}

// They are out of the list meanwhile, for a chore waits too.
void Simulation::do_chores() {
  for (auto& [name, chore] : std::exchange(chores_, {})) {
    try {
      if (chore()) continue;
    } catch (const lab::Refused&) {
      // It is tried again.
    }
    chores_[name] = std::move(chore);
  }
}

lab::StandIn::Reply Simulation::exchange(BrokerId broker, const wire::Frame& request,
                                         const lab::CallOptions& patience) {
  Reply reply;
  const auto connection =
      cluster.clients().network.connect(broker, cluster.address_of(broker).endpoint);
  connection->send(request);
  if (!patience.expects_reply) return {Bytes{}};
  connection->receive([&](const std::optional<Bytes>& frame) { reply = {frame, !frame}; });
  const auto is_over = [&] { return reply.frame || reply.hung_up; };
  const Instant deadline = now() + patience.timeout;
  while (!world.scheduler.run_until(
      is_over, std::clamp(deadline - now(), Duration::zero(), units_.session / 4))) {
    if (now() >= deadline || (patience.hopeless && patience.hopeless())) break;
  }
  return reply;
}

lab::Production Simulation::produce(lab::LedgerWriter& ledger, const lab::ClientOptions& options,
                                    std::vector<lab::NewRecord> records, Duration timeout) {
  ClientRun client(cluster, checker, ledger, options);
  ModelProducer producer(client, timeout);
  cluster.clients().loop.run([&] { producer.write(std::move(records)); });
  static_cast<void>(
      world.scheduler.run_until([&] { return producer.pending() == 0; }, 2 * timeout));
  ledger.flush();
  return {
      producer.writes(), {client.troubles.begin(), client.troubles.end()}, producer.timed_out()};
}

}  // namespace brokerlab::sim
