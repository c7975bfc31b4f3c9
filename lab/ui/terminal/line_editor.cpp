#include "lab/ui/terminal/line_editor.h"

#include <histedit.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>

#include "brokerd/base/text.h"
#include "brokerd/base/unicode.h"
#include "lab/command/table.h"
#include "lab/ui/terminal/screen.h"

namespace brokerlab::lab {
namespace {

constexpr int kHistoryLinesMax = 1000;

// libedit writes past its buffers when a line outgrows the screen, as any line does in a tiny
// terminal. So we report to it a screen that is high enough for a line of this many characters.
constexpr int kEditorScreenCells = 1 << 16;

void give_editor_room(EditLine* editor) {
  const int columns = static_cast<int>(Screen::size().columns);
  for (const auto& [name, wanted] :
       {std::pair{"co", columns}, {"li", kEditorScreenCells / columns + 1}}) {
    int present = 0;
    ::el_get(editor, EL_GETTC, name, &present, nullptr);
    if (present != wanted)
      ::el_set(editor, EL_SETTC, name, std::to_string(wanted).c_str(), nullptr);
  }
}

// SIGWINCH is blocked, because it would make libedit read the terminal's true size again.
const char* edit_line(EditLine* editor) {
  sigset_t resizing;
  sigset_t before;
  ::sigemptyset(&resizing);
  ::sigaddset(&resizing, SIGWINCH);
  ::pthread_sigmask(SIG_BLOCK, &resizing, &before);
  int count = 0;
  errno = 0;
  const char* const text = ::el_gets(editor, &count);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return text;
}

std::string common_start(const std::vector<std::string>& words) {
  std::string start = words[0];
  for (const std::string& word : words)
    start.erase(std::ranges::mismatch(start, word).in1, start.end());
  return std::string(whole_characters(words[0], start.size()));
}

}  // namespace

struct LineEditor::State {
  static State& of(EditLine* editor) {
    void* state = nullptr;
    ::el_get(editor, EL_CLIENTDATA, &state);
    return *static_cast<State*>(state);
  }
  // It is called whenever the line is about to be drawn afresh.
  static char* show_prompt(EditLine* editor) {
    give_editor_room(editor);
    return of(editor).prompt.data();
  }
  static unsigned char complete(EditLine* editor, int key) noexcept;

  std::string history_file;
  Completer completer;
  std::string prompt;
  History* history = nullptr;
  HistEvent event{};
  EditLine* editor = nullptr;
};

unsigned char LineEditor::State::complete(EditLine* editor, int /*key*/) noexcept {
  const LineInfo* const info = ::el_line(editor);
  const std::string line(info->buffer, info->cursor);
  const std::string typed = line.substr(line.find_last_of(" \t") + 1);
  const std::vector<std::string> words = of(editor).completer(line);
  if (words.empty()) return CC_ERROR;
  std::string start = common_start(words);
  if (words.size() == 1 && !start.ends_with(':')) start += ' ';
  if (start.size() > typed.size()) {
    ::el_deletestr(editor, static_cast<int>(count_characters(typed)));
    ::el_insertstr(editor, start.c_str());
    return CC_REFRESH;
  }
  std::printf("\n%s\n", wrap(printable(join(words, "  "))).c_str());
  return CC_REDISPLAY;
}

LineEditor::LineEditor(std::string history_file, Completer completer)
    : state_(std::make_unique<State>(std::move(history_file), std::move(completer))) {
  // Without UTF-8, libedit would drop the curly quotes of a pasted line.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  State& state = *state_;
  state.history = ::history_init();
  ::history(state.history, &state.event, H_SETSIZE, kHistoryLinesMax);
  ::history(state.history, &state.event, H_SETUNIQUE, 1);
  ::history(state.history, &state.event, H_LOAD, state.history_file.c_str());
  state.editor = ::el_init("ctl", stdin, stdout, stderr);
  ::el_set(state.editor, EL_CLIENTDATA, &state);
  ::el_set(state.editor, EL_PROMPT, &State::show_prompt);
  ::el_set(state.editor, EL_EDITOR, "emacs");
  ::el_set(state.editor, EL_SIGNAL, 1);
  ::el_set(state.editor, EL_HIST, &::history, state.history);
  // The narrow form would copy both texts, and never free them.
  ::el_wset(state.editor, EL_ADDFN, L"complete", L"Complete the word", &State::complete);
  ::el_set(state.editor, EL_BIND, "^I", "complete", nullptr);
  ::el_set(state.editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  ::el_set(state.editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  ::el_set(state.editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  ::el_source(state.editor, nullptr);
}

LineEditor::~LineEditor() {
  ::el_end(state_->editor);
  ::history_end(state_->history);
}

std::optional<std::string> LineEditor::read_line(const std::string& prompt) {
  State& state = *state_;
  state.prompt = prompt;
  const char* const text = edit_line(state.editor);
  if (text == nullptr) {
    const bool signalled = errno == EINTR;
    std::puts("");
    std::fflush(stdout);
    return signalled ? std::optional<std::string>("") : std::nullopt;
  }
  const std::string line(trim(text));
  if (!line.empty()) {
    ::history(state.history, &state.event, H_ENTER, line.c_str());
    ::history(state.history, &state.event, H_SAVE, state.history_file.c_str());
  }
  return line;
}

}  // namespace brokerlab::lab
