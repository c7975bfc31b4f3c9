// POSIX calls and Boost.Interprocess behind files.h.
#include "shm/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <boost/interprocess/mapped_region.hpp>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include "shm/descriptor.h"

namespace brokerlab::shm {
namespace {

namespace ipc = boost::interprocess;

[[noreturn]] void fail(const char* action, const std::string& path, int error = errno) {
  throw std::system_error(error, std::generic_category(),
                          std::string("cannot ") + action + " " + path);
}

Descriptor open_private(const std::string& path, int flags) {
  return Descriptor(::open(path.c_str(), flags | O_CLOEXEC, 0600));
}

// Boost's file_mapping would open the name again, and by then it may be gone.
struct Mappable {
  int descriptor;
  [[nodiscard]] ipc::mapping_handle_t get_mapping_handle() const { return {descriptor, false}; }
};

}  // namespace

MappedFile::MappedFile(std::string path, int descriptor, std::size_t size)
    : path_(std::move(path)), size_(size) {
  if (size == 0) return;
  try {
    region_ = std::make_shared<ipc::mapped_region>(Mappable{descriptor}, ipc::read_write, 0, size);
  } catch (const ipc::interprocess_exception& error) {
    fail("map", path_, error.get_native_error());
  }
  data_ = static_cast<char*>(region_->get_address());
}

MappedFile MappedFile::create(const std::string& path, std::size_t size) {
  const Descriptor file = open_private(path, O_RDWR | O_CREAT | O_EXCL);
  if (!file.is_open()) fail("create", path);
  int error = EINTR;
  while (error == EINTR) error = posix_fallocate(file.get(), 0, static_cast<off_t>(size));
  if (error != 0) {
    remove_file(path);
    fail("reserve space for", path, error);
  }
  return {path, file.get(), size};
}

std::optional<MappedFile> MappedFile::open(const std::string& path) {
  const Descriptor file = open_private(path, O_RDWR);
  if (!file.is_open() && errno == ENOENT) return std::nullopt;
  struct stat status {};
  if (!file.is_open() || fstat(file.get(), &status) != 0) fail("open", path);
  return MappedFile(path, file.get(), static_cast<std::size_t>(status.st_size));
}

void MappedFile::require(std::uint64_t offset, std::uint64_t length) const {
  if (!holds(offset, length)) refuse_damaged(path_, "it is cut short");
}

std::string_view MappedFile::bytes(std::uint64_t offset, std::uint64_t length) const {
  require(offset, length);
  return {data_ + offset, length};
}

void MappedFile::sync() const {
  if (!region_->flush(0, 0, /*async=*/false)) fail("sync", path_);
}

bool MappedFile::rename(const std::string& path) {
  if (std::rename(path_.c_str(), path.c_str()) != 0) {
    if (errno == ENOENT) return false;
    fail("rename", path_);
  }
  path_ = path;
  return true;
}

void refuse_damaged(const std::string& path, std::string_view damage) {
  throw std::runtime_error(path + " is damaged: " + std::string(damage) +
                           ". Restore the lab from a copy, or delete it and start a new one.");
}

void make_folder(const std::string& path) {
  if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) fail("make the folder", path);
}

std::string make_unique_folder(const std::string& prefix) {
  std::string path = prefix + "XXXXXX";
  if (mkdtemp(path.data()) == nullptr) fail("make the folder", path);
  return path;
}

void sync_folder(const std::string& path) {
  const Descriptor folder = open_private(path, O_RDONLY | O_DIRECTORY);
  // EINVAL is from a file system that cannot sync a folder.
  if (!folder.is_open() || (fsync(folder.get()) != 0 && errno != EINVAL)) fail("sync", path);
}

void rename_folder_if_free(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) == 0 || errno == ENOTEMPTY || errno == EEXIST) return;
  fail("rename", from);
}

void link_if_free(const std::string& from, const std::string& to) {
  if (link(from.c_str(), to.c_str()) != 0 && errno != EEXIST) fail("create", to);
}

namespace {

// False, with errno set, if the folder cannot be read.
bool list_folder(const std::string& folder, std::string_view prefix,
                 std::vector<std::string>& names) {
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return false;
  while (const dirent* entry = readdir(listing)) {
    const std::string_view name = entry->d_name;
    if (name.starts_with(prefix) && name != "." && name != "..") names.emplace_back(name);
  }
  closedir(listing);
  return true;
}

std::vector<std::int64_t> numbers_after(const std::vector<std::string>& names, std::size_t skip) {
  std::vector<std::int64_t> numbers;
  for (const std::string& name : names) {
    std::int64_t number = 0;
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + skip, end, number);
    if (parsed.ec == std::errc{} && parsed.ptr == end) numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

}  // namespace

std::vector<std::string> names_in(const std::string& folder, std::string_view prefix) {
  std::vector<std::string> names;
  if (!list_folder(folder, prefix, names) && errno != ENOENT) fail("list", folder);
  return names;
}

std::vector<std::int64_t> numbers_in(const std::string& folder, std::string_view prefix) {
  return numbers_after(names_in(folder, prefix), prefix.size());
}

std::string path_in(const std::string& folder, std::string_view name) {
  return folder + '/' + std::string(name);
}

std::string numbered_path(const std::string& folder, std::string_view prefix,
                          std::uint64_t number) {
  return path_in(folder, prefix) + std::to_string(number);
}

void remove_file(const std::string& path) { unlink(path.c_str()); }

void remove_numbered_below(const std::string& folder, std::string_view prefix,
                           std::uint64_t limit) {
  std::vector<std::string> names;
  list_folder(folder, prefix, names);
  for (const std::uint64_t number : numbers_after(names, prefix.size())) {
    if (number < limit) remove_file(numbered_path(folder, prefix, number));
  }
}

void remove_flat_folder(const std::string& path) {
  std::vector<std::string> names;
  list_folder(path, "", names);
  for (const std::string& name : names) remove_file(path_in(path, name));
  rmdir(path.c_str());
}

}  // namespace brokerlab::shm
