// What the tap's files have in common. One process writes a file while others read it, with no
// lock, so each struct is copied in whole 8-byte words.
#pragma once
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <type_traits>

#include "shm/format.h"

namespace brokerlab::io {

inline constexpr std::size_t kTapHeaderBytes = 64;

// The last word is written last and read first.
template <class Struct>
void store_words(const shm::MappedFile& file, std::size_t offset, const Struct& value) {
  static_assert(std::has_unique_object_representations_v<Struct>);
  constexpr std::size_t kWords = sizeof(Struct) / sizeof(shm::Word);
  const auto words = std::bit_cast<std::array<std::uint64_t, kWords>>(value);
  auto& slot = file.at<std::array<shm::Word, kWords>>(offset);
  for (std::size_t i = 0; i < kWords; ++i) slot[i].store(words[i], std::memory_order_release);
}

template <class Struct>
[[nodiscard]] Struct load_words(const shm::MappedFile& file, std::size_t offset) {
  constexpr std::size_t kWords = sizeof(Struct) / sizeof(shm::Word);
  std::array<std::uint64_t, kWords> words{};
  const auto& slot = file.at<std::array<shm::Word, kWords>>(offset);
  for (std::size_t i = kWords; i-- > 0;) words[i] = slot[i].load(std::memory_order_acquire);
  return std::bit_cast<Struct>(words);
}

// A new file with its preamble, under a name that no reader looks for. Rename it when it is whole.
[[nodiscard]] inline shm::MappedFile draft_tap_file(const std::string& folder,
                                                    const std::string& name, std::size_t size,
                                                    std::string_view magic) {
  const std::string draft = shm::path_in(folder, "draft-" + name);
  shm::remove_file(draft);
  shm::MappedFile file = shm::MappedFile::create(draft, size);
  file.at<shm::Preamble>(0) = shm::Preamble::make(magic, 0);
  return file;
}

// Nothing if the file is missing. A crash of the host can leave a file that is empty or all zeros,
// and that counts as missing. A file of another format throws std::runtime_error.
[[nodiscard]] inline std::optional<shm::MappedFile> open_tap_file(const std::string& path,
                                                                  std::string_view magic) {
  auto file = shm::MappedFile::open(path);
  if (!file || file->size() < kTapHeaderBytes || file->at<shm::Preamble>(0).version == 0) {
    return std::nullopt;
  }
  shm::require_format(*file, magic);
  return file;
}

}  // namespace brokerlab::io
