// Mapped files and the folders that hold them, all private to their user.
//
// Any participant may unlink a file that has been superseded, so a missing file is an ordinary
// result here. Every other failure throws std::runtime_error, with the path and the cause.
#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace boost::interprocess {
class mapped_region;
}

namespace brokerlab::shm {

// Copies share the mapping, which outlives the file's name and holds no descriptor.
class MappedFile {
 public:
  // A new file of zeros with all its blocks reserved: a full disk is met here, and not as SIGBUS.
  [[nodiscard]] static MappedFile create(const std::string& path, std::size_t size);
  [[nodiscard]] static std::optional<MappedFile> open(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t length) const {
    return offset <= size_ && length <= size_ - offset;
  }
  // These two refuse the file if it is too short.
  [[nodiscard]] std::string_view bytes(std::uint64_t offset, std::uint64_t length) const;
  template <typename T>
  [[nodiscard]] T& at(std::uint64_t offset) const {
    require(offset, sizeof(T));
    return *reinterpret_cast<T*>(data_ + offset);
  }

  void sync() const;
  [[nodiscard]] bool rename(const std::string& path);  // False if it has been unlinked.

 private:
  MappedFile(std::string path, int descriptor, std::size_t size);
  void require(std::uint64_t offset, std::uint64_t length) const;

  std::string path_;
  std::shared_ptr<boost::interprocess::mapped_region> region_;
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

[[noreturn]] void refuse_damaged(const std::string& path, std::string_view damage);

void make_folder(const std::string& path);  // Not its parent, which may be a purged lab.
[[nodiscard]] std::string make_unique_folder(const std::string& prefix);
void sync_folder(const std::string& path);
// Each is atomic, and does nothing if the new name is taken.
void rename_folder_if_free(const std::string& from, const std::string& to);
void link_if_free(const std::string& from, const std::string& to);

// The names in a folder that begin with `prefix`, and the numbers that follow it in such names.
[[nodiscard]] std::vector<std::string> names_in(const std::string& folder, std::string_view prefix);
[[nodiscard]] std::vector<std::int64_t> numbers_in(const std::string& folder,
                                                   std::string_view prefix);
[[nodiscard]] std::string path_in(const std::string& folder, std::string_view name);
[[nodiscard]] std::string numbered_path(const std::string& folder, std::string_view prefix,
                                        std::uint64_t number);

// Removal never reports an error: what is left now is removed another time.
void remove_file(const std::string& path);
void remove_numbered_below(const std::string& folder, std::string_view prefix, std::uint64_t limit);
void remove_flat_folder(const std::string& path);

}  // namespace brokerlab::shm
