// The files in assets/, which the build puts into the binary, and the document that they make.
#pragma once
#include <string>
#include <string_view>

#include "lab/command/json.h"

namespace brokerlab::lab {

[[nodiscard]] std::string_view page_style();
[[nodiscard]] std::string_view page_script();

// One file that needs no other. With a null `replay` it shows the lab of the server that it came
// from. A replay may have the `story` of a lesson beside it.
[[nodiscard]] std::string page_document(const Json& replay, const Json& story = {});

[[nodiscard]] std::string unguessable_text();

}  // namespace brokerlab::lab
