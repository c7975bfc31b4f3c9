// libFuzzer's way in. One program holds all targets, and run.py starts it in an empty folder:
// BROKERLAB_FUZZ names the target, and with none it prints their names.
#include "tests/fuzz/target.h"

#include <fmt/core.h>
#include <sys/time.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "brokerd/log/records.h"

namespace brokerlab::fuzz {
namespace {

constexpr std::string_view kPartMark = "<|>";
// More is a hang. libFuzzer's own limit goes by the wall clock, which a busy machine would trip.
constexpr int kCpuSecondsPerInputMax = 30;

std::map<std::string_view, const Target*>& targets() {
  static std::map<std::string_view, const Target*> known;
  return known;
}

const Target& chosen_target() {
  const char* name = std::getenv("BROKERLAB_FUZZ");
  if (name != nullptr && targets().contains(name)) return *targets().at(name);
  for (const auto& [known, target] : targets()) fmt::print("{}\n", known);
  std::exit(name == nullptr ? 0 : 2);
}

void write_seeds(const Target& target, const std::string& folder) {
  int number = 0;
  for (const std::string& seed : target.seeds()) {
    write_file(fmt::format("{}/seed-{}", folder, ++number), seed);
  }
}

}  // namespace

Target::Target(const char* name, void (*run)(std::string_view), Seeds (*seeds)()) noexcept
    : name(name), run(run), seeds(seeds) {
  targets()[name] = this;
}

void require(bool holds, const char* property) {
  if (holds) return;
  fmt::print(stderr, "This does not hold: {}\n", property);
  std::abort();
}

unsigned take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return byte;
}

std::string with_byte(unsigned byte, std::string_view rest) {
  return static_cast<char>(byte) + std::string(rest);
}

std::string join_parts(const std::vector<std::string>& parts) {
  std::string input;
  for (const std::string& part : parts) input.append(part).append(kPartMark);
  return input;
}

std::vector<std::string> split_parts(std::string_view input) {
  std::vector<std::string> parts;
  while (!input.empty()) {
    const std::size_t size = parts.emplace_back(input.substr(0, input.find(kPartMark))).size();
    input.remove_prefix(std::min(input.size(), size + kPartMark.size()));
  }
  return parts;
}

void mend_batches(std::span<char> batches) {
  while (const auto header = parse_batch_header({batches.data(), batches.size()})) {
    if (header->size > std::ssize(batches)) return;
    write_batch_header(batches.data(), *header);
    batches = batches.subspan(header->size);
  }
}

Bytes sample_batch(int codec, std::int64_t producer_id) {
  return build_batch({.attributes = static_cast<std::int16_t>(codec),
                      .producer_id = producer_id,
                      .producer_epoch = 0,
                      .base_sequence = 0},
                     {{Offset{0}, 10, "key", "value", {{"name", "text"}}}, {Offset{1}, 11, "key"}});
}

std::string fresh_folder() {
  std::filesystem::remove_all("fuzz-scratch");
  std::filesystem::create_directory("fuzz-scratch");
  return "fuzz-scratch";
}

void write_file(const std::string& path, std::string_view contents) {
  std::ofstream(path, std::ios::binary) << contents;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const Target& target = chosen_target();
  if (const char* folder = std::getenv("BROKERLAB_FUZZ_SEEDS")) write_seeds(target, folder);
  std::signal(SIGVTALRM, [](int /*signal*/) { std::abort(); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Target& target = chosen_target();
  const itimerval limit{.it_value = {kCpuSecondsPerInputMax, 0}};
  setitimer(ITIMER_VIRTUAL, &limit, nullptr);
  target.run({reinterpret_cast<const char*>(data), size});
  const itimerval none{};
  setitimer(ITIMER_VIRTUAL, &none, nullptr);
  return 0;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace brokerlab::fuzz
