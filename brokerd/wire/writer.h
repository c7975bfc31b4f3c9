// Turns a message into bytes, by the same `describe` function that Reader uses.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "brokerd/base/bytes.h"
#include "brokerd/base/uuid.h"
#include "brokerd/wire/big_endian.h"

namespace brokerlab::wire {

// A size and that many bytes, in pieces, so that record batches join it without being copied.
using Frame = std::vector<Bytes>;

class Writer {
 public:
  Writer(std::int16_t version, bool flexible) : version_(version), flexible_(flexible) {}

  [[nodiscard]] std::int16_t version() const { return version_; }
  void set_flexible(bool flexible) { flexible_ = flexible; }

  void field(const std::string& text);
  void field(const std::optional<std::string>& text);
  void field(const Bytes& bytes);  // Never null: some clients take null records for an error.
  void field(const Uuid& id);

  template <class T>
  void field(const T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      write_integer(static_cast<std::uint64_t>(value), sizeof(T));  // NOLINT(*-signed-char-misuse)
    } else {
      T::describe(*this, value);
      if (flexible_) write_tags();
    }
  }

  template <class T>
  void field(const std::vector<T>& items) {
    write_length(static_cast<std::int64_t>(items.size()), sizeof(std::int32_t));
    for (const T& item : items) field(item);
  }

  template <class T>
  void field(const std::optional<std::vector<T>>& items) {
    if (items) return field(*items);
    write_length(-1, sizeof(std::int32_t));
  }

  template <class T>
  void tagged(std::uint32_t tag, const std::optional<T>& value) {
    if (!flexible_ || !value) return;
    Writer inner(version_, true);
    inner.field(*value);
    tags_.emplace_back(tag, inner.finish_text());
  }

  // One or the other, once.
  [[nodiscard]] Frame finish_frame();
  [[nodiscard]] std::string finish_text();  // In one piece, and with no size in front.

 private:
  // Every field of every message calls this. Copies of it there would slow down the build.
  [[gnu::noinline]] void write_integer(std::uint64_t value, std::size_t size);
  void write_varint(std::uint64_t value);
  void write_length(std::int64_t length, std::size_t classic_width);
  void write_tags();
  void cut_piece();

  std::int16_t version_;
  bool flexible_;
  Frame pieces_;
  std::string tail_ = std::string(sizeof(std::int32_t), '\0');  // Begins with room for the size.
  std::vector<std::pair<std::uint32_t, std::string>> tags_;     // Of the struct being written.
};

}  // namespace brokerlab::wire
