#include "lab/classroom/answers/handed_in.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/script/script.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kFilesNamedMax = 8;

// A file, with how sure we are that it is the answer.
struct Candidate {
  enum class Rank { kNoAnswer, kBlank, kOnlyLooks, kMentioned, kAnswer };

  const HandedFile* file = nullptr;
  Rank rank = Rank::kNoAnswer;
  FoundAnswer answer;
  std::string problem;
  bool is_unread = false;  // It may hold an answer that we cannot see.

  [[nodiscard]] std::string name() const { return in_quotes(split(file->path, '/').back()); }
};

Candidate examine_file(const HandedFile& file, const WantedChallenge& challenge) {
  using Rank = Candidate::Rank;
  if (!file.problem.empty()) return {.file = &file, .problem = file.problem, .is_unread = true};
  Candidate candidate{.file = &file};
  try {
    if (is_challenge({"", source_lines(file.text)})) {
      candidate.problem = "It is a challenge, and not an answer to one.";
      return candidate;
    }
    const FoundAnswer& answer = candidate.answer = find_answer(file.text, challenge);
    if (answer.acts()) {
      candidate.rank = answer.is_only_mentioned ? Rank::kMentioned : Rank::kAnswer;
    } else if (!answer.lines.empty() || answer.is_blank) {
      candidate.rank = answer.is_blank ? Rank::kBlank : Rank::kOnlyLooks;
    } else if (answer.skipped.empty()) {
      candidate.problem = "No command was found in it. Write each one in a line of its own.";
    } else {
      candidate.problem =
          fmt::format("Line {}: {}", answer.skipped[0].number, answer.skipped[0].reason);
    }
  } catch (const BadUsage& error) {
    // It has commands that we cannot follow, so it may differ from another file's answer.
    candidate.rank = Rank::kAnswer;
    candidate.problem = error.what();
  }
  return candidate;
}

// A student may not know of a hidden file, such as .bash_history, so it counts only by itself.
void pass_over_hidden_files(std::vector<Candidate>& candidates) {
  const auto is_hidden = [](const Candidate& each) {
    return split(each.file->path, '/').back().starts_with('.');
  };
  const auto is_plain_answer = [&](const Candidate& each) {
    return !is_hidden(each) && each.rank >= Candidate::Rank::kMentioned;
  };
  if (std::ranges::none_of(candidates, is_plain_answer)) return;
  for (Candidate& each : candidates) {
    if (is_hidden(each)) each = {.file = each.file, .problem = "It is a hidden file."};
  }
}

std::vector<std::string> at_most_a_few(std::vector<std::string> items) {
  const std::size_t count = items.size();
  if (count <= kFilesNamedMax) return items;
  items.resize(kFilesNamedMax);
  items.push_back(fmt::format("{} more", count - kFilesNamedMax));
  return items;
}

bool give_the_same_answer(const Candidate& one, const Candidate& other) {
  const auto& [variant, other_variant] = std::tie(one.answer.variant, other.answer.variant);
  return one.problem == other.problem && one.answer.fingerprint() == other.answer.fingerprint() &&
         (!variant || !other_variant || variant->seed == other_variant->seed);
}

// A file that is empty, or that `grade --csv` has written, is nobody's answer.
bool is_stray_file(const HandedFile& file) {
  const std::string name = lower_case(file.path);
  if (!file.problem.empty() || name.ends_with(".lab") || name.ends_with(".txt")) return false;
  return file.text.empty() || file.text.starts_with("answer,verdict,reason,");
}

}  // namespace

HandedIn pick_answer(std::string name, const std::vector<HandedFile>& files,
                     const WantedChallenge& challenge) {
  HandedIn handed{.name = std::move(name)};
  std::vector<Candidate> candidates;
  candidates.reserve(files.size());
  for (const HandedFile& file : files) {
    if (!file.is_folder) candidates.push_back(examine_file(file, challenge));
  }
  if (candidates.empty()) return {.name = handed.name, .problem = "No file was handed in."};
  pass_over_hidden_files(candidates);
  // Only the kind of text decides, and never the mark that it would get.
  const Candidate& chosen = *std::ranges::max_element(candidates, {}, [](const Candidate& each) {
    return std::pair(each.rank, each.answer.variant.has_value());
  });
  const bool has_answer = chosen.rank >= Candidate::Rank::kMentioned;
  std::vector<std::string> rivals = {chosen.name()};
  std::vector<std::string> causes;
  for (const Candidate& each : candidates) {
    const std::string cause = each.problem.empty() ? "It gives no answer." : each.problem;
    causes.push_back(fmt::format("{}: {}", each.name(), cause));
    if (&each == &chosen) continue;
    if (has_answer && each.rank == chosen.rank) {
      if (!give_the_same_answer(each, chosen)) rivals.push_back(each.name());
    } else {
      handed.passed_over.push_back(causes.back());
    }
  }
  handed.passed_over = at_most_a_few(handed.passed_over);
  if (rivals.size() > 1) {
    handed.problem = fmt::format(
        "There are different answers in {}, so none was graded. Ask the student which one counts.",
        listed(at_most_a_few(rivals), "and"));
  } else if (candidates.size() > 1 && !has_answer &&
             (!chosen.problem.empty() || std::ranges::any_of(candidates, &Candidate::is_unread))) {
    handed.problem = join(at_most_a_few(causes), " ");
    handed.passed_over.clear();
  } else {
    handed.file = chosen.file->path;
    handed.text = chosen.file->text;
    handed.answer = chosen.answer;
    handed.problem = chosen.problem;
  }
  return handed;
}

std::vector<HandedIn> sort_by_student(const std::vector<HandedFile>& files,
                                      const WantedChallenge& challenge, Console& console) {
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const HandedFile& file : files) paths.push_back(file.path);
  const std::vector<std::optional<SiteStudent>> students = students_named_by(paths);

  struct Group {
    std::optional<SiteStudent> student;
    std::vector<HandedFile> files;
  };
  std::vector<Group> groups;
  std::map<std::string, std::size_t> group_by_student;
  std::vector<std::string> strays;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::optional<SiteStudent>& student = students[i];
    if (!student && files[i].is_folder) continue;
    if (!student && files.size() > 1 && is_stray_file(files[i])) {
      strays.push_back(in_quotes(files[i].path));
      continue;
    }
    std::size_t index = groups.size();
    if (student) {
      const std::string key = fmt::format("{}/{}/{}", student->site, student->id, student->name);
      index = group_by_student.emplace(key, index).first->second;
    }
    if (index == groups.size()) groups.push_back({student});
    groups[index].files.push_back(files[i]);
  }
  if (!strays.empty()) {
    console.note(wrap("Not graded, because they are empty or hold grades: " +
                      listed(at_most_a_few(strays), "and")));
  }
  std::vector<HandedIn> all;
  for (const auto& [student, own_files] : groups) {
    if (console.interrupted()) throw Interrupted();
    std::string name = student ? student->name : own_files[0].path;
    if (student && !student->id.empty()) name += "_" + student->id;
    all.push_back(pick_answer(name, own_files, challenge));
    all.back().student = student;
  }
  return all;
}

}  // namespace brokerlab::lab
