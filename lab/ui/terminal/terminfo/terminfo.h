// The escape sequences of the user's terminal, from the terminfo database of ncurses.
//
// This folder is always compiled by itself, because the headers of ncurses define macros with
// common names such as `lines` and `columns`.
#pragma once
#include <cstddef>
#include <string>

namespace brokerlab::lab {

// The sequence that has this name in `man 5 terminfo`, such as "el". Empty if the terminal has
// none.
[[nodiscard]] std::string terminal_sequence(const char* name);
// The sequence that moves the cursor to the start of a row. The top row is 0.
[[nodiscard]] std::string move_cursor_to_row(std::size_t row);
// False for a terminal that can only print one line after another, as with TERM=dumb.
[[nodiscard]] bool terminal_can_draw();

}  // namespace brokerlab::lab
