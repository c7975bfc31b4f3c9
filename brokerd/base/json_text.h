// Parsing the JSON that is stored in znodes, journals and recordings.
#pragma once
#include <nlohmann/json.hpp>
#include <string_view>
#include <vector>

namespace brokerlab {

// Only the field `fractional` may hold a number that is not whole. Any other becomes null, and so
// is refused when it is read: to turn 1e99 into an integer is undefined behaviour.
template <class Json>
[[nodiscard]] Json parse_stored_json(std::string_view text, const char* fractional = nullptr) {
  // Not by the parser's callback, which takes quadratic time over a list of objects.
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

}  // namespace brokerlab
