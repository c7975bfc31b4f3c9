// The layout of a producer snapshot and of the index of aborted transactions: a version, a checksum
// of the rest, and a list of entries.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/crc32c.h"
#include "brokerd/wire/reader.h"
#include "brokerd/wire/writer.h"

namespace brokerlab {

inline constexpr std::size_t kListCrcAt = 2, kListEntriesAt = 6;

template <class Entry>
[[nodiscard]] std::string format_checked_list(std::int16_t version,
                                              const std::vector<Entry>& entries) {
  wire::Writer writer(version, false);
  writer.field(version);
  writer.field(std::uint32_t{0});
  writer.field(entries);
  std::string text = writer.finish_text();
  wire::store(text.data() + kListCrcAt, crc32c(std::string_view(text).substr(kListEntriesAt)));
  return text;
}

// Nothing if the text is damaged, or has another version.
template <class Entry>
[[nodiscard]] std::optional<std::vector<Entry>> parse_checked_list(std::int16_t version,
                                                                   std::string_view text) {
  wire::Reader reader(Bytes::copy_of(text), version, false);
  std::int16_t found_version = 0;
  std::uint32_t crc = 0;
  std::int32_t count = 0;
  reader.field(found_version);
  reader.field(crc);
  reader.field(count);
  // One by one, because the reader's limit on the length of a list is meant for requests.
  std::vector<Entry> entries;
  while (reader.ok() && std::ssize(entries) < count) reader.field(entries.emplace_back());
  if (!reader.ok() || count < 0 || found_version != version ||
      crc != crc32c(text.substr(kListEntriesAt))) {
    return std::nullopt;
  }
  return entries;
}

}  // namespace brokerlab
