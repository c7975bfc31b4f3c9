// ctl: parses the command line, runs the command in `lab`, and prints its result.
#include <string>

#include "brokerd/io/standard_streams.h"
#include "ctl/terminal.h"
#include "lab/actions/run_command.h"
#include "lab/app/open_lab.h"
#include "lab/cluster/context.h"
#include "lab/cluster/files.h"
#include "lab/cluster/state_folder.h"
#include "lab/command/advice/typed_command.h"
#include "lab/course/typing_place.h"
#include "lab/course/what_next.h"

namespace {

using namespace brokerlab;

std::string default_lab_folder() {
  if (std::string chosen = lab::environment("BROKERLAB_DIR"); !chosen.empty()) return chosen;
  if (const auto state = lab::state_folder()) return *state + "/default";
  throw lab::BadUsage("HOME is not set, so there is no default lab. Give --lab DIR.");
}

// An invocation without a command, if the words are at most --lab DIR and --json.
std::optional<lab::Invocation> bare_invocation(const std::vector<std::string>& words) {
  SortedWords sorted = sort_words(words, {{"--lab", "DIR"}, {"--json"}});
  if (sorted.error || !sorted.arguments.empty()) return std::nullopt;
  lab::Invocation invocation{.json = sorted.options.contains("--json")};
  for (const std::string& folder : sorted.options["--lab"]) invocation.lab = folder;
  return invocation;
}

void run_command_line(ctl::Terminal& terminal, const std::vector<std::string>& words) {
  const std::optional<lab::Invocation> bare = bare_invocation(words);
  const lab::Invocation invocation =
      bare ? *bare : lab::parse_typed_command(words, lab::place_with_course());
  if (invocation.help) return terminal.show_result({*invocation.help});
  if (invocation.json) terminal.use_json();
  const std::string folder = invocation.lab ? *invocation.lab : default_lab_folder();
  lab::Context context(lab::open_lab(lab::absolute_path(folder)), terminal);
  context.folder_chosen = invocation.lab.has_value();
  terminal.show_result(bare ? lab::what_next(context) : lab::run_command(context, invocation));
}

int exit_status_for(const std::exception& error) {
  if (dynamic_cast<const lab::BadUsage*>(&error) != nullptr) return 2;
  return dynamic_cast<const lab::Interrupted*>(&error) != nullptr ? 130 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  io::reserve_standard_streams();
  ctl::Terminal terminal;
  try {
    run_command_line(terminal, {argv + 1, argv + argc});
    return terminal.output_intact() ? 0 : 1;
  } catch (const std::exception& error) {
    // The write error was reported, and ended the command.
    if (!terminal.output_intact()) return 1;
    terminal.show_error(error);
    return exit_status_for(error);
  }
}
