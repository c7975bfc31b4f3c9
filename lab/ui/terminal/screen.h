// The whole terminal, taken over: its alternate screen, and keys without Enter or echo. It is given
// back by the destructor, and also before a crash or Ctrl-Z. There is one at a time.
#pragma once
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace brokerlab::lab {

using Lines = std::vector<std::string>;

struct ScreenSize {
  std::size_t columns = 80;
  std::size_t rows = 24;
};

class Screen {
 public:
  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  [[nodiscard]] static ScreenSize size();
  static void discard_typed_keys();
  // A line for each row. Only those that have changed are written.
  void draw(const Lines& lines);

 private:
  Lines shown_;
  std::size_t columns_shown_ = 0;
};

// Styled text as lines no wider than `width`, each of which can be shown without the others.
[[nodiscard]] Lines fit_lines(std::string_view text, std::size_t width);
// `left` is padded to `left_width`.
[[nodiscard]] Lines beside(const Lines& left, std::size_t left_width, std::string_view between,
                           const Lines& right);
[[nodiscard]] std::string in_reverse(std::string_view text);

}  // namespace brokerlab::lab
