#include "brokerd/io/zookeeper_ports.h"

#include <fmt/core.h>

#include <filesystem>

#include "brokerd/base/text.h"
#include "brokerd/io/common/state_folder.h"
#include "brokerd/io/port_book.h"

namespace brokerlab::io {
namespace {

// It is empty if the user has no state folder. Every call of the system then fails on it.
std::filesystem::path link_of_port(std::int64_t port) {
  const std::optional<std::string> state = state_folder();
  return state ? fmt::format("{}/zookeeper-ports-v1/{}", *state, port) : "";
}

}  // namespace

void note_zookeeper_port(const LabFolder& lab, std::int32_t port) {
  const std::filesystem::path link = link_of_port(port);
  std::error_code ignored;
  std::filesystem::create_directories(link.parent_path(), ignored);
  std::filesystem::remove(link, ignored);
  std::filesystem::create_symlink(lab.path, link, ignored);
}

void forget_zookeeper_port(const LabFolder& lab, std::int32_t port) {
  const std::filesystem::path link = link_of_port(port);
  std::error_code ignored;
  if (std::filesystem::read_symlink(link, ignored) == lab.path)
    std::filesystem::remove(link, ignored);
}

std::optional<LabFolder> lab_at(std::string_view addresses) {
  if (addresses.ends_with('/')) addresses.remove_suffix(1);
  if (addresses.find('/') != std::string_view::npos) return std::nullopt;  // It has a chroot.
  for (const std::string_view address : split(addresses, ',')) {
    const std::vector<std::string_view> parts = split(trim(address), ':');
    if (parts.size() != 2 || (lower_case(parts[0]) != "localhost" && parts[0] != "127.0.0.1"))
      continue;
    const std::int64_t port = parse_integer(parts[1]).value_or(0);
    std::error_code error;
    const LabFolder lab{std::filesystem::read_symlink(link_of_port(port), error)};
    // A link outlives a lab whose processes were killed, but the claim on the port does not.
    if (!error && PortBook(lab).is_kept(static_cast<std::int32_t>(port))) return lab;
  }
  return std::nullopt;
}

}  // namespace brokerlab::io
