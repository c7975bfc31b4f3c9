#include "lab/actions/recipes/recipes.h"

#include <algorithm>

#include "lab/actions/recipes/recipe.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

struct RecipeRow {
  std::string_view words;
  void (*write)(Recipe&);
  const char* remark;  // For a step that no command does.
};

// tests/recipes/tour.py must run each of these on real Kafka.
constexpr RecipeRow kRecipes[] = {
    {"up", write_up},
    {"down", write_down},
    {"start", write_start},
    {"stop", write_stop},
    {"restart", write_restart},
    {"kill", write_kill},
    {"pause", write_pause},
    {"resume", write_resume},
    {"wipe", write_wipe},
    {"logs", write_logs},
    {"replicas", write_replicas},
    {"metrics", write_metrics},
    {"isolate", write_faults},
    {"cut", write_faults},
    {"split", write_faults},
    {"slow", write_faults},
    {"outage", write_faults},
    {"heal", write_faults},
    {"status", write_topic_describe},
    {"topic create", write_topic_create},
    {"topic describe", write_topic_describe},
    {"topic list", write_topic_list},
    {"topic delete", write_topic_delete},
    {"topic alter", write_topic_alter},
    {"config topic", write_topic_config},
    {"config broker", write_broker_config},
    {"elect preferred", write_preferred_election},
    {"elect unclean", write_unclean_election},
    {"group list", write_group_list},
    {"group describe", write_group_describe},
    {"registry ls", write_registry_ls},
    {"registry get", write_registry_get},
    {"reassign", write_reassign},
    {"metadata", write_metadata},
    {"produce", write_produce},
    {"consume", write_consume},
    {"load start", write_load_start},
    {"load stop", write_load_stop},
    {"events", nullptr,
     "Kafka has no such list. Look in logs/controller.log and logs/state-change.log."},
    {"audit", nullptr,
     "Kafka has no audit. Compare what the producer reported as sent with what a consumer reads."},
    {"swap", nullptr,
     "Kafka has no command for this. Mount each broker's volume on the other's host."},
    {"powercut", nullptr,
     "Kafka has no command for this. Cut the hosts' power: a kill would spare the page cache."},
    {"disk", nullptr, "Kafka has no command for this. It takes a disk that really has the fault."},
};
constexpr RecipeRow kLabOnly{"", nullptr, "Kafka has no counterpart to this."};

}  // namespace

Recipes::Recipes() : real_(std::make_unique<RealCluster>()) {}
Recipes::~Recipes() = default;

std::string Recipes::follow(Context& context, const Invocation& invocation,
                            const std::function<bool()>& run) {
  const Command& command = *invocation.command;
  const bool acts = command.use == Command::Use::kActs;
  const RecipeRow* row = std::ranges::find(kRecipes, command.words, &RecipeRow::words);
  if (row == std::end(kRecipes)) row = &kLabOnly;
  if (row->write == nullptr) {
    run();
    return row == &kLabOnly && !acts ? "" : std::string("# ") + row->remark;
  }

  // A selector such as `controller` means whoever fitted it before the command.
  const auto has_lab = [&] { return context.stand_in() != nullptr || is_lab(context.folder); };
  const auto look = [&] { return has_lab() ? context.snapshot() : Snapshot(); };
  const Snapshot before = command.words == "up" ? Snapshot() : look();
  const bool fails = !run();
  const Snapshot after = command.words == "down" ? Snapshot() : acts ? look() : before;
  const LabSettings settings =
      command.words != "down" && has_lab() ? context.settings() : LabSettings();

  Recipe recipe{invocation.arguments, before, after, settings, *real_, fails};
  try {
    row->write(recipe);
  } catch (const Refused&) {
    return "";  // It names a broker or a partition that is not there.
  }
  if (fails && !recipe.lines.empty())
    recipe.lines.insert(recipe.lines.begin(), "# In the lab, this failed.");
  return join(recipe.lines, "\n");
}

}  // namespace brokerlab::lab
