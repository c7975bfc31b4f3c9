#include "lab/ui/terminal/shell.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "brokerd/base/text.h"
#include "brokerd/options/options.h"
#include "lab/actions/run_command.h"
#include "lab/cluster/files.h"
#include "lab/cluster/state_folder.h"
#include "lab/command/advice/phrases.h"
#include "lab/command/shown_command.h"
#include "lab/course/action_log.h"
#include "lab/course/completion.h"
#include "lab/course/typing_place.h"
#include "lab/script/command_words.h"
#include "lab/script/player.h"
#include "lab/script/transcript.h"
#include "lab/ui/terminal/keyboard.h"
#include "lab/ui/terminal/line_editor.h"
#include "lab/ui/terminal/script_recorder.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kShellHelp =
    "At the shell's prompt, leave out the word `ctl`. There are also:\n"
    "  say, let, wait, fails   As in a script\n"
    "  save FILE [--force]     Write what you have typed as a script, for `ctl run`.\n"
    "                          In a challenge, write it as an answer to hand in.\n"
    "  exit                    Leave, as Ctrl-D does. The lab stays as it is.\n"
    "Tab completes, the arrows and Ctrl-R recall, and Ctrl-C ends a command.";

volatile std::sig_atomic_t control_c_pressed = 0;

// The outer console, except that at a terminal it handles Ctrl-C itself, and forgets it at each
// prompt.
class ShellConsole : public Console {
 public:
  ShellConsole(Console& outer, bool takes_control_c) : outer_(outer) {
    struct sigaction action {};
    action.sa_handler = [](int) { control_c_pressed = 1; };
    ::sigaction(SIGINT, takes_control_c ? &action : nullptr, &action_before_);
  }
  ShellConsole(const ShellConsole&) = delete;
  ShellConsole& operator=(const ShellConsole&) = delete;
  ~ShellConsole() override { ::sigaction(SIGINT, &action_before_, nullptr); }

  void begin_line() {
    control_c_pressed = 0;
    as_json = false;
  }
  void emit(const Output& item) override {
    outer_.emit({as_json ? item.json.text() : item.text, item.json});
  }
  void note(std::string_view message) override { outer_.note(message); }
  void progress(std::string_view message) override { outer_.progress(message); }
  [[nodiscard]] std::string styled(Style style, std::string_view text) const override {
    return outer_.styled(style, text);
  }
  [[nodiscard]] bool interrupted() const override {
    return control_c_pressed != 0 || outer_.interrupted();
  }

  bool as_json = false;

 private:
  Console& outer_;
  struct sigaction action_before_ {};
};

// What was typed is on the screen already.
class ShellTranscript : public Transcript {
 public:
  using Transcript::Transcript;
  void show(const Cue& cue) override {
    if (cue.kind != Cue::Kind::kCommand) console_.emit({format_cue(cue, console_), cue.json});
  }
};

std::string history_file() {
  try {
    const std::string folder = state_folder().value();
    make_folder(folder);
    return folder + "/history";
  } catch (const std::exception&) {
    return "";  // The history then lasts as long as the shell.
  }
}

std::vector<std::string> words_beside_commands() {
  return {"say", "let", "wait", "fails", "try", "save", "help", "exit"};
}

class Shell {
 public:
  explicit Shell(const Context& outer)
      : outer_(outer),
        console_(outer.console, user_is_at_terminal()),
        view_(console_),
        player_(outer, view_),
        recorder_(player_.context()) {
    if (!user_is_at_terminal()) return;
    editor_.emplace(history_file(), [this](const std::string& line) { return complete(line); });
  }

  int run() {
    int failures = 0;
    while (const std::optional<std::string> typed = read_whole_line()) {
      outer_.throw_if_interrupted();
      console_.begin_line();
      try {
        for (const SourceLine& line : source_lines(*typed)) {
          if (first_word(line.text) == "exit" || first_word(line.text) == "quit") return failures;
          obey(line.text);
        }
      } catch (const std::exception& error) {
        console_.note(error.what());
        ++failures;
      }
      outer_.throw_if_interrupted();
    }
    return failures;
  }

 private:
  // A line that ends in a blank and a backslash goes on in the next, as pasted lines often do.
  std::optional<std::string> read_whole_line() {
    std::optional<std::string> text =
        editor_ ? editor_->read_line(prompt()) : read_plain_line(console_);
    while (text && trim(*text).ends_with(" \\") && text->size() <= kScriptLineBytesMax) {
      const std::optional<std::string> more =
          editor_ ? editor_->read_line("> ") : read_plain_line(console_);
      // After Ctrl-C, half of a command must not run.
      if (editor_ && more.value_or("").empty()) return "";
      if (!more) break;
      text->append("\n").append(*more);
    }
    return text;
  }

  // Each line gets the lab as it is now: another terminal may have replaced it.
  Context& fresh_context() {
    player_.context().lifecycle().close();
    return player_.context();
  }

  std::string prompt() {
    try {
      if (fresh_context().has_lab() && player_.context().clock().frozen()) return "ctl (frozen)> ";
    } catch (const std::exception&) {
      // The next command reports the error.
    }
    return "ctl> ";
  }

  std::vector<std::string> complete(const std::string& line) {
    Snapshot cluster;
    try {
      cluster = fresh_context().snapshot();
    } catch (const std::exception&) {
      // Without a lab there are still commands and options to complete.
    }
    return completions(line, cluster, words_beside_commands());
  }

  void obey(const std::string& line) {
    const std::string word = first_word(line);
    (void)fresh_context();
    player_.note_mode_of_lab();
    if (word == "save") return save(read_words(line, player_.variables()));
    const Variables variables = player_.variables();
    recorder_.before_line(player_.context());
    try {
      // With no text after it, `next` is not a line of a lesson, but a wish to go on.
      if (std::ranges::count(script_words(), word) > 0 && !is_one_of(line, "next|next lesson")) {
        player_.play(parse_step(line, variables), 0);
      } else {
        run_words(read_command_words(line, variables));
      }
    } catch (const Refused&) {
      recorder_.add(line, variables, true);
      throw;
    }
    recorder_.add(line, variables, false);
  }

  void run_words(const std::vector<std::string>& words) {
    const Invocation invocation =
        parse_typed_command(words, place_with_course(words_beside_commands()));
    if (invocation.help) {
      const std::string page =
          *invocation.help + (words.size() == 1 ? std::string("\n\n") + kShellHelp : "");
      return console_.emit({page, Json::object({{"help", page}})});
    }
    if (invocation.lab) throw BadUsage("A shell has one lab. Give --lab to `ctl shell`.");
    if (invocation.command->words == "shell") throw BadUsage("You are in the shell already.");
    console_.as_json = invocation.json;
    Context context(outer_.backend(), console_);
    copy_run_settings(outer_, context);
    const Output output = run_command(context, invocation);
    if (!output.streamed && (invocation.json || !output.text.empty())) console_.emit(output);
  }

  void save(const std::vector<std::string>& typed) {
    const SortedWords sorted = sort_words(typed, {{"--force"}});
    const std::vector<std::string>& words = sorted.arguments;
    const bool forced = sorted.options.contains("--force");
    if (sorted.error || words.size() != 2) throw BadUsage("Write `save` and a file: save demo.lab");
    const std::string path =
        words[1].starts_with("~/") ? environment("HOME") + words[1].substr(1) : words[1];
    const std::optional<Attempt> attempt = read_attempt(player_.context());
    const std::string text =
        attempt ? logged_answer(player_.context(), *attempt) : recorder_.text();
    if (text.empty()) throw BadUsage("There is nothing to save yet. Begin with `up`.");
    if (path_exists(path) && !forced && !saved_.contains(path)) {
      throw BadUsage(
          fmt::format("{} exists. Choose another name, or add --force.", in_quotes(path)));
    }
    replace_file(path, text);
    saved_.insert(path);
    // A bare name could mean a lesson.
    const bool bare = path.find_first_of("./") == std::string::npos;
    const std::string next_step =
        attempt ? "Saved as an answer. To be sure that it passes: " +
                      shown_command({"course", "submit", path})
                : "Saved. To play it: ctl " + shown_command({"run", (bare ? "./" : "") + path});
    console_.emit({next_step, Json::object({{"saved", path}})});
  }

  const Context& outer_;
  ShellConsole console_;
  ShellTranscript view_;
  Player player_;
  ScriptRecorder recorder_;
  std::optional<LineEditor> editor_;
  std::set<std::string> saved_;
};

Output run_shell_command(Context& context, const Arguments& /*arguments*/) {
  const bool attended = user_is_at_terminal();
  if (attended)
    context.console.note(
        "Type commands without `ctl`. Tab completes, `help` lists them, `exit` leaves.");
  const int failures = run_shell(context);
  if (failures > 0 && !attended)
    throw Refused(fmt::format("{} failed.", counted(failures, "line")));
  return {.streamed = true};
}

}  // namespace

int run_shell(const Context& outer) { return Shell(outer).run(); }

Command shell_command() {
  return {.words = "shell",
          .summary = "Type commands with completion, and save them as a script",
          .example = "shell",
          .use = Command::Use::kLooks,
          .traits = kTakesOver,
          .run = run_shell_command,
          .details = kShellHelp};
}

}  // namespace brokerlab::lab
