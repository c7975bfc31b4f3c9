#include "lab/course/picks.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/script/modes.h"

namespace brokerlab::lab {
namespace {

// Of 100 equally likely variants, this many seeds miss one less than once in a million times.
constexpr std::uint64_t kTriedSeedsMax = 2'000;

bool is_let_line(const ChallengeLine& line) {
  return (line.kind == ChallengeLine::Kind::kStep || line.kind == ChallengeLine::Kind::kHidden) &&
         first_word(line.text) == "let";
}

bool has_pick(const Challenge& challenge) {
  return std::ranges::any_of(challenge.lines, [](const ChallengeLine& line) {
    return is_let_line(line) && lower_case(line.text).find("pick ") != std::string::npos;
  });
}

}  // namespace

// This draws as `Player::let` does. The set-up and the judging each have a player of their own.
std::string picks_of(const Challenge& challenge, ClusterMode mode, std::uint64_t seed) {
  Variables variables = {{kModeVariable, mode_name(mode)}};
  std::vector<std::string> picks;
  bool has_read_the_cluster = false;
  for (const bool judges : {false, true}) {
    std::mt19937_64 random(seed);
    for (const ChallengeLine& line : challenge.lines) {
      if (line.judges != judges || !is_let_line(line)) continue;
      // With no cluster, we cannot follow a pick that depends on what a `get` has found.
      if (has_read_the_cluster && !line.guard.empty() && has_pick(challenge)) {
        return fmt::format("seed {}", seed);
      }
      try {
        const Step step = parse_step(line.guard + line.text, variables);
        if (step.kind == Step::Kind::kLetGet) {
          variables[step.name] = std::string(1, kValueToCome);
          has_read_the_cluster = true;
        }
        if (step.kind != Step::Kind::kLet) continue;
        const std::size_t choice = random() % step.choices.size();
        const std::string& value = variables[step.name] = step.choices[choice];
        const bool is_known = value.find(kValueToCome) == std::string::npos;
        if (step.choices.size() == 1) continue;
        picks.push_back(step.name + "=" + (is_known ? value : fmt::format("#{}", choice + 1)));
      } catch (const BadUsage&) {
        // This variant's set-up fails at that line, and reports it.
      }
    }
  }
  return join(picks, " ");
}

std::vector<std::uint64_t> seeds_of_variants(const Challenge& challenge, ClusterMode mode) {
  std::set<std::string> seen;
  std::vector<std::uint64_t> seeds;
  for (std::uint64_t seed = 1; seed <= kTriedSeedsMax && seeds.size() < kListedVariantsMax;
       ++seed) {
    const std::string picks = picks_of(challenge, mode, seed);
    if (seen.insert(picks).second) seeds.push_back(seed);
    if (!has_pick(challenge)) break;
  }
  return seeds;
}

std::optional<ClusterMode> required_mode(const Challenge& challenge) {
  const auto up = std::ranges::find_if(challenge.lines, [](const ChallengeLine& line) {
    return line.kind == ChallengeLine::Kind::kStep && first_word(line.text) == "up";
  });
  // A heading that names modes has said which ones a student may choose, and so has a `when`.
  if (!challenge.heading.modes.empty() || up == challenge.lines.end() || !up->guard.empty()) {
    return std::nullopt;
  }
  const ClusterMode mode = starting_mode(challenge.script, {}, {});
  const std::string text = lower_case(up->text);
  const bool names_zookeeper = text.find("--mode zookeeper") != std::string::npos ||
                               text.find("--mode=zookeeper") != std::string::npos;
  return mode == ClusterMode::kKraft || names_zookeeper ? std::optional(mode) : std::nullopt;
}

std::string grading_advice(const Attempt& attempt, ClusterMode mode) {
  Attempt right = attempt;
  std::vector<std::string> sentences;
  if (const auto required = required_mode(attempt.challenge); required && *required != mode) {
    right.chosen_mode.reset();
    sentences.push_back(fmt::format("This challenge is graded with --mode {}, and you chose {}.",
                                    mode_name(*required), mode_name(mode)));
  }
  if (attempt.student.empty() && has_pick(attempt.challenge)) {
    right.student = "ID";
    sentences.emplace_back(
        "You gave no --student. If your teacher has asked for your ID, the grader may use another "
        "variant than this one.");
  }
  if (sentences.empty()) return "";
  return wrap(join(sentences, " ")) + "\nTo begin again: " + right.restart_command();
}

}  // namespace brokerlab::lab
