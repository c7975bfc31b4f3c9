// Reads a zip or tar archive that nobody trusts. Nothing is unpacked to the disk, so no path or
// link in it can reach a file of the teacher's.
#pragma once
#include <functional>
#include <string>
#include <string_view>

#include "lab/classroom/answers/limits.h"

namespace brokerlab::lab {

struct ArchiveEntry {
  std::string path;
  std::string bytes;
  std::string problem;  // If it is not empty, it says why `bytes` could not be read.
};

struct ArchiveSource {
  std::string path;        // A file's path, or empty.
  std::string_view bytes;  // The whole archive, if there is no path.
};

[[nodiscard]] bool has_archive_ending(std::string_view name);

// Calls `take` for each entry whose path is `wanted`, but not for folders. Throws BadUsage if the
// archive is damaged, or if it exceeds the limits.
void read_archive(const ArchiveSource& source, const ArchiveLimits& limits,
                  const std::function<bool(const std::string&)>& wanted,
                  const std::function<void(ArchiveEntry)>& take);

}  // namespace brokerlab::lab
