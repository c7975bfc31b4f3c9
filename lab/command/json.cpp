#include "lab/command/json.h"

#include "brokerd/base/json_text.h"

namespace brokerlab::lab {

Json::Json(double value) : text_(format_json(value)) {}

// Escaping all but ASCII keeps a terminal from acting on the control characters above 0x7f.
Json::Json(std::string_view value) : text_(format_json(value, /*only_ascii=*/true)) {}

Json Json::array(const std::vector<Json>& items) {
  Json json;
  json.text_ = "[";
  for (const Json& item : items) {
    if (&item != items.data()) json.text_ += ',';
    json.text_ += item.text_;
  }
  json.text_ += ']';
  return json;
}

Json Json::verbatim(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

Json Json::object(const Fields& fields) {
  Json json;
  json.text_ = "{";
  for (const auto& field : fields) {
    if (&field != fields.data()) json.text_ += ',';
    json.text_ += Json(field.first).text_ + ':' + field.second.text_;
  }
  json.text_ += '}';
  return json;
}

}  // namespace brokerlab::lab
