// Scripts and challenges, and with them every command line, as far as they are checked before a
// run.
#include "brokerd/base/text.h"
#include "lab/command/vocabulary.h"
#include "lab/course/challenge.h"
#include "lab/course/challenges.h"
#include "tests/fuzz/target.h"

namespace brokerlab::fuzz {
namespace {

void run_scripts(std::string_view input) {
  try {
    const lab::Script script{"script", lab::source_lines(input)};
    if (lab::is_challenge(script)) {
      static_cast<void>(lab::parse_challenge(script));
      return;
    }
    lab::check_script(script, false);
    try {
      static_cast<void>(lab::heading_of(script));
      static_cast<void>(lab::sections_of(script));
    } catch (const lab::BadUsage&) {
      require(false, "a script that passes its check has an outline");
    }
  } catch (const lab::BadUsage& refusal) {
    for (const std::string_view line : split(refusal.what(), '\n')) {
      require(printable(line) == line, "a refusal is printable");
    }
  }
}

// The course line by line, since a short input is tried many times faster.
Seeds script_seeds() {
  Seeds seeds{std::string("\xff\xfeu\0p\0\r\0\n\0", 10), "let a = 1\nsay \"${a}\" \\\n $$\n"};
  for (const lab::Lesson& lesson : lab::lessons()) {
    for (const lab::SourceLine& line : lab::source_lines(lesson.text)) {
      if (lab::first_word(line.text) != "say") seeds.push_back(line.text);
    }
  }
  for (const lab::Lesson& challenge : lab::challenges()) seeds.emplace_back(challenge.text);
  for (const lab::CommandGroup& group : lab::command_groups()) {
    for (const lab::Command& command : group.commands) seeds.push_back(command.words + " --help");
  }
  return seeds;
}

const Target kScripts("scripts", run_scripts, script_seeds);

}  // namespace
}  // namespace brokerlab::fuzz
