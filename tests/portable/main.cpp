// Plays a lesson with only the portable layers, as a browser would: on one thread, with no process
// and no socket. That this program links at all shows that they need no native library.
#include <cstdio>

#include "lab/app/portable/commands.h"
#include "lab/backends/sim/play/simulation.h"
#include "lab/cluster/throwaway.h"
#include "lab/command/vocabulary.h"
#include "lab/course/lessons.h"
#include "lab/script/playback.h"
#include "lab/ui/page/lesson_view.h"
#include "lab/ui/page/live_view.h"

namespace brokerlab::lab {

const std::vector<CommandGroup>& command_groups() {
  static const std::vector<CommandGroup> groups = portable_commands(
      [](Context&, const std::string&, int) -> Output { throw BadUsage("There is no server."); });
  return groups;
}

}  // namespace brokerlab::lab

// At each prompt it prints a line with what the page would be sent.
int main(int argc, char** argv) try {
  using namespace brokerlab::lab;
  const Script script = load_script(argc > 1 ? argv[1] : "");
  Json lesson;
  LessonView view(
      script, [&](Json state) { lesson = std::move(state); }, [] { return false; });
  const TemporaryFolder folder(view);
  Context context(std::make_shared<brokerlab::sim::Simulation>(1, folder.path()), view);
  context.seed = 1;
  Player player(context, view);
  Playback playback(player, view, script);
  LiveView page(context);

  std::int64_t prompts = 0;
  for (PromptReply reply; const auto prompt = playback.resume(reply);
       reply = view.take_answer("")) {
    view.show_prompt(*prompt, ++prompts);
    const Json scene =
        context.has_lab() ? page.look(audit_for_page(context), true).value().scene : Json();
    std::puts(Json::object({{"lesson", lesson}, {"scene", scene}}).text().c_str());
  }
  if (playback.error()) std::rethrow_exception(playback.error());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
