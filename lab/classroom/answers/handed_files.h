// Reads the files, folders and archives that the teacher names.
#pragma once
#include <string>
#include <vector>

#include "lab/command/console.h"

namespace brokerlab::lab {

struct HandedFile {
  std::string path;  // From the folder or archive that was named, if just one was.
  std::string text;
  std::string problem;  // If it is not empty, it says why there is no text.
  // It has no text. It is there so that a student with no file worth reading still gets a row.
  bool is_folder = false;
};

// A folder is searched at any depth. What a system adds, such as .DS_Store, is left out, and so are
// the files and folders whose absolute paths are in `own_paths`. Throws BadUsage if a path is
// missing, or if there are too many files.
[[nodiscard]] std::vector<HandedFile> read_handed_files(const std::vector<std::string>& paths,
                                                        const std::vector<std::string>& own_paths,
                                                        Console& console);

}  // namespace brokerlab::lab
