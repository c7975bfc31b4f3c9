// What a fuzz target is, and what the targets share. docs/testing.md says how to run them.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/bytes.h"

namespace brokerlab::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  // Makes it known by `name`.
  Target(const char* name, void (*run)(std::string_view input), Seeds (*seeds)()) noexcept;

  std::string_view name;
  void (*run)(std::string_view input);
  Seeds (*seeds)();
};

// A property that fails is a finding, as a crash is.
void require(bool holds, const char* property);

// Takes the first byte off. In a target with several parsers it says which one gets the rest.
[[nodiscard]] unsigned take_byte(std::string_view& input);
[[nodiscard]] std::string with_byte(unsigned byte, std::string_view rest);

// Several files or messages as one input. They have a mark between them and no sizes, so that a
// mutation may change the length of one.
[[nodiscard]] std::string join_parts(const std::vector<std::string>& parts);
[[nodiscard]] std::vector<std::string> split_parts(std::string_view input);

// Gives each whole batch the right checksum, which no mutation would hit upon.
void mend_batches(std::span<char> batches);
[[nodiscard]] Bytes sample_batch(int codec = 0, std::int64_t producer_id = -1);

// An empty folder, the same one each time.
[[nodiscard]] std::string fresh_folder();
void write_file(const std::string& path, std::string_view contents);

}  // namespace brokerlab::fuzz
