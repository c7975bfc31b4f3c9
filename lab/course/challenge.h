// A parsed challenge file. It sets up a cluster, hands it to the student at `student`, and then
// judges.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "lab/script/script.h"

namespace brokerlab::lab {

// Its texts still hold their variables, which get values only when the set-up runs.
struct ChallengeLine {
  enum class Kind {
    kStep,      // A line of any script.
    kHidden,    // hidden STEP
    kAllow,     // allow TEXT
    kCheck,     // check TEXT else COMPLAINT, with `text` made into a step.
    kAlways,    // check always ..., likewise.
    kAnswer,    // check answer TEXT else COMPLAINT
    kHint,      // hint TEXT
    kSolution,  // A line below `solution`.
  };
  Kind kind = Kind::kStep;
  int number = 0;
  bool judges = false;  // It is a check, or a step below `student`.
  std::string guard;    // "when NAME=VALUE ", or empty.
  std::string text;
  std::string complaint;
  // If one check of a challenge has --points, then all its checks have points: 1 by default.
  std::optional<double> points;

  [[nodiscard]] bool is_check() const { return judges && kind != Kind::kStep; }
  [[nodiscard]] bool applies(const Variables& variables) const;
};

struct Challenge {
  Script script;
  Heading heading;
  std::vector<ChallengeLine> lines;

  // Those of one kind whose `when` holds.
  [[nodiscard]] std::vector<ChallengeLine> select(ChallengeLine::Kind kind,
                                                  const Variables& variables) const;
};

// These throw BadUsage, with FILE:LINE for each mistake. A built-in challenge's bare name means
// that challenge, even if a file has that name.
[[nodiscard]] Challenge parse_challenge(Script script);
[[nodiscard]] Challenge load_challenge(const std::string& name);

[[nodiscard]] Heading challenge_heading(const Script& script);
[[nodiscard]] std::vector<Script> built_in_challenges();

// A line that means the same to `parse_challenge`, and that a person cannot read at a glance.
[[nodiscard]] std::string obscured_line(std::string_view line);

// Text that reads back as the same lines, with the same numbers.
[[nodiscard]] std::string source_text(const std::vector<SourceLine>& lines);
// The solution as an answer that a student could hand in, with the set-up's variables filled in.
[[nodiscard]] std::vector<SourceLine> solution_of(const Challenge& challenge,
                                                  const Variables& variables);

}  // namespace brokerlab::lab
