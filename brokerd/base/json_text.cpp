#include "brokerd/base/json_text.h"

#include <vector>

namespace brokerlab {

nlohmann::json parse_stored_json(std::string_view text) {
  // The parser's callback could do this too, but it takes quadratic time over a list of objects.
  nlohmann::json whole = nlohmann::json::parse(text);
  std::vector<nlohmann::json*> unvisited{&whole};
  while (!unvisited.empty()) {
    nlohmann::json& node = *unvisited.back();
    unvisited.pop_back();
    if (node.is_number_float()) node = nullptr;
    if (!node.is_structured()) continue;
    for (nlohmann::json& child : node) {
      if (child.is_structured() || child.is_number_float()) unvisited.push_back(&child);
    }
  }
  return whole;
}

std::string format_json(const nlohmann::json& json, bool only_ascii) {
  return json.dump(-1, ' ', only_ascii, nlohmann::json::error_handler_t::replace);
}

}  // namespace brokerlab
