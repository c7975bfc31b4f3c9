#include "lab/backends/process/gateway/plan.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"

namespace brokerlab::gateway {
namespace {

constexpr const char* kPlanFormatKey = "brokerlab.format";
constexpr std::string_view kKnownClientPrefix = "client.";

std::string plan_file(const io::LabFolder& lab) { return lab.path + "/gateway.properties"; }

}  // namespace

// A file that cannot be understood counts as no port, so that it keeps no broker from starting.
std::optional<Plan> read_plan(const io::LabFolder& lab) try {
  Properties stored = parse_properties(lab::read_file(plan_file(lab)).value_or(""));
  const std::int64_t port = parse_integer(stored["port"]).value_or(0);
  if (stored[kPlanFormatKey] != "1" || port <= 0 || port > UINT16_MAX) return std::nullopt;
  Plan plan{static_cast<std::int32_t>(port), stored["may.move"] == "true"};
  if (const auto most = parse_integer(stored["session.max.ms"]); most > 0 && most <= INT32_MAX)
    plan.session_max = Milliseconds(*most);
  for (const auto& [key, value] : stored) {
    const std::vector<std::string_view> words = split(value, ' ');
    if (!key.starts_with(kKnownClientPrefix) || words.size() != 2) continue;
    plan.known_clients.push_back(
        {key.substr(kKnownClientPrefix.size()),
         {std::string(words[0]), static_cast<shm::Party>(parse_integer(words[1]).value_or(0))}});
  }
  return plan;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

void write_plan(const io::LabFolder& lab, const Plan& plan) {
  Properties stored = {{kPlanFormatKey, "1"},
                       {"port", std::to_string(plan.port)},
                       {"may.move", plan.may_move ? "true" : "false"},
                       {"session.max.ms", std::to_string(plan.session_max / Milliseconds(1))}};
  for (const auto& [host, owner] : plan.known_clients)
    stored[std::string(kKnownClientPrefix) + host] = fmt::format("{} {}", owner.name, owner.party);
  lab::replace_file(plan_file(lab), format_properties(stored));
}

void remove_plan(const io::LabFolder& lab) { lab::remove_tree(plan_file(lab)); }

std::string renewed_sessions_file(const io::LabFolder& lab) {
  return lab.shm() + "/gateway-sessions";
}

std::set<shm::SessionId> read_renewed_sessions(const io::LabFolder& lab) {
  std::set<shm::SessionId> sessions;
  const std::string text = lab::read_file(renewed_sessions_file(lab)).value_or("");
  for (const std::string_view line : split(text, '\n')) {
    if (const auto id = parse_integer(line)) sessions.insert(static_cast<shm::SessionId>(*id));
  }
  return sessions;
}

void write_renewed_sessions(const io::LabFolder& lab, const std::set<shm::SessionId>& sessions) {
  std::string text;
  for (const shm::SessionId id : sessions) text += fmt::format("{}\n", raw(id));
  lab::replace_file(renewed_sessions_file(lab), text);
}

}  // namespace brokerlab::gateway
