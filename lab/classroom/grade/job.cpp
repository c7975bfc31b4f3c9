#include "lab/classroom/grade/job.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {
namespace {

std::string item_key(std::string_view list, std::size_t index, std::string_view field) {
  return fmt::format("{}.{}.{}", list, index, field);
}

}  // namespace

double Grade::worth() const { return judgement.worth() > 0 ? judgement.worth() : 1; }

double Grade::points() const {
  if (judgement.worth() > 0) return judgement.points();
  return verdict == Verdict::kPassed ? 1 : 0;
}

const char* verdict_name(Grade::Verdict verdict) {
  constexpr const char* kNames[] = {"passed",  "failed",    "rejected",
                                    "timeout", "lab-fault", "starved"};
  return kNames[raw(verdict)];
}

void JobFolder::write_job(const Job& job) const {
  replace_file(path + "/job",
               format_properties({{"exercise", job.exercise_name},
                                  {"solution", job.plays_solution ? "true" : "false"},
                                  {"simulated", job.simulated ? "true" : "false"},
                                  {"seed", std::to_string(job.seed)},
                                  {"timing", job.pace.timing},
                                  {"mode", mode_name(job.pace.mode)},
                                  {"stretch", std::to_string(job.pace.stretch)},
                                  {"pauses", std::to_string(raw(job.pauses))},
                                  {"slowdown", std::to_string(job.slowdown)},
                                  {"why", job.asks_why ? "true" : "false"},
                                  {"limit", std::to_string(job.time_limit.count())}}));
}

Job JobFolder::read_job() const {
  const Properties stored = parse_properties(read_file(path + "/job").value_or(""));
  const auto number = [&](const char* key) { return parse_integer(stored.at(key)).value(); };
  return {.exercise_name = stored.at("exercise"),
          .plays_solution = stored.at("solution") == "true",
          .seed = static_cast<std::uint64_t>(number("seed")),
          .pace = {stored.at("timing"), number("stretch"), parse_mode(stored.at("mode")).value()},
          .simulated = stored.at("simulated") == "true",
          .time_limit = Duration(number("limit")),
          .pauses = static_cast<Pauses>(number("pauses")),
          .slowdown = number("slowdown"),
          .asks_why = stored.at("why") == "true"};
}

void JobFolder::write_grade(const Grade& grade) const {
  Properties stored = {{"verdict", std::to_string(raw(grade.verdict))},
                       {"reason", grade.reason},
                       {"why", grade.why},
                       {"timing", grade.hangs_on_timing ? "true" : "false"}};
  for (std::size_t i = 0; i < grade.judgement.checks.size(); ++i) {
    const CheckResult& check = grade.judgement.checks[i];
    stored[item_key("check", i, "line")] = std::to_string(check.line);
    stored[item_key("check", i, "text")] = check.check;
    stored[item_key("check", i, "outcome")] = std::to_string(raw(check.outcome));
    stored[item_key("check", i, "seen")] = check.seen;
    stored[item_key("check", i, "complaint")] = check.complaint;
    stored[item_key("check", i, "worth")] = fmt::format("{}", check.worth);
  }
  for (std::size_t i = 0; i < grade.played.size(); ++i) {
    stored[item_key("played", i, "line")] = std::to_string(grade.played[i].number);
    stored[item_key("played", i, "text")] = grade.played[i].text;
    stored[item_key("played", i, "output")] = grade.played[i].output;
  }
  replace_file(path + "/grade", format_properties(stored));
}

std::optional<Grade> JobFolder::read_grade() const {
  Properties stored = parse_properties(read_file(path + "/grade").value_or(""));
  if (stored.empty()) return std::nullopt;
  const auto number = [&](const std::string& key) {
    return static_cast<int>(parse_integer(stored[key]).value_or(0));
  };
  Grade grade{.verdict = static_cast<Grade::Verdict>(number("verdict")),
              .reason = stored["reason"],
              .why = stored["why"],
              .hangs_on_timing = stored["timing"] == "true"};
  for (std::size_t i = 0; stored.contains(item_key("check", i, "line")); ++i) {
    grade.judgement.checks.push_back(
        {.line = number(item_key("check", i, "line")),
         .check = stored[item_key("check", i, "text")],
         .outcome = static_cast<CheckResult::Outcome>(number(item_key("check", i, "outcome"))),
         .seen = stored[item_key("check", i, "seen")],
         .complaint = stored[item_key("check", i, "complaint")],
         .worth = parse_decimal(stored[item_key("check", i, "worth")]).value_or(0)});
  }
  for (std::size_t i = 0; stored.contains(item_key("played", i, "line")); ++i) {
    grade.played.push_back({number(item_key("played", i, "line")),
                            stored[item_key("played", i, "text")],
                            stored[item_key("played", i, "output")]});
  }
  return grade;
}

}  // namespace brokerlab::lab
