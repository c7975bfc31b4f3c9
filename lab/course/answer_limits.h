// What an untrusted answer may not do, whatever the exercise allows. A link of the page has the
// same limits.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lab/cluster/snapshot.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

inline constexpr std::size_t kAnswerBytesMax = 100'000;  // Of an answer's text.
inline constexpr std::size_t kAnswerLinesMax = 1'000;    // Of the commands that are found in it.
inline constexpr std::int64_t kGradedDiskBytesMax = 100'000'000;
inline constexpr std::int64_t kGradedBrokersMax = 9;  // Unless the exercise itself starts more.
inline constexpr std::int64_t kGradedPartitionsMax = 200;
inline constexpr std::int64_t kGradedLoadsMax = 4;
inline constexpr std::int64_t kGradedRecordsMax = 100'000;  // The limit for one `produce`.
// The limit for one load, in records a second.
inline constexpr std::int64_t kGradedRateMax = 1'000;

// Each of these returns the reason why the command is not allowed, or nothing. The first needs no
// cluster and no value of a variable.
[[nodiscard]] std::optional<std::string> reach_beyond_lab(const Command& command,
                                                          const Arguments& arguments);
[[nodiscard]] std::optional<std::string> excess_of(const Command& command,
                                                   const Arguments& arguments,
                                                   const Snapshot& cluster, std::int64_t loads,
                                                   std::string_view who = "An answer");

// The KEY=VALUE words with which the command changes a broker's settings.
[[nodiscard]] std::vector<std::string> broker_settings_in(const Command& command,
                                                          const Arguments& arguments);
// False for a broker's setting that is a path, an address or its identity, or is unknown.
[[nodiscard]] bool stays_in_lab(const std::string& name);

}  // namespace brokerlab::lab
