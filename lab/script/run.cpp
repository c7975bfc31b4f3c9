#include "lab/script/run.h"

#include <fmt/core.h>

#include <cstdlib>

#include "brokerd/base/text.h"
#include "lab/brokers/shutdown.h"
#include "lab/cluster/files.h"
#include "lab/cluster/timing.h"
#include "lab/command/table.h"
#include "lab/course/lessons.h"
#include "lab/script/player.h"

namespace brokerlab::lab {
namespace {

std::vector<std::string> lesson_names() {
  std::vector<std::string> names;
  for (const Lesson& lesson : lessons()) names.emplace_back(lesson.name);
  return names;
}

// A lesson's bare name means the lesson, whatever files lie around. "./NAME" means the file.
Script load_script(const std::string& name) {
  for (const Lesson& lesson : lessons()) {
    if (lesson.name == lower_case(name)) {
      return {std::string(lesson.name), source_lines(lesson.text)};
    }
  }
  std::optional<std::string> source;
  try {
    source = read_file(name, kScriptBytesMax + 1);
  } catch (const std::runtime_error& error) {
    throw BadUsage(error.what());
  }
  if (!source) {
    std::vector<std::string> candidates = lesson_names();
    const std::string hint = path_exists(name + ".lab")
                                 ? " Did you mean " + in_quotes(name + ".lab") + "?"
                                 : did_you_mean(name, candidates);
    throw BadUsage(fmt::format("There is no file or lesson called {}.{} The lessons are: {}",
                               in_quotes(name), hint, join(candidates, ", ")));
  }
  if (source->size() > kScriptBytesMax) {
    throw BadUsage(fmt::format("{} is too big to be a script: the limit is {} bytes.",
                               in_quotes(name), kScriptBytesMax));
  }
  return {printable(name), source_lines(*source)};
}

std::string make_temporary_folder() {
  const char* const chosen = std::getenv("TMPDIR");
  const std::string parent = absolute_path(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
  std::string path = parent + "/brokerlab-XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) throw_system_error("create a lab in", parent);
  return path;
}

// A lab for one run, which is cleared away however the run ends.
class ThrowawayLab {
 public:
  ThrowawayLab(Context& context, bool keep) : context_(context), keep_(keep) {
    context.folder = make_temporary_folder();
    context.throwaway = !keep;
    context.any_ports = true;
  }
  ThrowawayLab(const ThrowawayLab&) = delete;
  ThrowawayLab& operator=(const ThrowawayLab&) = delete;

  ~ThrowawayLab() {
    try {
      if (!is_lab(context_.folder)) {
        remove_tree(context_.folder);
      } else if (keep_) {
        context_.console.note(
            fmt::format("The lab is kept as it is. To look: ctl --lab {0} status\n"
                        "To end it: ctl --lab {0} down --purge",
                        printable(context_.folder)));
      } else {
        purge(context_);
      }
    } catch (const std::exception& error) {
      context_.console.note(error.what());
    }
  }

 private:
  Context& context_;
  bool keep_;
};

Output run_script(Context& context, const Arguments& arguments) {
  const Script script = load_script(arguments.text("SCRIPT"));
  check_script(script, !context.folder_chosen);
  context.seed = arguments.integer("--seed");
  if (arguments.has("--timing")) context.timing = arguments.text("--timing");
  std::optional<ThrowawayLab> throwaway;
  if (!context.folder_chosen) throwaway.emplace(context, arguments.has("--keep"));
  play_script(context, script);
  return {"", Json::object({{"script", script.name}, {"passed", true}, {"seed", context.seed}})};
}

}  // namespace

std::vector<Command> script_commands() {
  return {{.words = "run",
           .summary = "Play a script or a lesson",
           .example = "run failover --timing fast",
           .parameters = {{"SCRIPT", text_type("SCRIPT"), "A .lab file or a lesson", Count::kOne},
                          {"--timing", choice_type(timing_names()), "Overrides the script's `up`"},
                          {"--seed",
                           integer_type(0, INT64_MAX),
                           "For placement, partitioning and `pick`",
                           {},
                           "1"},
                          {"--keep", flag_type(), "Leave the lab running afterwards"}},
           .run = run_script,
           .details = "It plays in a throwaway lab, unless --lab is given.\n" +
                      wrap("Lessons: " + join(lesson_names(), ", "))}};
}

}  // namespace brokerlab::lab
