#include "lab/actions/registry/client_names.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"
#include "lab/cluster/registry_snapshot.h"
#include "lab/command/table.h"

namespace brokerlab::lab {

Type client_name_type() {
  return {"NAME", [](const std::string& text) {
            constexpr std::size_t kNameBytesMax = 24;
            const std::string name = bare_client_name(text);
            if (!name.empty() && name.size() <= kNameBytesMax && is_made_of(name, "_-") &&
                name != "none")
              return;
            throw BadUsage(fmt::format(
                "{} cannot be a client's name. Use up to {} letters, digits, _ and -, as in alice.",
                in_quotes(text), kNameBytesMax));
          }};
}

std::string bare_client_name(std::string_view text) {
  const std::string name = lower_case(text);
  return name.substr(name.starts_with(kZnodeClientPrefix) ? kZnodeClientPrefix.size() : 0);
}

const ZnodeClientStatus& require_client(const Snapshot& cluster, std::string_view name) {
  std::vector<std::string> names;
  for (const ZnodeClientStatus& client : cluster.znode_clients) {
    if (client.plan.name == bare_client_name(name)) return client;
    if (is_present(cluster, client)) names.push_back(client.plan.name);
  }
  throw Refused(fmt::format("There is no client {}. {}", in_quotes(bare_client_name(name)),
                            names.empty() ? "`ctl registry hold` starts one."
                                          : "This lab has " + listed(names, "and") + "."));
}

bool is_present(const Snapshot& cluster, const ZnodeClientStatus& client) {
  return client.state != ProcessState::kStopped || session_of(cluster, client) != nullptr;
}

std::string state_of_client(const Snapshot& cluster, const ZnodeClientStatus& client) {
  if (client.state == ProcessState::kStopped) return "ended";
  if (client.state == ProcessState::kPaused) return "paused";
  return beats(cluster, client) ? "running" : "isolated";
}

std::string belief_of_client(const ZnodeClientStatus& client) {
  const ZnodeClientView& view = client.view;
  if (view.token) return "holds " + printable(view.node);
  if (view.is_busy) return "waits for the registry";
  if (!client.plan.follows()) return "waits, and watches " + printable(view.watched);
  return fmt::format("has read {}, and {}", view.seen ? in_quotes(*view.seen) : "no node",
                     view.watched.empty() ? "has no watch" : "watches " + printable(view.watched));
}

}  // namespace brokerlab::lab
