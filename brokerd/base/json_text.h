// Parsing the JSON that is stored in znodes, journals and recordings.
#pragma once
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

namespace brokerlab {

// Only the field `fractional` may hold a number that is not whole. Any other becomes null, and so
// is refused when it is read: to turn 1e99 into an integer is undefined behaviour.
template <class Json>
[[nodiscard]] Json parse_stored_json(std::string_view text, const char* fractional = nullptr) {
  bool is_allowed = false;
  return Json::parse(text, [&](int /*depth*/, typename Json::parse_event_t event, Json& value) {
    if (event == Json::parse_event_t::key) {
      is_allowed = fractional != nullptr && value.template get_ref<std::string&>() == fractional;
    } else if (!std::exchange(is_allowed, false) && value.is_number_float()) {
      value = nullptr;
    }
    return true;
  });
}

}  // namespace brokerlab
