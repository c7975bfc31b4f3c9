#include "ctl/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"
#include "lab/command/table.h"
#include "lab/ui/terminal/terminfo/terminfo.h"

namespace brokerlab::ctl {
namespace {

// For when stderr is no terminal, so that each progress message takes a line.
constexpr std::chrono::seconds kLoggedProgressInterval{2};

std::atomic<bool> signalled = false;

bool takes_escapes(int descriptor) { return ::isatty(descriptor) == 1 && lab::terminal_can_draw(); }

bool colour_wanted() {
  const char* const no_colour = std::getenv("NO_COLOR");
  return takes_escapes(STDOUT_FILENO) && (no_colour == nullptr || *no_colour == '\0');
}

// Returns 0, or the error. All output passes here, so no user's text can rearrange the screen.
int write_all(int descriptor, std::string_view given) {
  const std::string plain = in_plain_order(given);
  std::string_view text = plain;
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    // The user pressed Ctrl-C while the reader of our output was stuck.
    if (written < 0) return errno == EINTR ? EPIPE : errno;
    text.remove_prefix(written);
  }
  return 0;
}

std::size_t columns_of_stderr() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Terminal::Terminal() : colour_(colour_wanted()), redraws_(takes_escapes(STDERR_FILENO)) {
  struct sigaction action {};  // Without SA_RESTART, so that a read of stdin returns.
  action.sa_handler = [](int) { signalled = true; };
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) ::sigaction(number, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

void Terminal::show_result(const lab::Output& output) {
  if (!output.streamed && (json_ || !output.text.empty())) emit(output);
}

void Terminal::show_error(const std::exception& error) {
  note(error.what());
  if (!json_ || emitted_) return;
  const auto* const refusal = dynamic_cast<const lab::Refused*>(&error);
  const auto names = refusal != nullptr ? refusal->error_names : std::vector<std::string>();
  emit({.json = lab::Json::object({{"error", error.what()}, {"error_names", names}})});
}

void Terminal::emit(const lab::Output& item) {
  if (write_error_ != 0) return;
  if (redraws_) progress("");
  emitted_ = true;
  write_error_ = write_all(STDOUT_FILENO, (json_ ? item.json.text() : item.text) + '\n');
  if (!output_intact()) {
    note(std::string("Cannot write the output: ") + std::strerror(write_error_));
  }
}

void Terminal::note(std::string_view message) {
  if (redraws_) progress("");
  write_all(STDERR_FILENO, std::string(message) + '\n');
}

void Terminal::progress(std::string_view message) {
  if (message == progress_) return;
  const auto now = std::chrono::steady_clock::now();
  if (redraws_) {
    // A line that wraps could not be erased.
    write_all(STDERR_FILENO, ('\r' + lab::terminal_sequence("el"))
                                 .append(lab::start_that_fits(message, columns_of_stderr() - 1)));
  } else if (!message.empty() && now - progress_shown_at_ >= kLoggedProgressInterval) {
    note(message);
    progress_shown_at_ = now;
  }
  progress_ = message;
}

std::string Terminal::styled(lab::Style style, std::string_view text) const {
  // In the order of lab::Style. Faint is cyan, because grey is hard to see on a projector.
  constexpr const char* kCodes[] = {"1", "36", "32", "1;33", "1;31"};
  if (!colour_ || text.empty()) return std::string(text);
  return std::string("\x1b[") + kCodes[raw(style)] + "m" + std::string(text) + "\x1b[0m";
}

bool Terminal::interrupted() const { return signalled || write_error_ != 0; }

}  // namespace brokerlab::ctl
