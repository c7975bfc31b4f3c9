// What can differ between two students' copies of a challenge, worked out with no cluster.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lab/course/attempt.h"

namespace brokerlab::lab {

inline constexpr std::size_t kListedVariantsMax = 100;

// What the seed picks, as in "sick=2 cut=peers". It is empty if the challenge has no `pick`.
[[nodiscard]] std::string picks_of(const Challenge& challenge, ClusterMode mode,
                                   std::uint64_t seed);
// The lowest seed of each variant, for at most kListedVariantsMax of them.
[[nodiscard]] std::vector<std::uint64_t> seeds_of_variants(const Challenge& challenge,
                                                           ClusterMode mode);

// The mode that its `up` asks for, if it does. An answer cannot choose another.
[[nodiscard]] std::optional<ClusterMode> required_mode(const Challenge& challenge);

// Sentences for a student whom the grader may give another variant or mode. It may be empty.
[[nodiscard]] std::string grading_advice(const Attempt& attempt, ClusterMode mode);

}  // namespace brokerlab::lab
