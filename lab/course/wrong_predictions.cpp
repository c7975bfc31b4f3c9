// The file has a line "brokerlab-predictions 1". Each later line is "wrong" or "right", a tab, and
// a question's key. The last line about a question counts.
#include "lab/course/wrong_predictions.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/cluster/lab_settings.h"
#include "lab/course/course.h"
#include "lab/course/lessons.h"
#include "lab/course/state_log.h"

namespace brokerlab::lab {
namespace {

constexpr StateLog kPredictionLog{"predictions", "brokerlab-predictions 1"};

std::string lesson_key(const Script& script) {
  const bool is_built_in = std::ranges::count(lessons(), script.name, &Lesson::name) > 0;
  return is_built_in ? script.name : printable(absolute_path(script.name));
}

// A key is the lesson, the mode, how many equal lines come before, and the line as it is written.
// It has no line number, so it still fits after the teacher has edited other lines.
std::map<int, std::string> question_keys(const Script& script, ClusterMode mode) {
  const std::string lesson = lesson_key(script);
  std::map<std::string, int> seen;
  std::map<int, std::string> keys;
  for (const auto& [number, text] : script.lines) {
    keys[number] =
        fmt::format("{}\t{}\t{}\t{}", lesson, mode_name(mode), seen[text]++, printable(text));
  }
  return keys;
}

std::set<std::string> read_wrong_keys() {
  std::set<std::string> wrong;
  for (const std::string& line : kPredictionLog.read()) {
    const std::string key = line.substr(line.find('\t') + 1);
    if (line.starts_with("wrong\t")) wrong.insert(key);
    if (line.starts_with("right\t")) wrong.erase(key);
  }
  return wrong;
}

std::set<std::string> wrong_keys_or_note(Console& console) {
  try {
    return read_wrong_keys();
  } catch (const std::runtime_error& error) {
    console.note(fmt::format("Your wrong predictions are not shown. {}", error.what()));
    return {};
  }
}

std::set<int> lines_with_keys(const Script& script, ClusterMode mode,
                              const std::set<std::string>& keys) {
  std::set<int> lines;
  for (const auto& [number, key] : question_keys(script, mode)) {
    if (keys.contains(key)) lines.insert(number);
  }
  return lines;
}

}  // namespace

std::vector<LessonToReview> lessons_to_review(Console& console) {
  const std::set<std::string> wrong = wrong_keys_or_note(console);
  std::set<std::string> names;
  for (const std::string& key : wrong) names.insert(key.substr(0, key.find('\t')));
  std::vector<LessonToReview> found;
  for (const std::string& name : names) {
    try {
      const Script script = load_item_or_file(name);
      for (const ClusterMode mode : {ClusterMode::kZooKeeper, ClusterMode::kKraft}) {
        std::set<int> lines = lines_with_keys(script, mode, wrong);
        if (!lines.empty()) found.push_back({script, mode, std::move(lines)});
      }
    } catch (const BadUsage&) {
      // The lesson's file has been moved or deleted.
    }
  }
  return found;
}

std::set<int> wrongly_predicted_lines(Console& console, const Script& script, ClusterMode mode) {
  return lines_with_keys(script, mode, wrong_keys_or_note(console));
}

bool note_predictions(Console& console, const Script& script, ClusterMode mode,
                      const std::vector<AnsweredQuestion>& answers) {
  const auto is_marked = [](const AnsweredQuestion& each) { return each.right.has_value(); };
  // A script that came from a pipe cannot be played again.
  if (!heading_of(script) || script.name.starts_with("/dev/") ||
      std::ranges::none_of(answers, is_marked))
    return false;
  try {
    const std::set<std::string> wrong = read_wrong_keys();
    const std::map<int, std::string> keys = question_keys(script, mode);
    for (const AnsweredQuestion& answer : answers) {
      const std::string& key = keys.at(answer.line);
      if (answer.right != wrong.contains(key)) continue;  // Nothing has changed.
      kPredictionLog.append((*answer.right ? "right\t" : "wrong\t") + key);
    }
  } catch (const std::runtime_error& error) {
    console.note(fmt::format("Your predictions are not saved. {}", error.what()));
    return false;
  }
  return std::ranges::count(answers, false, &AnsweredQuestion::right) > 0;
}

}  // namespace brokerlab::lab
