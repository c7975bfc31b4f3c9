// registry create, set and delete.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/zookeeper/znodes.h"
#include "lab/actions/commands.h"
#include "lab/actions/registry/znodes.h"
#include "lab/cluster/metadata.h"
#include "lab/cluster/znode_writes.h"

namespace brokerlab::lab {
namespace {

// As in zookeeper-shell, a large tree is deleted in several transactions.
constexpr std::ptrdiff_t kDeletionsAtOnceMax = 1000;

void note_unused_trigger(Context& context, const std::string& path) {
  if (!context.limits().has(Feature::kOwnRegistry)) return;
  for (const auto& [trigger, command] :
       {std::pair{"/admin/reassign_partitions", "reassign"},
        {"/admin/preferred_replica_election", "elect preferred"}}) {
    if (path != trigger) continue;
    context.console.note(fmt::format(
        "Kafka's controller would act on this node, but ours does not. Use: ctl {}", command));
  }
}

// It returns the result of the last operation.
shm::Outcome::Result write_znodes(Context& context, const std::vector<shm::Op>& ops) {
  require_registry(context.settings());
  require_no_outage(context.snapshot());
  const shm::Tree& tree = context.metadata().registry();
  if (const auto limit = limit_passed_by(ops, tree))
    throw Refused("BadArguments: " + *limit, {"BadArguments"});
  // An event comes before its effects, so it is recorded only for a write that will succeed.
  EventId cause = EventId::kNone;
  if (context.limits().has(Feature::kOwnRegistry)) {
    const shm::Outcome trial = tree.check({.ops = ops});
    if (trial.code != shm::Code::kOk) refuse_write(tree, ops[trial.failed_op], trial.code);
    for (std::size_t i = 0; i < ops.size(); ++i) {
      const std::string& path = trial.results[i].path;
      if (i + 1 == ops.size() || znode::broker_in(path, znode::kBrokerIds))
        cause = context.record(znode_event("ctl", ops[i], path));
    }
  }
  const shm::Outcome outcome = context.metadata().write(ops, cause);
  if (outcome.code != shm::Code::kOk)
    refuse_write(context.metadata().registry(), ops[outcome.failed_op], outcome.code);
  return outcome.results.back();
}

std::int32_t version_argument(const Arguments& arguments) {
  return arguments.has("--version") ? static_cast<std::int32_t>(arguments.integer("--version"))
                                    : shm::kAnyVersion;
}

Output run_registry_create(Context& context, const Arguments& arguments) {
  const bool is_sequential = arguments.has("--sequential");
  const std::string path = path_argument(arguments, is_sequential);
  std::vector ops{create_node(path, arguments.has("DATA") ? arguments.text("DATA") : "")};
  ops.back().sequential = is_sequential;
  if (arguments.has("--parents") && path.size() <= kZnodePathBytesMax) {
    const shm::Tree& tree = context.metadata().registry();
    for (auto parent = shm::parent_of(path); tree.find(parent) == nullptr;
         parent = shm::parent_of(parent))
      ops.push_back(create_node(std::string(parent)));
    std::ranges::reverse(ops);
  }
  const std::string created = write_znodes(context, ops).path;
  note_unused_trigger(context, created);
  return {fmt::format("Created {}.", printable(created)), Json::object({{"path", created}})};
}

Output run_registry_set(Context& context, const Arguments& arguments) {
  const std::string path = path_argument(arguments);
  const shm::Stat stat =
      write_znodes(context, {set_node(path, arguments.text("DATA"), version_argument(arguments))})
          .stat;
  return {fmt::format("Set {}. It is now at version {}.", printable(path), stat.version),
          Json::object({{"path", path}, {"version", stat.version}})};
}

Output run_registry_delete(Context& context, const Arguments& arguments) {
  const std::string path = path_argument(arguments);
  std::vector ops{delete_node(path)};
  ops.back().version = version_argument(arguments);
  if (arguments.has("--recursive") && path != "/") {
    for (std::string& below : context.metadata().registry().descendants(path))
      ops.push_back(delete_node(std::move(below)));
    std::ranges::reverse(ops);
  }
  for (auto first = ops.begin(); first != ops.end();) {
    const auto last = first + std::min(ops.end() - first, kDeletionsAtOnceMax);
    (void)write_znodes(context, {std::exchange(first, last), last});
  }
  const std::string below =
      ops.size() == 1 ? "" : ", and " + counted(std::ssize(ops) - 1, "node") + " below it";
  return {fmt::format("Deleted {}{}.", printable(path), below),
          Json::object({{"path", path}, {"deleted", ops.size()}})};
}

void check_registry_delete(const Arguments& arguments) {
  if (arguments.has("--recursive") && arguments.has("--version"))
    throw BadUsage("--version is about one node. Leave out --version or --recursive.");
}

}  // namespace

std::vector<Command> registry_write_commands() {
  const Parameter path{"PATH", path_type(), "A znode", Count::kOne};
  const Parameter version{"--version", integer_type(shm::kAnyVersion, INT32_MAX),
                          "Only if the node is at this version"};
  return {
      {.words = "registry create",
       .summary = "Create a persistent znode",
       .example = "registry create /jobs/job- hello --sequential",
       .traits = {.on_page = true},
       .on_kafka = {write_registry_create},
       .parameters = {path,
                      {"DATA", text_type("DATA"), "Its data"},
                      {"--sequential", flag_type(),
                       "Add a rising number of ten digits to its name"},
                      {"--parents", flag_type(), "Also create the missing nodes above it"}},
       .run = run_registry_create,
       .details = "An ephemeral node needs a session. See: ctl registry hold --help"},
      {.words = "registry set",
       .summary = "Replace a znode's data",
       .example = "registry set /color blue --version 0",
       .traits = {.on_page = true},
       .on_kafka = {write_registry_set},
       .parameters = {path, {"DATA", text_type("DATA"), "Its new data", Count::kOne}, version},
       .run = run_registry_set},
      {.words = "registry delete",
       .summary = "Delete a znode",
       .example = "registry delete /controller",
       .traits = {.on_page = true},
       .on_kafka = {write_registry_delete},
       .parameters = {path, version, {"--recursive", flag_type(), "Also all the nodes below it"}},
       .check = check_registry_delete,
       .run = run_registry_delete},
  };
}

}  // namespace brokerlab::lab
