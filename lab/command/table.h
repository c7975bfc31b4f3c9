// Text in aligned columns.
#pragma once
#include <string>
#include <vector>

namespace brokerlab::lab {

using Row = std::vector<std::string>;

// Two blanks lie between columns, and no line end follows the last row. Cells may be styled.
[[nodiscard]] std::string format_table(const std::vector<Row>& rows);

}  // namespace brokerlab::lab
