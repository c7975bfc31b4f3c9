#include "lab/classroom/grade/job.h"

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {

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
          .time_limit = Duration(number("limit"))};
}

void JobFolder::write_grade(const Grade& grade) const {
  replace_file(path + "/grade", static_cast<char>('0' + raw(grade.verdict)) + grade.reason);
}

std::optional<Grade> JobFolder::read_grade() const {
  const std::string text = read_file(path + "/grade").value_or("");
  if (text.empty()) return std::nullopt;
  return Grade{static_cast<Grade::Verdict>(text[0] - '0'), text.substr(1)};
}

}  // namespace brokerlab::lab
