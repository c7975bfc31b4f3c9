// Where `produce` takes its values from: the command line, a counter, or standard input.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/time.h"

namespace brokerlab::lab {

// A longer line of input is refused. Kafka's own limit on a batch is about 1 MB.
inline constexpr std::size_t kLineBytesMax = std::size_t{16} << 20;

class ValueSource {
 public:
  // Gives `count` values: the given ones, repeated, or if there are none the numbers from
  // `first_number` on.
  ValueSource(std::vector<std::string> values, std::int64_t count, std::int64_t first_number);
  // A value for each line that is not empty.
  explicit ValueSource(int input) : input_(input) {}

  // Nothing if no value has come within `wait`, or there are no more.
  [[nodiscard]] std::optional<std::string> next(Duration wait);
  [[nodiscard]] bool exhausted() const;

 private:
  [[nodiscard]] std::optional<std::string> next_line();
  [[nodiscard]] bool read_more(Duration wait);

  std::vector<std::string> values_;
  std::int64_t count_ = 0;
  std::int64_t first_number_ = 0;
  std::int64_t taken_ = 0;

  int input_ = -1;  // It becomes -1 at the end of the input.
  std::string buffer_;
  std::size_t line_start_ = 0;
};

}  // namespace brokerlab::lab
