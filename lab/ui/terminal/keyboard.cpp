#include "lab/ui/terminal/keyboard.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "lab/cluster/state_folder.h"
#include "lab/command/errors.h"
#include "lab/script/source.h"

namespace brokerlab::lab {
namespace {

constexpr int kNoByte = -1;
constexpr int kEndOfInput = -2;
constexpr Milliseconds kInputPoll{100};
constexpr Milliseconds kEscapeWaitMax{30};  // The rest of an arrow key's sequence is right behind.

// One at a time, so that what we do not need is left for the next reader.
int read_byte(Milliseconds timeout) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (::poll(&input, 1, static_cast<int>(timeout.count())) <= 0) return kNoByte;
  unsigned char byte = 0;
  const ssize_t got = ::read(STDIN_FILENO, &byte, 1);
  if (got == 1) return byte;
  return got < 0 && (errno == EINTR || errno == EAGAIN) ? kNoByte : kEndOfInput;
}

Key::Kind read_escape_sequence() {
  const int opening = read_byte(kEscapeWaitMax);
  if (opening != '[' && opening != 'O') return Key::Kind::kNone;
  std::string sequence;
  for (int byte = 0; byte < '@' && (byte = read_byte(kEscapeWaitMax)) >= 0;)
    sequence += static_cast<char>(byte);
  if (sequence == "A") return Key::Kind::kUp;
  if (sequence == "B") return Key::Kind::kDown;
  if (sequence == "C" || sequence == "6~") return Key::Kind::kForward;  // Right, Page Down
  if (sequence == "D" || sequence == "5~") return Key::Kind::kBack;
  return Key::Kind::kNone;
}

}  // namespace

bool user_is_at_terminal() {
  return ::isatty(STDIN_FILENO) == 1 && ::isatty(STDOUT_FILENO) == 1 &&
         ::tcgetpgrp(STDIN_FILENO) == ::getpgrp();
}

bool terminal_can_draw() { return environment("TERM") != "dumb"; }

std::optional<std::string> read_plain_line(const Console& console) {
  std::string line;
  while (true) {
    if (console.interrupted()) throw Interrupted();
    const int byte = read_byte(kInputPoll);
    if (byte == kEndOfInput && line.empty()) return std::nullopt;
    if (byte == kEndOfInput || byte == '\n') return line;
    if (byte != kNoByte && line.size() <= kScriptLineBytesMax) line += static_cast<char>(byte);
  }
}

Key read_key(Milliseconds timeout) {
  constexpr int kControlD = 4;
  constexpr int kDelete = 127;
  const int byte = read_byte(timeout);
  if (byte == kEndOfInput || byte == kControlD) return {Key::Kind::kEnd};
  if (byte == '\x1b') return {read_escape_sequence()};
  if (byte == '\n' || byte == '\r') return {Key::Kind::kEnter};
  if (byte == '\b' || byte == kDelete) return {Key::Kind::kErase};
  return byte < ' ' ? Key() : Key{Key::Kind::kText, static_cast<char>(byte)};
}

}  // namespace brokerlab::lab
