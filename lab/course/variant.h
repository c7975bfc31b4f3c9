// Which variant of a challenge a student has. The seed decides each `pick` of the set-up.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lab/command/command.h"

namespace brokerlab::lab {

struct Variant {
  std::uint64_t seed = 0;
  std::string student;  // The ID from which the seed was computed, if any.
};

// It is the same for "Zoë" and " ZOË", whether the ë is stored as one character or as two.
[[nodiscard]] std::string folded_name(std::string_view name);

// It folds the ID first. Answers that were handed in depend on this function, so it must give the
// same seeds in every release.
[[nodiscard]] Variant variant_of_student(std::string_view id);

[[nodiscard]] Variant drawn_variant();  // At random.

[[nodiscard]] Parameter student_option(std::string summary);  // --student
// The variant that --seed or --student names. Throws BadUsage if both are given.
[[nodiscard]] std::optional<Variant> chosen_variant(const Arguments& arguments);

}  // namespace brokerlab::lab
