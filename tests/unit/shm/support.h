// What the tests of shm/ share: a scratch folder, short ways to write operations, and properties.
#pragma once
#include <rapidcheck.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "shm/boot.h"
#include "shm/registry.h"
#include "tests/catch.h"

namespace brokerlab::shm::test {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

inline constexpr EventId kNoCause = EventId::kNone;
inline constexpr SessionId kNoSession = SessionId::kNone;

// In memory where there is such a place, so that thousands of syncs take no time on any disk.
class Scratch {
 public:
  Scratch() {
    root_ = "/dev/shm/brokerlab-test-XXXXXX";
    if (mkdtemp(root_.data()) != nullptr) return;
    root_ = make_unique_folder(fs::temp_directory_path() / "brokerlab-test-");
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
  }

  [[nodiscard]] std::string folder() const { return root_ + "/shm"; }
  [[nodiscard]] std::string home(const Options& options = {}) const {
    return boot_folder(folder(), options);
  }

 private:
  std::string root_;
};

inline Op create(std::string path, std::string data = "") {
  return {.kind = Op::Kind::kCreate, .path = std::move(path), .data = std::move(data)};
}
inline Op ephemeral(std::string path) {
  return {.kind = Op::Kind::kCreate, .path = std::move(path), .ephemeral = true};
}
inline Op sequential(std::string path) {
  return {.kind = Op::Kind::kCreate, .path = std::move(path), .sequential = true};
}
inline Op set(std::string path, std::string data, std::int32_t version = kAnyVersion) {
  return {Op::Kind::kSet, std::move(path), std::move(data), version};
}
inline Op erase(std::string path, std::int32_t version = kAnyVersion) {
  return {.kind = Op::Kind::kDelete, .path = std::move(path), .version = version};
}
inline Op check(std::string path, std::int32_t version) {
  return {.kind = Op::Kind::kCheck, .path = std::move(path), .version = version};
}

inline void must(Registry& registry, std::vector<Op> ops, SessionId session = kNoSession) {
  const Outcome outcome = registry.multi(session, std::move(ops), kNoCause);
  REQUIRE(name_of(outcome.code) == "OK");
}

inline std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void write_file(const std::string& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

// The message of the std::runtime_error that `action` throws, or nothing.
template <typename Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

inline bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

// Fixed, unless BROKERLAB_TEST_SEED gives another.
inline std::uint32_t seed() {
  const char* chosen = std::getenv("BROKERLAB_TEST_SEED");
  return chosen == nullptr ? 1 : static_cast<std::uint32_t>(std::stoul(chosen));
}

template <typename Property>
void require_property(int cases, Property property) {
  const rc::detail::TestParams parameters{.seed = seed(), .maxSuccess = cases};
  const auto result =
      rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata{}, parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  INFO("seed " << seed() << ": " << report.str());
  REQUIRE(result.template is<rc::detail::SuccessResult>());
}

}  // namespace brokerlab::shm::test
