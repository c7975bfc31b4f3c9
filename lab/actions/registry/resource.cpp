// The resource stands for whatever a lock protects, such as a database. It is one value, and its
// whole state is the history of its writes in ctl's journal. It knows nothing of the registry.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/events/registry.h"
#include "lab/actions/commands.h"
#include "lab/actions/registry/client_names.h"
#include "lab/cluster/logs.h"
#include "lab/cluster/metadata.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

struct Resource {
  std::optional<std::string> value;
  std::int64_t token = 0;  // The highest that it has accepted.
};

Resource read_resource(Context& context) {
  Resource resource;
  for (const JournalEntry& entry : context.logs().events_of_ctl(kinds_of<event::ResourceWrite>())) {
    const auto write = entry.event.what.as<event::ResourceWrite>();
    if (write->accepted) resource = {write->value, write->token.value_or(resource.token)};
  }
  return resource;
}

Output run_resource_write(Context& context, const Arguments& arguments) {
  const LabLock lock(context);
  require_registry(context.settings());
  const Snapshot cluster = context.snapshot();
  const ZnodeClientStatus& client = require_client(cluster, arguments.text("--as"));
  const std::string& name = client.plan.name;
  if (client.state != ProcessState::kRunning)
    throw Refused(fmt::format("Client {} does not run, so it cannot write.", name));
  if (!client.believes_it_holds()) {
    throw Refused(
        fmt::format("Client {} knows that it holds no node, so it does not write.", name));
  }
  event::ResourceWrite write{name, arguments.text("VALUE")};
  if (arguments.has("--with-token")) write.token = client.view.token;
  const std::int64_t highest = read_resource(context).token;
  write.accepted = write.token.value_or(highest) >= highest;
  const std::string text =
      fmt::format("The resource {} {} from client {}, with {}.",
                  write.accepted ? "accepts" : "refuses", in_quotes(write.value), name,
                  write.token ? fmt::format("the token {}", *write.token) : "no token");
  context.record({.what = write, .text = text});
  if (!write.accepted) {
    throw Refused(fmt::format("StaleToken: the token {} is lower than {}, which it has accepted.",
                              *write.token, highest),
                  {"StaleToken"});
  }
  return {wrap(text),
          Json::object({{"client", name}, {"value", write.value}, {"token", write.token}})};
}

void check_resource_write(const Arguments& arguments) {
  if (arguments.text("VALUE").size() > kZnodeClientDataMax)
    throw BadUsage(fmt::format("VALUE has at most {} bytes.", kZnodeClientDataMax));
}

}  // namespace

Command resource_command() {
  return {.words = "resource write",
          .summary = "Have a client that holds a znode write to a shared resource",
          .example = "resource write hello --as alice --with-token",
          .traits = {.on_page = true},
          .needs = {Feature::kOwnRegistry},
          .on_kafka = {.remark = "The resource stands for a database or a file of your own."},
          .parameters = {{"VALUE", text_type("VALUE"), "The resource's new value", Count::kOne},
                         {"--as", client_name_type(), "The client", Count::kOne},
                         {"--with-token", flag_type(),
                          "Send the czxid of its node as a fencing token"}},
          .check = check_resource_write,
          .run = run_resource_write,
          .details =
              "The client writes if it believes that it holds its node. The resource refuses a\n"
              "token that is lower than one it has accepted. To read it: ctl get resource"};
}

FactDefinition resource_definition() {
  return {"resource", Subject::Kind::kNone, "The value that `resource write` has stored",
          [](Context& context, const Snapshot&, const Subject&) {
            const Resource resource = read_resource(context);
            return resource.value ? Answer::of(*resource.value) : Answer::no_text();
          }};
}

}  // namespace brokerlab::lab
