#include "lab/cluster/own_file.h"

#include <sys/stat.h>

#include "lab/cluster/files.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {

void write_over_own_kind(const std::string& path, std::string_view contents,
                         bool (*is_own)(std::string_view)) {
  constexpr std::size_t kFirstBytes = 1024;
  struct stat status {};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (exists && (!S_ISREG(status.st_mode) ||
                 (status.st_size > 0 && !is_own(read_file(path, kFirstBytes).value_or(""))))) {
    throw BadUsage(in_quotes(path) + " exists, and ctl did not make it. Choose another name.");
  }
  replace_file(absolute_path(path), contents);
  // The lab's own files are private. This one is the user's, and gets the mode of any other.
  const mode_t mask = ::umask(077);
  ::umask(mask);
  ::chmod(path.c_str(), exists ? status.st_mode & 0777 : 0666 & ~mask);
}

}  // namespace brokerlab::lab
