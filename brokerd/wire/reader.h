// Fills a message from bytes. A message declares its fields once, in a function `describe` that
// serves this class and Writer alike. After the first error every read gives zero, and ok() is
// false: no caller need check field by field.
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

// Over all arrays of a message. An element of one byte may fill a struct of a hundred, so the
// size of the frame alone is no bound on memory. A message with more is malformed.
inline constexpr std::int64_t kElementsMax = 1'000'000;

class Reader {
 public:
  Reader(Bytes bytes, std::int16_t version, bool flexible)
      : bytes_(std::move(bytes)), version_(version), flexible_(flexible) {}

  [[nodiscard]] std::int16_t version() const { return version_; }
  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] Bytes rest() const { return bytes_.slice(position_, bytes_.size() - position_); }
  void set_flexible(bool flexible) { flexible_ = flexible; }

  void field(std::string& text);
  void field(std::optional<std::string>& text);
  void field(Bytes& bytes);  // Null reads as empty. The result shares the frame's buffer.
  void field(Uuid& id);

  template <class T>
  void field(T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(read_integer(sizeof(T)));
    } else {
      T::describe(*this, value);
      finish_struct();
    }
  }

  template <class T>
  void field(std::optional<std::vector<T>>& items) {
    items.reset();
    if (const std::int64_t count = read_count(); count >= 0) read_items(items.emplace(), count);
  }

  template <class T>
  void field(std::vector<T>& items) {  // Null reads as empty.
    items.clear();
    read_items(items, read_count());
  }

  // Tagged fields come last in their struct, in rising order.
  template <class T>
  void tagged(std::uint32_t tag, std::optional<T>& value) {
    if (!flexible_) return;
    if (!tags_) read_tags();
    for (const auto& [found, bytes] : *tags_) {
      if (found != tag) continue;
      Reader inner(bytes, version_, true);
      inner.field(value.emplace(T{}));
      ok_ = ok_ && inner.ok_;
    }
  }

 private:
  using Tags = std::vector<std::pair<std::uint32_t, Bytes>>;

  template <class T>
  void read_items(std::vector<T>& items, std::int64_t count) {
    for (std::int64_t i = 0; i < count && ok_; ++i) field(items.emplace_back());
  }

  // Every field of every message calls these two. Copies of them there would slow down the build.
  [[gnu::noinline]] std::uint64_t read_integer(std::size_t size);
  [[gnu::noinline]] void finish_struct();
  const char* take(std::size_t size);
  Bytes take_slice(std::int64_t size);
  std::uint32_t read_varint();
  std::int64_t read_length(std::size_t classic_width);  // -1 is null.
  std::int64_t read_count();
  void spend_elements(std::int64_t count);
  void read_tags();

  Bytes bytes_;
  std::size_t position_ = 0;
  std::int16_t version_;
  bool flexible_;
  bool ok_ = true;
  std::int64_t elements_left_ = kElementsMax;
  std::optional<Tags> tags_;  // Of the struct being read, once reached.
};

}  // namespace brokerlab::wire
