// A JSON value that is only ever written. It keeps the JSON library's header, which takes seconds
// to compile, out of every command.
#pragma once
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "brokerd/base/ids.h"

namespace brokerlab::lab {

class Json {
 public:
  using Fields = std::vector<std::pair<std::string, Json>>;

  Json() = default;  // null
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(std::integral auto value) : text_(std::to_string(value)) {}
  Json(double value);
  Json(std::string_view value);  // Bytes that are not UTF-8 become U+FFFD.
  Json(const std::string& value) : Json(std::string_view(value)) {}
  Json(const char* value) : Json(std::string_view(value)) {}

  // Ids, offsets and epochs.
  template <class Enum>
    requires std::is_enum_v<Enum>
  Json(Enum value) : Json(raw(value)) {}
  template <class Value>
  Json(const std::optional<Value>& value) : Json(value ? Json(*value) : Json()) {}
  template <class Value>
  Json(const std::vector<Value>& values) : Json(array({values.begin(), values.end()})) {}

  [[nodiscard]] static Json array(const std::vector<Json>& items);
  [[nodiscard]] static Json object(const Fields& fields);
  [[nodiscard]] static Json verbatim(std::string text);  // It must be JSON already, on one line.

  [[nodiscard]] const std::string& text() const { return text_; }  // On one line.

 private:
  std::string text_ = "null";
};

}  // namespace brokerlab::lab
