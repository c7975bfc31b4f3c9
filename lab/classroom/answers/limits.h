// The limits on what students hand in. They are far above what an honest answer needs.
#pragma once
#include <cstddef>

#include "lab/course/answer_limits.h"

namespace brokerlab::lab {

// Of a file that holds more than the text: a document with pictures, or a student's own archive.
inline constexpr std::size_t kHandedFileBytesMax = 20'000'000;
inline constexpr std::size_t kHandedPathBytesMax = 1'000;

struct ArchiveLimits {
  std::size_t entries;
  std::size_t unpacked_bytes;
};
inline constexpr ArchiveLimits kDownloadLimits{10'000, 1'000'000'000};
inline constexpr ArchiveLimits kInnerArchiveLimits{1'000, kHandedFileBytesMax};
// Of all the folders and archives of one `grade` together.
inline constexpr std::size_t kHandedFilesMax = 20'000;
inline constexpr std::size_t kHandedTextBytesMax = 100'000'000;

}  // namespace brokerlab::lab
