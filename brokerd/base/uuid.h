// Topic ids and the cluster id: 16 bytes, written as 22 characters of URL-safe base64.
#pragma once
#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace brokerlab {

struct Uuid {
  std::array<std::uint8_t, 16> bytes{};  // All zero means none.
  auto operator<=>(const Uuid&) const = default;
};

[[nodiscard]] std::string to_string(const Uuid& id);
[[nodiscard]] std::optional<Uuid> parse_uuid(std::string_view text);

}  // namespace brokerlab
