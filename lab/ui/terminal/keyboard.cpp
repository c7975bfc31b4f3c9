#include "lab/ui/terminal/keyboard.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "lab/command/errors.h"
#include "lab/script/source.h"

namespace brokerlab::lab {
namespace {

constexpr int kNoByte = -1;
constexpr int kEndOfInput = -2;
constexpr Milliseconds kInputPoll{100};
constexpr Milliseconds kEscapeWaitMax{30};  // Between the bytes that one key sends.

// Reads only one byte, so that the rest of the input is left for the next reader.
int read_byte(Milliseconds timeout) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (::poll(&input, 1, static_cast<int>(timeout.count())) <= 0) return kNoByte;
  unsigned char byte = 0;
  const ssize_t got = ::read(STDIN_FILENO, &byte, 1);
  if (got == 1) return byte;
  return got < 0 && (errno == EINTR || errno == EAGAIN) ? kNoByte : kEndOfInput;
}

// By their names in terminfo: the four arrows, Page Down, Page Up, and Enter on the number pad.
constexpr std::pair<const char*, Key::Kind> kSpecialKeys[] = {
    {"kcuu1", Key::Kind::kUp},   {"kcud1", Key::Kind::kDown},  {"kcuf1", Key::Kind::kForward},
    {"kcub1", Key::Kind::kBack}, {"knp", Key::Kind::kForward}, {"kpp", Key::Kind::kBack},
    {"kent", Key::Kind::kEnter}};

// Reads to the end of the sequence even for a key that has no use here, because otherwise its last
// bytes would count as typed letters.
Key::Kind read_escape_sequence() {
  std::string sequence = "\x1b";
  for (int byte = 0; (byte = read_byte(kEscapeWaitMax)) >= 0;) {
    sequence += static_cast<char>(byte);
    const bool is_last = sequence.size() == 2 ? byte != '[' && byte != 'O' : byte >= '@';
    if (is_last) break;
  }
  for (const auto& [name, kind] : kSpecialKeys) {
    if (sequence == terminal_sequence(name)) return kind;
  }
  return Key::Kind::kNone;
}

}  // namespace

bool user_is_at_terminal() {
  return ::isatty(STDIN_FILENO) == 1 && ::isatty(STDOUT_FILENO) == 1 &&
         ::tcgetpgrp(STDIN_FILENO) == ::getpgrp();
}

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
