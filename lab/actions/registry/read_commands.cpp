// registry ls, get, watch and sessions: what zookeeper-shell would show.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/actions/commands.h"
#include "lab/actions/registry/znodes.h"
#include "lab/actions/stream.h"
#include "lab/cluster/metadata.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

Output run_registry_ls(Context& context, const Arguments& arguments) {
  const shm::Tree& tree = context.metadata().registry();
  const std::string path = path_argument(arguments);
  (void)require_node(tree, path);
  std::vector<std::string> names = tree.children(path);
  const Json json = names;
  for (std::string& name : names) name = printable(name);
  return {join(names, "\n"), json};
}

Json time_if_known(std::int64_t time_ms) { return time_ms != 0 ? Json(time_ms) : Json(); }

Output run_registry_get(Context& context, const Arguments& arguments) {
  const shm::Tree& tree = context.metadata().registry();
  const std::string path = path_argument(arguments);
  const shm::Node& node = require_node(tree, path);
  if (!context.limits().has(Feature::kOwnRegistry)) {
    return {printable(node.data), Json::object({{"path", path}, {"data", node.data}})};
  }
  const auto session = tree.sessions().find(node.stat.ephemeral_owner);
  std::optional<std::string> owner;
  if (session != tree.sessions().end()) owner = session->second.owner;
  context.console.note(fmt::format(
      "version {}, czxid {}, mzxid {}, {}", node.stat.version, node.stat.czxid, node.stat.mzxid,
      owner ? "ephemeral, held by " + printable(*owner) : "persistent"));
  return {printable(node.data), Json::object({{"path", path},
                                              {"data", node.data},
                                              {"version", node.stat.version},
                                              {"cversion", node.stat.cversion},
                                              {"czxid", node.stat.czxid},
                                              {"mzxid", node.stat.mzxid},
                                              {"pzxid", node.stat.pzxid},
                                              {"ctime_ms", time_if_known(node.stat.ctime)},
                                              {"mtime_ms", time_if_known(node.stat.mtime)},
                                              {"children", node.stat.child_count},
                                              {"ephemeral_owner", owner}})};
}

Output describe_node(Context& context, const std::string& path, std::string_view event) {
  const shm::Tree& tree = context.metadata().registry();
  const shm::Node* const node = tree.find(path);
  const std::vector<std::string> children = tree.children(path);
  std::string state = node ? node->data : "(no node)";
  if (!children.empty() || event == "NodeChildrenChanged") {
    state += fmt::format("{}[{}]", state.empty() ? "" : " ", join(children, ", "));
  }
  const double seconds = in_seconds(context.now().time_since_epoch());
  return {fmt::format("{:9.3f} s  {:<19}  {}", seconds, event, printable(state)),
          Json::object({{"time_ms", seconds * 1000},
                        {"event", event},
                        {"path", path},
                        {"data", node ? Json(node->data) : Json()},
                        {"children", children}})};
}

// As in ZooKeeper, a watch fires once, so quick changes may show as one.
Output run_registry_watch(Context& context, const Arguments& arguments) {
  const std::string path = path_argument(arguments);
  // The watch is set first, so that no change after the first line is missed.
  (void)context.metadata().watch(path);
  context.console.emit(describe_node(context, path, "None"));
  return stream_news(context, true, [&] {
    for (const shm::Notification& change : context.metadata().watch(path)) {
      context.console.emit(describe_node(context, path, name_of(change.kind)));
    }
  });
}

std::string first_paths(const std::set<std::string>& paths) {
  if (paths.empty()) return "none";
  const std::string first = printable(*paths.begin());
  return paths.size() == 1 ? first : fmt::format("{} and {} more", first, paths.size() - 1);
}

Output run_registry_sessions(Context& context, const Arguments&) {
  std::vector<Row> rows = {{"SESSION", "OWNER", "TIMEOUT", "LEFT", "NODES"}};
  std::vector<Json> items;
  const std::vector<shm::SessionStatus> sessions = context.metadata().sessions();
  const shm::Tree& tree = context.metadata().registry();
  for (const shm::SessionStatus& session : sessions) {
    if (!tree.sessions().contains(session.id)) continue;  // It has just ended.
    const std::set<std::string>& nodes = tree.ephemerals(session.id);
    const std::string id = fmt::format("{:#x}", raw(session.id));
    rows.push_back({id, printable(session.owner), format_duration(session.timeout),
                    format_duration(session.left), first_paths(nodes)});
    items.push_back(Json::object({{"id", id},
                                  {"owner", session.owner},
                                  {"timeout_ms", session.timeout / Milliseconds(1)},
                                  {"left_ms", session.left / Milliseconds(1)},
                                  {"nodes", std::vector(nodes.begin(), nodes.end())}}));
  }
  return {items.empty() ? "No session is open." : format_table(rows), items};
}

}  // namespace

std::vector<Command> registry_read_commands() {
  const Parameter path{"PATH", path_type(), "A znode", Count::kOne};
  return {
      {.words = "registry ls",
       .summary = "List a znode's children",
       .example = "registry ls /brokers/ids",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .on_kafka = {write_registry_ls},
       .parameters = {{"PATH", path_type(), "A znode", Count::kOptional, "/"}},
       .run = run_registry_ls},
      {.words = "registry get",
       .summary = "Print a znode's data",
       .example = "registry get /controller",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .on_kafka = {write_registry_get},
       .parameters = {path},
       .run = run_registry_get},
      {.words = "registry watch",
       .summary = "Show each change to a znode or its children, until Ctrl-C",
       .example = "registry watch /brokers/ids",
       .use = Command::Use::kLooks,
       .traits = {.never_ends = true},
       .needs = {Feature::kOwnRegistry, Feature::kFollowing},
       .parameters = {path},
       .run = run_registry_watch},
      {.words = "registry sessions",
       .summary = "List the sessions, with the time that each has left",
       .example = "registry sessions",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .needs = {Feature::kOwnRegistry},
       .run = run_registry_sessions},
  };
}

}  // namespace brokerlab::lab
