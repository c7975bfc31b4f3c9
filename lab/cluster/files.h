// Small files and folders. A failure throws std::runtime_error with the path and the cause.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace brokerlab::lab {

[[nodiscard]] bool path_exists(const std::string& path);
[[nodiscard]] std::string absolute_path(const std::string& path);  // It need not exist.
// Nothing if there is no such file.
[[nodiscard]] std::optional<std::string> read_file(const std::string& path);
// A reader sees the old contents or the new, never a part.
void replace_file(const std::string& path, std::string_view contents);

// Sorted names. None if there is no such folder.
[[nodiscard]] std::vector<std::string> list_folder(const std::string& path);
void make_folder(const std::string& path);  // With its parents, private to the user.
void remove_tree(const std::string& path);  // Links are removed, not followed.

}  // namespace brokerlab::lab
