// Small files and folders. A failure throws std::runtime_error with the path and the cause.
#pragma once
#include <climits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shm/descriptor.h"

namespace brokerlab::lab {

// Throws "Cannot ACTION PATH: CAUSE.", with the cause from errno.
[[noreturn]] void throw_system_error(std::string_view action, const std::string& path);

[[nodiscard]] bool path_exists(const std::string& path);
[[nodiscard]] std::string absolute_path(const std::string& path);  // It need not exist.
// Nothing if there is no such file. Whatever lies past `bytes_max` is left unread.
[[nodiscard]] std::optional<std::string> read_file(const std::string& path,
                                                   std::size_t bytes_max = std::string::npos);
// A reader sees the old contents or the new, never a part.
void replace_file(const std::string& path, std::string_view contents);
// A file that replace_file is writing, or was when it was killed.
[[nodiscard]] inline bool is_draft(std::string_view name) { return name.ends_with('~'); }

// Sorted names. None if there is no such folder.
[[nodiscard]] std::vector<std::string> list_folder(const std::string& path);
// Makes a folder that is private to the user, and at most `parents_max` of its missing parents.
// Inside a lab there must be a limit, or a command could bring back the folder of a lab that has
// just been purged.
void make_folder(const std::string& path, int parents_max = INT_MAX);
void remove_tree(const std::string& path);  // Links are removed, not followed.

}  // namespace brokerlab::lab
