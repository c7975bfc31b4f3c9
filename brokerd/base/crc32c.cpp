#include "brokerd/base/crc32c.h"

#include <isa-l/crc.h>

namespace brokerlab {

std::uint32_t crc32c(std::string_view bytes) {
  // ISA-L leaves both inversions to its caller, and only reads the buffer.
  auto* buffer = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return ~crc32_iscsi(buffer, static_cast<int>(bytes.size()), ~0U);
}

}  // namespace brokerlab
