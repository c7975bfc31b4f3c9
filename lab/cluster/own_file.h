// Writing a file whose name the user has typed. A mistyped name must not cost the user a file.
#pragma once
#include <string>
#include <string_view>

namespace brokerlab::lab {

// Throws BadUsage if the file exists, unless `is_own` knows its first bytes as what ctl writes.
void write_over_own_kind(const std::string& path, std::string_view contents,
                         bool (*is_own)(std::string_view));

}  // namespace brokerlab::lab
