// The result of playing a script, and the reports that are made of it. No I/O.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/time.h"
#include "lab/command/console.h"

namespace brokerlab::lab {

// An `expect`, `fails`, `app wait` or `app stop`, or any other line if it went wrong.
struct Check {
  enum class Result {
    kPassed,
    kFailed,
    kError,
    kUnreached
  };  // An error is a problem of the script or the lab, and not of the cluster.
  int line = 0;
  std::string text;
  Result result = Result::kUnreached;
  std::string message;
  Duration took{};
};

// The audits of every topic, added up.
struct Damage {
  std::int64_t sent = 0;
  std::int64_t acked = 0;
  std::int64_t failed = 0;
  std::optional<std::int64_t> lost = 0;  // These two are unknown while a partition cannot be read.
  std::optional<std::int64_t> duplicated = 0;
  std::int64_t unavailable = 0;
  Duration downtime{};  // The longest downtime of any partition.
};

// An `ask`, and what the cluster showed to be true.
struct AnsweredQuestion {
  int line = 0;
  std::string question;
  std::string answer;
  std::optional<bool> right;  // Nothing if no prediction was marked.
};

struct ScriptOutcome {
  std::string script;
  std::string variant;  // "acks=1", under --with.
  std::vector<Check> checks;
  std::optional<Damage> damage;
  std::string output;  // What the user's own programs have printed last.
  std::vector<AnsweredQuestion> answers;

  [[nodiscard]] const Check* failure() const;  // The first failure.
};

// A report in JUnit's format, which CI systems read. It has a test suite for each outcome.
[[nodiscard]] std::string junit_xml(const std::vector<ScriptOutcome>& outcomes);
void write_junit_report(const std::string& path, const std::vector<ScriptOutcome>& outcomes);
// A column for each outcome, with the answers to the script's questions and then the damage.
[[nodiscard]] std::string side_by_side(const Console& console,
                                       const std::vector<ScriptOutcome>& outcomes);
[[nodiscard]] Json outcome_json(const ScriptOutcome& outcome);

}  // namespace brokerlab::lab
