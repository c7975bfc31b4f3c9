#include "lab/ui/terminal/screen.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <initializer_list>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/ui/terminal/terminfo/terminfo.h"

namespace brokerlab::lab {
namespace {

constexpr std::string_view kPlainStyle = "\x1b[0m";
// These signals end or stop a process without running its destructors.
constexpr std::array kAbruptSignals = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGQUIT, SIGTSTP};

// A signal handler uses these, so they are prepared before it is installed.
std::string sequence_to_take_screen;
std::string sequence_to_return_screen;
termios modes_before{};
std::array<struct sigaction, kAbruptSignals.size()> actions_before{};
volatile std::sig_atomic_t screen_was_lost = 0;

// This function and the next two are safe to call in a signal handler.
void send_to_terminal(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(STDOUT_FILENO, text.data(), text.size());
    if (written < 0 && errno != EINTR) return;
    text.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void take_terminal() {
  termios modes = modes_before;
  modes.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  modes.c_cc[VMIN] = 1;
  modes.c_cc[VTIME] = 0;
  ::tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  send_to_terminal(sequence_to_take_screen);
  screen_was_lost = 1;
}

void return_terminal() {
  send_to_terminal(sequence_to_return_screen);
  ::tcsetattr(STDIN_FILENO, TCSANOW, &modes_before);
}

void on_abrupt_signal(int number) {
  const int error = errno;
  return_terminal();
  const auto self = std::signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  // Only after Ctrl-Z does the process go on from here.
  std::signal(number, self);
  take_terminal();
  errno = error;
}

std::string terminal_sequences(std::initializer_list<const char*> names) {
  std::string sequences;
  for (const char* const name : names) sequences += terminal_sequence(name);
  return sequences;
}

// The length in bytes of the longest start of `line` that fits. If its second half has a blank or a
// comma, it ends there.
std::size_t fitting_bytes(std::string_view line, std::size_t width) {
  const std::size_t most = start_that_fits(line, width).size();
  if (most == line.size()) return most;
  const std::size_t half = start_that_fits(line, width / 2).size();
  for (std::size_t at = most; at > half; --at) {
    if (line[at] == ' ' || line[at - 1] == ',') return at;
  }
  return most;
}

}  // namespace

Screen::Screen() {
  // The alternate screen, the keys' sequences as terminfo lists them, no cursor, and no wrapping.
  sequence_to_take_screen = terminal_sequences({"smcup", "smkx", "civis", "rmam", "clear"});
  sequence_to_return_screen = terminal_sequences({"sgr0", "smam", "cnorm", "rmkx", "rmcup"});
  ::tcgetattr(STDIN_FILENO, &modes_before);
  struct sigaction action {};
  action.sa_handler = on_abrupt_signal;
  for (std::size_t i = 0; i < kAbruptSignals.size(); ++i)
    ::sigaction(kAbruptSignals[i], &action, &actions_before[i]);
  take_terminal();
}

Screen::~Screen() {
  return_terminal();
  for (std::size_t i = 0; i < kAbruptSignals.size(); ++i)
    ::sigaction(kAbruptSignals[i], &actions_before[i], nullptr);
}

ScreenSize Screen::size() {
  constexpr ScreenSize kSmallest{20, 6};
  winsize size{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0)
    return {};
  return {std::max<std::size_t>(size.ws_col, kSmallest.columns),
          std::max<std::size_t>(size.ws_row, kSmallest.rows)};
}

void Screen::discard_typed_keys() { ::tcflush(STDIN_FILENO, TCIFLUSH); }

void Screen::draw(const Lines& lines) {
  const std::size_t columns = size().columns;
  const bool all =
      screen_was_lost != 0 || columns != columns_shown_ || lines.size() != shown_.size();
  screen_was_lost = 0;
  std::string frame;
  for (std::size_t row = 0; row < lines.size(); ++row) {
    if (!all && lines[row] == shown_[row]) continue;
    frame += move_cursor_to_row(row) + lines[row];
    if (shown_width(lines[row]) < columns) frame += terminal_sequence("el");
  }
  send_to_terminal(frame);
  shown_ = lines;
  columns_shown_ = columns;
}

Lines fit_lines(std::string_view text, std::size_t width) {
  constexpr std::size_t kWidthMin = 4;  // Each line needs room for its indent and a wide character.
  width = std::max(width, kWidthMin);
  std::string spaced = in_plain_order(text);
  std::ranges::replace(spaced, '\t', ' ');
  Lines lines;
  std::string style;  // The style that was in force at the end of the previous line.
  for (std::string_view rest : split(spaced, '\n')) {
    std::string indent;
    do {
      const std::size_t bytes = fitting_bytes(rest, width - indent.size());
      std::string line = indent + style + std::string(rest.substr(0, bytes));
      if (const std::size_t last = line.rfind('\x1b'); last != std::string::npos) {
        style = line.substr(last, line.find('m', last) - last + 1);
        if (style == kPlainStyle) style.clear();
      }
      lines.push_back(style.empty() ? line : line.append(kPlainStyle));
      rest = trim(rest.substr(bytes));
      indent = "  ";
    } while (!rest.empty());
  }
  return lines;
}

Lines beside(const Lines& left, std::size_t left_width, std::string_view between,
             const Lines& right) {
  Lines lines = left;
  lines.resize(std::max(left.size(), right.size()));
  for (std::size_t row = 0; row < lines.size(); ++row) {
    lines[row]
        .append(left_width - std::min(left_width, shown_width(lines[row])), ' ')
        .append(between);
    if (row < right.size()) lines[row] += right[row];
  }
  return lines;
}

std::string in_reverse(std::string_view text) {
  return "\x1b[7m" + std::string(text).append(kPlainStyle);
}

}  // namespace brokerlab::lab
