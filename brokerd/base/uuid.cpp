#include "brokerd/base/uuid.h"

namespace brokerlab {
namespace {

constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr std::size_t kUuidDigits = 22;

}  // namespace

std::string to_string(const Uuid& id) {
  std::string text;
  unsigned pending = 0;
  int pending_bits = 0;
  for (const std::uint8_t byte : id.bytes) {
    pending = pending << 8 | byte;
    for (pending_bits += 8; pending_bits >= 6; pending_bits -= 6) {
      text += kBase64Digits[(pending >> (pending_bits - 6)) & 63];
    }
  }
  return text + kBase64Digits[(pending << (6 - pending_bits)) & 63];
}

std::optional<Uuid> parse_uuid(std::string_view text) {
  if (text.size() != kUuidDigits) return std::nullopt;
  Uuid id;
  std::size_t filled = 0;
  std::size_t pending = 0;
  int pending_bits = 0;
  for (const char digit : text) {
    const std::size_t value = kBase64Digits.find(digit);
    if (value == std::string_view::npos) return std::nullopt;
    pending = pending << 6 | value;
    pending_bits += 6;
    if (pending_bits < 8) continue;
    pending_bits -= 8;
    id.bytes.at(filled++) = static_cast<std::uint8_t>(pending >> pending_bits);
  }
  return id;
}

}  // namespace brokerlab
