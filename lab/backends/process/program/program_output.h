// What a program prints to one pipe. A thread reads it all the time, so that the program is not
// held up while ctl does something else. Only the end of the output is kept.
#pragma once
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "shm/descriptor.h"

namespace brokerlab::lab {

inline constexpr std::size_t kOutputBytesKept = std::size_t{1} << 20;  // At least so many.

class ProgramOutput {
 public:
  explicit ProgramOutput(Descriptor pipe);

  [[nodiscard]] std::string end(std::size_t bytes_max) const;
  [[nodiscard]] bool contains(std::string_view text) const;
  // The whole lines that are new since the last call.
  [[nodiscard]] std::vector<std::string> take_lines();
  // True if text was dropped before `take_lines` could return it.
  [[nodiscard]] bool has_lost_lines() const;

  // Fills the pipe and stops reading it, so that the program's next write waits until `finish`.
  void block();
  // Reads what is left. Call it once the program has ended.
  void finish();

 private:
  [[nodiscard]] bool read_some();  // It needs the lock, and returns false at the end of the pipe.

  Descriptor pipe_;
  mutable std::mutex mutex_;
  std::string text_;
  std::size_t taken_ = 0;  // `take_lines` has returned this much of `text_`.
  bool has_lost_lines_ = false;
  bool is_blocked_ = false;
  bool is_finished_ = false;
  std::jthread reader_;
};

// The last lines of a program's output, safe for a terminal. Each has `indent` in front.
[[nodiscard]] std::string last_lines(std::string_view output, std::size_t count,
                                     std::string_view indent = "");

}  // namespace brokerlab::lab
