// The truth about the one consumer group of the judge's stories. It is read from the coordinators'
// own objects, and from what the model clients were told.
#pragma once
#include <optional>

#include "lab/explain/why/finding.h"
#include "lab/search/seeded/why/truth.h"

namespace brokerlab::sim {

inline constexpr const char* kJudgedGroup = "g";  // It reads the topic t.

[[nodiscard]] bool holds_of_group(const Truth& truth, const lab::claim::OfGroup& that);
[[nodiscard]] std::optional<Trouble> group_trouble_in(const lab::claim::OfGroup& that);

[[nodiscard]] bool says_that_group_must_stop(const lab::Explanation& answer);
// When the first was accepted, if the finding tells of lost commits.
[[nodiscard]] std::optional<Instant> first_lost_commit(const lab::Finding& finding);

// True if a client was told of a commit that the coordinator does not have.
[[nodiscard]] bool has_lost_commits(const Truth& truth);

// A line that succeeds if a new member can join the group and read its share to the end.
inline constexpr const char* kGroupProbe = "consume t --group g --timeout 12session";

}  // namespace brokerlab::sim
