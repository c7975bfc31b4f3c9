// A student's attempt at a challenge. It is kept in the lab's folder, because each thing that the
// student types is a process of its own.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/course/challenge.h"
#include "lab/course/mystery.h"

namespace brokerlab::lab {

struct Attempt {
  Challenge challenge;
  std::uint64_t seed = 0;
  bool open = true;  // The student has the cluster, under the challenge's rules.
  bool passed = false;
  bool saw_solution = false;
  std::int64_t hints_seen = 0;
  std::string brief;                       // What the set-up said, a line for each `say`.
  std::string hidden;                      // The hidden commands as they ran, a line each.
  Variables variables;                     // As the set-up left them.
  Properties replies;                      // The student's replies to the questions.
  std::optional<ClusterMode> chosen_mode;  // From --mode.
  std::string student;                     // From --student.

  [[nodiscard]] std::vector<ChallengeLine> select(ChallengeLine::Kind kind) const {
    return challenge.select(kind, variables);
  }
  [[nodiscard]] std::vector<std::string> allowed() const;  // The `allow` lines, for showing.
  [[nodiscard]] std::vector<MysteryQuestion> questions() const;
  [[nodiscard]] std::vector<std::string> unanswered() const;  // The form of each reply.
  [[nodiscard]] std::string restart_command() const;
};

[[nodiscard]] std::string challenge_folder(const std::string& lab_folder);
[[nodiscard]] std::optional<Attempt> read_attempt(const Context& context);
[[nodiscard]] Attempt present_attempt(const Context& context);  // Throws Refused if there is none.
void write_attempt(const std::string& lab_folder, const Attempt& attempt);

// Plays the set-up unseen in the lab of `context`, which has a seed and no brokers yet.
[[nodiscard]] Attempt begin_attempt(Context& context, Challenge challenge,
                                    std::string student = "");
// Stores replies of the form KEY=VALUE, which cannot be changed later. After the last one that is
// due, nothing is concealed. It throws BadUsage for a malformed reply and Refused for a changed
// reply, and then stores none.
void take_replies(Context& context, Attempt& attempt, const std::vector<std::string>& words);
// After this call the rules no longer apply, and nothing is concealed.
void close_attempt(const std::string& lab_folder, Attempt& attempt);

}  // namespace brokerlab::lab
