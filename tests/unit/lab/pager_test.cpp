// Text that is printed one screen at a time.
#include "lab/ui/terminal/pager.h"

#include "lab/command/capturing_console.h"
#include "tests/catch.h"

namespace brokerlab::lab {
namespace {

ScreenSize three_rows_of_text() { return {.columns = 10, .rows = 7}; }

}  // namespace

TEST_CASE("A paragraph that does not fit waits for the next page, and keeps its place", "[pager]") {
  CapturingConsole console;
  {
    Pager pager(console, three_rows_of_text);
    pager.emit({"a\nb"});
    CHECK_FALSE(pager.holds_text_back());
    pager.emit({"c\nd"});
    pager.note("e");
    pager.emit({"f"});
    CHECK(console.text() == "a\nb");
    pager.turn_page();
    CHECK(console.text() == "a\nb\nc\nd\ne");
    CHECK(pager.holds_text_back());
  }
  CHECK(console.text().ends_with("e\nf"));
}

TEST_CASE("A text that is longer than a page is divided, and wide lines count twice", "[pager]") {
  const std::string wide = GENERATE("12345678901", "\t123");
  CapturingConsole console;
  Pager pager(console, three_rows_of_text);
  pager.emit({wide + "\n\x1b[1m1234567890\x1b[0m\nlast"});
  CHECK(console.text() == wide + "\n\x1b[1m1234567890\x1b[0m");
  pager.turn_page();
  CHECK(console.text().ends_with("last"));
}

}  // namespace brokerlab::lab
