#include "lab/ui/terminal/screen.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "brokerd/base/text.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// The alternate screen, no cursor, and no wrapping at the right edge.
constexpr std::string_view kTakeScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[2J";
constexpr std::string_view kReturnScreen = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";
constexpr std::string_view kPlainStyle = "\x1b[0m";
// Those that end or stop a process without running its destructors.
constexpr std::array kAbruptSignals = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGQUIT, SIGTSTP};

termios modes_before{};
std::array<struct sigaction, kAbruptSignals.size()> actions_before{};
volatile std::sig_atomic_t screen_was_lost = 0;

// These three are safe in a signal handler.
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
  send_to_terminal(kTakeScreen);
  screen_was_lost = 1;
}

void return_terminal() {
  send_to_terminal(kReturnScreen);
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
  // Only Ctrl-Z comes back from that.
  std::signal(number, self);
  take_terminal();
  errno = error;
}

// The length in bytes of the longest start of `line` that fits, ending at a blank or after a
// comma if it can.
std::size_t fitting_bytes(std::string_view line, std::size_t width) {
  std::size_t columns = 0;
  std::size_t last_gap = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\x1b') {
      at = std::min(line.find('m', at), line.size());
      continue;
    }
    if (columns > width / 2 && (line[at] == ' ' || line[at - 1] == ',')) last_gap = at;
    if ((line[at] & 0xc0) != 0x80 && ++columns > width) return last_gap > 0 ? last_gap : at;
  }
  return line.size();
}

}  // namespace

Screen::Screen() {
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
    frame += "\x1b[" + std::to_string(row + 1) + ";1H" + lines[row];
    if (shown_width(lines[row]) < columns) frame += "\x1b[K";
  }
  send_to_terminal(frame);
  shown_ = lines;
  columns_shown_ = columns;
}

Lines fit_lines(std::string_view text, std::size_t width) {
  constexpr std::size_t kWidthMin = 3;  // Beside the indent, or no line would take a character.
  width = std::max(width, kWidthMin);
  std::string spaced = in_plain_order(text);
  std::ranges::replace(spaced, '\t', ' ');
  Lines lines;
  std::string style;  // In force at the end of the last line.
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
