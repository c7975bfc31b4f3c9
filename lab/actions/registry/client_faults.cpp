// What stop, kill, pause, resume, isolate and heal do to one of the lab's clients of the registry.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"
#include "brokerd/events/registry.h"
#include "lab/actions/commands.h"
#include "lab/actions/registry/client_names.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/metadata.h"
#include "lab/cluster/registry_snapshot.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::seconds kClientSignalWaitMax{10};

struct ClientVerb {
  const char* participle;
  std::optional<ZnodeClients::Signal> signal;
  ProcessState result = ProcessState::kRunning;  // Of the signal.
};

const std::map<std::string, ClientVerb>& client_verbs() {
  using enum ZnodeClients::Signal;
  static const std::map<std::string, ClientVerb> verbs = {
      {"stop", {"stopped", kStop, ProcessState::kStopped}},
      {"kill", {"killed", kKill, ProcessState::kStopped}},
      {"pause", {"paused", kPause, ProcessState::kPaused}},
      {"resume", {"resumed", kResume, ProcessState::kRunning}},
      {"isolate", {"isolated"}},
      {"heal", {"healed"}}};
  return verbs;
}

// The names after "client:", in the words of BROKER.
std::vector<std::string> clients_named(const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (const std::string& word : words) {
    for (const std::string_view part : split(word, ',')) {
      const std::string selector = lower_case(trim(part));
      if (selector.starts_with(kZnodeClientPrefix)) names.push_back(bare_client_name(selector));
    }
  }
  return names;
}

void check_client_words(const Arguments& arguments) {
  for (const std::string& word : arguments.all("BROKER")) {
    for (const std::string_view part : split(word, ',')) {
      if (trim(part).empty()) continue;
      if (clients_named({std::string(part)}).empty())
        throw BadUsage("Name either brokers or clients, and use a second command for the others.");
      client_name_type().check(std::string(trim(part)));
    }
  }
  for (const char* option : {"--from", "--inbound", "--outbound"}) {
    if (arguments.has(option))
      throw BadUsage(
          fmt::format("A client has only its link to the registry. Leave out {}.", option));
  }
}

void require_fitting_state(const std::string& verb, const ZnodeClientStatus& client) {
  const char* complaint = nullptr;
  if (client.state == ProcessState::kStopped) {
    complaint = "has ended";
  } else if (client.state == ProcessState::kRunning && verb == "resume") {
    complaint = "is not paused";
  } else if (client.state == ProcessState::kPaused && (verb == "pause" || verb == "stop")) {
    complaint = "is paused";
  }
  if (complaint != nullptr)
    throw Refused(
        fmt::format("Client {} {}. See: ctl registry clients", client.plan.name, complaint));
}

std::string act_on_client(Context& context, const std::string& word, const std::string& name) {
  const ClientVerb& verb = client_verbs().at(word);
  ZnodeClients& clients = context.metadata().znode_clients();
  Snapshot cluster = context.snapshot();
  const ZnodeClientStatus client = require_client(cluster, name);
  const EventId cause =
      context.record({.what = event::ClientAction{name, word},
                      .text = fmt::format("Client {} was {}.", name, verb.participle)});
  // If the client is silent already, the first cause stays.
  const ClientSessionStatus* own = session_of(cluster, client);
  if (own != nullptr && own->is_renewed) clients.blame(own->session.id, cause);
  const shm::Party party = client.plan.owner().party;
  if (verb.signal) {
    clients.signal(client, *verb.signal, cause);
  } else {
    change_faults(context, [&](shm::FaultTable& table) {
      if (word == "heal") return lift_faults(table, {BrokerId{party}});
      put_fault(table, {.subject = party, .target = shm::kRegistry, .cause = cause});
    });
  }
  // A client that wakes may end at once.
  (void)context.wait_until({"the signal to take effect", kClientSignalWaitMax}, [&] {
    cluster = context.snapshot();
    const ProcessState state = require_client(cluster, name).state;
    return !verb.signal || state == verb.result || state == ProcessState::kStopped;
  });
  std::string text = fmt::format("{} client {}.", capitalized(verb.participle), name);
  own = session_of(cluster, client);
  if (own != nullptr && own->is_renewed) clients.blame(own->session.id, EventId::kNone);
  if (own != nullptr && !own->is_renewed && !cluster.sessions_stand_still())
    text += fmt::format(" Its session ends in {}.", format_duration(own->session.left));
  return text;
}

Output act_on_clients(Context& context, const std::string& word, std::vector<std::string> names) {
  require_registry(context.settings());
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  const Snapshot cluster = context.snapshot();
  for (const std::string& name : names) require_fitting_state(word, require_client(cluster, name));
  std::vector<std::string> lines;
  lines.reserve(names.size());
  for (const std::string& name : names) lines.push_back(act_on_client(context, word, name));
  return {join(lines, "\n"), Json::object({{"clients", names}})};
}

}  // namespace

std::vector<Command> also_for_znode_clients(std::vector<Command> commands) {
  for (Command& command : commands) {
    if (!client_verbs().contains(command.words)) continue;
    command.parameters.at(0).type.check =
        [check = command.parameters[0].type.check](const std::string& text) {
          try {
            if (clients_named({text}).empty()) check(text);
          } catch (const BadUsage& mistake) {
            if (!is_made_of(text, "_") || parse_integer(text) ||
                closest(lower_case(text), selector_names()))
              throw;
            throw BadUsage(fmt::format("{} For a client of the registry, write client:{}.",
                                       mistake.what(), text));
          }
        };
    command.check = [check = command.check](const Arguments& arguments) {
      if (!clients_named(arguments.all("BROKER")).empty()) return check_client_words(arguments);
      if (check) check(arguments);
    };
    command.run = [word = command.words, run = command.run](Context& context,
                                                            const Arguments& arguments) {
      const std::vector<std::string> names = clients_named(arguments.all("BROKER"));
      return names.empty() ? run(context, arguments) : act_on_clients(context, word, names);
    };
    command.details = "It also takes client:NAME, for a client of `registry hold` or `follow`.";
  }
  return commands;
}

}  // namespace brokerlab::lab
