// The console of the command line: results on stdout, messages on stderr, and Ctrl-C.
#pragma once
#include <cerrno>
#include <chrono>
#include <exception>
#include <string>

#include "lab/command/console.h"

namespace brokerlab::ctl {

class Terminal : public lab::Console {
 public:
  // From here on SIGINT, SIGTERM and SIGHUP only set `interrupted`, so that clean-ups can run.
  Terminal();

  void use_json() { json_ = true; }
  void show_result(const lab::Output& output);
  void show_error(const std::exception& error);
  // False if some of the result could not be written. A reader that has closed its pipe does not
  // count.
  [[nodiscard]] bool output_intact() const { return write_error_ == 0 || write_error_ == EPIPE; }

  void emit(const lab::Output& item) override;
  void note(std::string_view message) override;
  void progress(std::string_view message) override;
  [[nodiscard]] std::string styled(lab::Style style, std::string_view text) const override;
  [[nodiscard]] bool interrupted() const override;

 private:
  bool colour_;
  bool redraws_;  // True if a progress message can overwrite the previous one.
  bool json_ = false;
  bool emitted_ = false;
  int write_error_ = 0;
  std::string progress_;
  std::chrono::steady_clock::time_point progress_shown_at_;
};

}  // namespace brokerlab::ctl
