#include "lab/actions/recipes/recipes.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/recipes/recipe.h"
#include "lab/command/table.h"

namespace brokerlab::lab {

Recipes::Recipes() : real_(std::make_unique<RealCluster>()) {}
Recipes::~Recipes() = default;

std::string Recipes::follow(Context& context, const Invocation& invocation,
                            const std::function<bool()>& run) {
  const Command& command = *invocation.command;
  const bool acts = command.use == Command::Use::kActs;
  const auto is_client = [](const std::string& word) {
    return lower_case(word).starts_with(kZnodeClientPrefix);
  };
  const auto [write, remark] =
      std::ranges::any_of(invocation.arguments.all("BROKER"), is_client)
          ? KafkaCounterpart{.remark =
                                 "Do this to the zookeeper-shell.sh that stands for that client."}
          : command.on_kafka;
  if (write == nullptr) {
    run();
    if (remark != nullptr) return std::string("# ") + remark;
    return acts ? "# Kafka has no counterpart to this." : "";
  }

  // A selector such as `controller` means the broker that matched it before the command.
  const auto look = [&] { return context.has_lab() ? context.snapshot() : Snapshot(); };
  const Snapshot before = command.words == "up" ? Snapshot() : look();
  const bool fails = !run();
  const Snapshot after = command.words == "down" ? Snapshot() : acts ? look() : before;
  const LabSettings settings =
      command.words != "down" && context.has_lab() ? context.settings() : LabSettings();

  Recipe recipe{invocation.arguments, before, after, settings, *real_, fails};
  try {
    write(recipe);
  } catch (const Refused&) {
    return "";  // The command names a broker or a partition that does not exist.
  }
  if (fails && !recipe.lines.empty())
    recipe.lines.insert(recipe.lines.begin(), "# In the lab, this failed.");
  return join(recipe.lines, "\n");
}

}  // namespace brokerlab::lab
