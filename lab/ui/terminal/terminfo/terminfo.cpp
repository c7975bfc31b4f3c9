#include "lab/ui/terminal/terminfo/terminfo.h"

#include <curses.h>
#include <term.h>
#include <unistd.h>

namespace brokerlab::lab {
namespace {

TERMINAL* load_description() {
  TERMINAL* const previous = ::set_curterm(nullptr);
  int error = 0;
  // A server often lacks the description of a newer terminal, and those all imitate xterm.
  if (::setupterm(nullptr, STDOUT_FILENO, &error) != OK)
    ::setupterm("xterm", STDOUT_FILENO, &error);
  return ::set_curterm(previous);
}

// ncurses has one current description, and libedit loads its own. Ours is current only while this
// object exists.
class UsingOurDescription {
 public:
  UsingOurDescription() {
    static TERMINAL* const ours = load_description();
    previous_ = ::set_curterm(ours);
  }
  UsingOurDescription(const UsingOurDescription&) = delete;
  UsingOurDescription& operator=(const UsingOurDescription&) = delete;
  ~UsingOurDescription() { ::set_curterm(previous_); }

 private:
  TERMINAL* previous_ = nullptr;
};

// Null if the terminal lacks it. tigetstr gives -1 if there is no description at all.
const char* find_capability(const char* name) {
  return cur_term == nullptr ? nullptr : ::tigetstr(name);
}

// A capability may hold delays such as "$<5>", which tputs turns into bytes.
std::string bytes_to_send(const char* capability) {
  static std::string bytes;
  bytes.clear();
  if (capability == nullptr) return bytes;
  ::tputs(capability, 1, [](int byte) {
    bytes += static_cast<char>(byte);
    return byte;
  });
  return bytes;
}

}  // namespace

std::string terminal_sequence(const char* name) {
  const UsingOurDescription description;
  return bytes_to_send(find_capability(name));
}

std::string move_cursor_to_row(std::size_t row) {
  const UsingOurDescription description;
  return bytes_to_send(::tiparm(find_capability("cup"), static_cast<int>(row), 0));
}

bool terminal_can_draw() {
  const UsingOurDescription description;
  return find_capability("cup") != nullptr;
}

}  // namespace brokerlab::lab
