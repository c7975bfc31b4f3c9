#include "lab/backends/process/process_znode_clients.h"

#include <fmt/core.h>

#include <csignal>
#include <cstdlib>

#include "brokerd/base/text.h"
#include "brokerd/io/shm_registry_client.h"
#include "brokerd/io/stop_signals.h"
#include "brokerd/io/tether.h"
#include "lab/backends/process/background.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kZnodeClientCommand = "znode-client";

std::string clients_folder(const io::LabFolder& lab) { return lab.shm() + "/clients"; }
std::string client_file(const io::LabFolder& lab, std::int64_t slot, const char* kind) {
  return fmt::format("{}/{}.{}", clients_folder(lab), slot, kind);
}
std::string client_process_name(int slot) { return fmt::format("znode-client-{}", slot); }

// Both files are properties. `describe` lists the fields of each once, for these two classes.
struct ClientFileWriter {
  void field(const char* key, const std::string& text) { stored[key] = text; }
  void field(const char* key, Duration span) { field(key, span.count()); }
  template <class Value>
  void field(const char* key, const std::optional<Value>& value) {
    if (value) field(key, *value);
  }
  template <class Number>
  void field(const char* key, Number number) {
    stored[key] = std::to_string(static_cast<std::int64_t>(number));
  }
  Properties stored;
};

struct ClientFileReader {
  void field(const char* key, std::string& text) { text = stored[key]; }
  void field(const char* key, Duration& span) {
    span = Duration(parse_integer(stored[key]).value_or(0));
  }
  template <class Value>
  void field(const char* key, std::optional<Value>& value) {
    if (stored.contains(key)) field(key, value.emplace());
  }
  template <class Number>
  void field(const char* key, Number& number) {
    number = static_cast<Number>(parse_integer(stored[key]).value_or(0));
  }
  Properties stored;
};

void describe(auto& file, ZnodeClientPlan& plan) {
  file.field("name", plan.name);
  file.field("slot", plan.slot);
  file.field("job", plan.job);
  file.field("path", plan.path);
  file.field("data", plan.data);
  file.field("sequential", plan.sequential);
  file.field("session", plan.session);
}

void describe(auto& file, ZnodeClientView& view) {
  file.field("busy", view.is_busy);
  file.field("node", view.node);
  file.field("token", view.token);
  file.field("watched", view.watched);
  file.field("watched.mzxid", view.watched_mzxid);
  file.field("notifications", view.notifications);
  file.field("seen", view.seen);
  file.field("error", view.error);
}

template <class Contents>
void write_client_file(const std::string& path, Contents contents) {
  ClientFileWriter file;
  describe(file, contents);
  replace_file(path, format_properties(file.stored));
}

template <class Contents>
std::optional<Contents> read_client_file(const std::string& path) {
  const std::optional<std::string> text = read_file(path);
  if (!text) return std::nullopt;
  ClientFileReader file{parse_properties(*text)};
  Contents contents;
  describe(file, contents);
  return contents;
}

Output run_znode_client(Context& context, const Arguments& arguments) {
  if (!io::is_tethered()) throw BadUsage("A lab starts its own clients. Use: ctl registry hold");
  const io::LabFolder lab{context.folder};
  const std::int64_t slot = arguments.integer("SLOT");
  const auto plan = read_client_file<ZnodeClientPlan>(client_file(lab, slot, "plan")).value();
  shm::Controls controls(lab.shm());
  io::EventLoop loop(controls);
  const io::TetherWatch tether(loop, lab);
  io::JournalFile journal(lab, plan.owner().name, controls);
  io::ShmRegistryClient registry(
      loop, lab, plan.owner(), io::registry_tick(read_lab_settings(lab.path).broker_settings()),
      [&](const shm::Expiry& expiry) { journal.record(expiry); }, [] {});
  ZnodeClient client(plan, registry,
                     {.record = [&](Event event) { return journal.record(std::move(event)).id; },
                      .show =
                          [&](ZnodeClientView view) {
                            // A properties file holds only text, and a node's data may be any
                            // bytes.
                            if (view.seen) view.seen = printable(*view.seen);
                            write_client_file(client_file(lab, slot, "view"), std::move(view));
                          },
                      .exit = [] { std::_Exit(0); }});
  const auto stop = std::bind_front(&ZnodeClient::stop, &client);
  const io::StopSignals signals(loop, stop, stop);
  client.start(static_cast<EventId>(arguments.integer("CAUSE")));
  loop.run();
  return {.streamed = true};
}

}  // namespace

void ProcessZnodeClients::start(Context& context, const ZnodeClientPlan& plan, EventId cause) {
  const io::LabFolder& lab = lab_.open().folder();
  make_folder(clients_folder(lab), 0);
  remove_tree(client_file(lab, plan.slot, "view"));
  write_client_file(client_file(lab, plan.slot, "plan"), plan);
  (void)start_background(context, client_process_name(plan.slot),
                         {.argv = {sibling_program("ctl"), "--lab", lab.path, kZnodeClientCommand,
                                   std::to_string(plan.slot), std::to_string(raw(cause))},
                          .log = lab.path + "/clients.log"});
}

void ProcessZnodeClients::signal(const ZnodeClientStatus& client, Signal signal, EventId cause) {
  constexpr int kNumbers[] = {SIGTERM, SIGKILL, SIGSTOP, SIGCONT};  // In the order of Signal.
  send_signal(client.process.value(), kNumbers[raw(signal)], raw(cause));
}

std::vector<ZnodeClientStatus> read_znode_clients(const io::LabFolder& lab) {
  std::vector<ZnodeClientStatus> clients;
  for (const std::string& name : list_folder(clients_folder(lab))) {
    if (!name.ends_with(".plan")) continue;
    const auto plan = read_client_file<ZnodeClientPlan>(clients_folder(lab) + '/' + name);
    if (!plan) continue;
    ZnodeClientStatus& client = clients.emplace_back(ZnodeClientStatus{.plan = *plan});
    // The state is read first, so that a client that has ended shows its last view.
    client.process = find_background(lab.path, client_process_name(plan->slot));
    if (client.process) client.state = state_of(*client.process);
    client.view = read_client_file<ZnodeClientView>(client_file(lab, plan->slot, "view"))
                      .value_or(ZnodeClientView{});
  }
  return clients;
}

void end_znode_clients(const io::LabFolder& lab) {
  for (const ZnodeClientStatus& client : read_znode_clients(lab)) {
    if (client.process) kill_process(*client.process);
  }
  remove_tree(clients_folder(lab));
}

Command znode_client_command() {
  return {.words = kZnodeClientCommand,
          .summary = "Run one of the lab's clients of the registry",
          .example = "znode-client 0 17",
          .use = Command::Use::kInternal,
          .parameters = {{"SLOT", integer_type(0, kZnodeClientsMax - 1), "Its slot", Count::kOne},
                         {"CAUSE", integer_type(0, INT64_MAX), "The event that started it",
                          Count::kOne}},
          .run = run_znode_client};
}

}  // namespace brokerlab::lab
