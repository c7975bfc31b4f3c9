// Preambles and checksums.
#include "shm/format.h"

#include <isa-l/crc.h>

#include <cassert>
#include <climits>
#include <stdexcept>

namespace brokerlab::shm {

Preamble Preamble::make(std::string_view magic, std::uint32_t checksum, std::uint32_t version) {
  Preamble preamble{.version = version, .checksum = checksum};
  assert(magic.size() == preamble.magic.size());
  magic.copy(preamble.magic.data(), preamble.magic.size());
  return preamble;
}

void require_format(const MappedFile& file, std::string_view magic, std::uint32_t newest) {
  const auto& preamble = file.at<Preamble>(0);
  if (bytes_of(preamble.magic) != magic) refuse_damaged(file.path(), "its magic number is wrong");
  if (preamble.version == 0 || preamble.version > newest) {
    throw std::runtime_error(file.path() + " has format version " +
                             std::to_string(preamble.version) + ", and this Brokerlab reads " +
                             (newest > 1 ? "1 to " : "") + std::to_string(newest) +
                             ". Use the Brokerlab that made the lab, or start a new lab.");
  }
}

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t before) {
  std::uint32_t state = ~before;
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, INT_MAX);
    // ISA-L only reads the buffer, though its signature lacks the const.
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(part.data()));
    state = crc32_iscsi(data, static_cast<int>(part.size()), state);
    bytes.remove_prefix(part.size());
  }
  return ~state;
}

bool raise_to(Word& word, std::uint64_t value) {
  std::uint64_t seen = word.load();
  while (seen < value) {
    if (word.compare_exchange_weak(seen, value)) return true;
  }
  return false;
}

}  // namespace brokerlab::shm
