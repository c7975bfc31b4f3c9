// The text in a file that a student has sent: plain text, the HTML of a course site's text box, or
// a document of Word or LibreOffice.
#pragma once
#include <string>
#include <string_view>

namespace brokerlab::lab {

// Returns UTF-8, with a line for each paragraph. Throws BadUsage, which says what the file is.
[[nodiscard]] std::string text_of_document(std::string_view name, const std::string& bytes);

}  // namespace brokerlab::lab
