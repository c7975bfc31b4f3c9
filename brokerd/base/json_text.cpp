#include "brokerd/base/json_text.h"

#include <vector>

namespace brokerlab {

template <class Json>
Json parse_stored_json(std::string_view text, const char* fractional) {
  // The parser's callback could do this too, but it takes quadratic time over a list of objects.
  Json whole = Json::parse(text);
  std::vector<Json*> unvisited{&whole};
  while (!unvisited.empty()) {
    Json& node = *unvisited.back();
    unvisited.pop_back();
    if (node.is_number_float()) node = nullptr;
    if (!node.is_structured()) continue;
    for (auto child = node.begin(); child != node.end(); ++child) {
      const bool is_allowed =
          fractional != nullptr && node.is_object() && child.key() == fractional;
      if (child->is_structured() || (child->is_number_float() && !is_allowed)) {
        unvisited.push_back(&*child);
      }
    }
  }
  return whole;
}

template nlohmann::json parse_stored_json(std::string_view, const char*);
template nlohmann::ordered_json parse_stored_json(std::string_view, const char*);

std::string format_json(const nlohmann::json& json, bool only_ascii) {
  return json.dump(-1, ' ', only_ascii, nlohmann::json::error_handler_t::replace);
}

}  // namespace brokerlab
