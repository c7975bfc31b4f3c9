#include "lab/classroom/answers/attempts.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <set>
#include <span>

#include "brokerd/base/text.h"
#include "lab/course/action_log.h"
#include "lab/course/challenges.h"
#include "lab/course/lessons.h"
#include "lab/script/modes.h"

namespace brokerlab::lab {
namespace {

struct AttemptInText {
  enum class Fit { kOther, kUnknown, kWanted };

  int first_line = 0;
  std::string name;  // It is empty before the first `course start`, and after `course next`.
  FoundAnswer answer;
  std::span<const TextLine> text;
  Fit fit = Fit::kUnknown;
};

// "hw1" for "course/HW1.lab".
std::string short_challenge_name(std::string_view name) {
  std::string lowered = lower_case(name.substr(name.rfind('/') + 1));
  return lowered.ends_with(".lab") ? lowered.substr(0, lowered.rfind('.')) : lowered;
}

std::optional<AttemptInText> attempt_begun_by(const AnswerLine& line) {
  const std::string action = second_word(line.text);
  if ((action != "start" && action != "next") || line.was_refused) return std::nullopt;
  try {
    const Arguments arguments = parse_command(read_words(line.text, {})).arguments;
    if (action == "start" && !arguments.has("WORD")) return std::nullopt;
    return AttemptInText{
        .first_line = line.number,
        .name = action == "start" ? short_challenge_name(arguments.text("WORD")) : "",
        .answer = {.variant = chosen_variant(arguments), .mode = chosen_mode(arguments)}};
  } catch (const BadUsage&) {
    return std::nullopt;  // It started nothing, or we cannot know what it started.
  }
}

// Each challenge that is begun gives the student a new cluster. A lesson does not, so it begins an
// attempt only if its own commands follow.
std::vector<AttemptInText> attempts_in(const std::vector<AnswerLine>& lines,
                                       const TextLines& text) {
  std::vector<AttemptInText> attempts(1);
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (first_word(line->text) != "course" || second_word(line->text) == "answer") {
      attempts.back().answer.lines.push_back(*line);
    } else if (std::optional<AttemptInText> attempt = attempt_begun_by(*line)) {
      const bool builds_a_cluster = line + 1 != lines.end() && first_word(line[1].text) == "up";
      if (builds_a_cluster || !is_lesson_name(attempt->name)) {
        attempts.push_back(std::move(*attempt));
      }
    }
  }
  auto end = text.end();
  for (auto attempt = attempts.rbegin(); attempt != attempts.rend(); ++attempt) {
    const auto begin =
        std::ranges::lower_bound(text.begin(), end, attempt->first_line, {}, &TextLine::number);
    attempt->text = {begin, end};
    end = begin;
  }
  return attempts;
}

// A file's name says little, because a handout has another name than the teacher's file. The title
// is the same in both, and `course start`, `course check` and `course submit` all show it.
AttemptInText::Fit fit_of(const AttemptInText& attempt, const WantedChallenge& wanted) {
  using Fit = AttemptInText::Fit;
  if (attempt.name == short_challenge_name(wanted.name)) return Fit::kWanted;
  bool shows_a_title = false;
  for (const TextLine& line : attempt.text) {
    if (!wanted.title.empty() &&
        (line.text == wanted.title || line.text.ends_with(": " + wanted.title))) {
      return Fit::kWanted;
    }
    shows_a_title = shows_a_title || line.text.starts_with(kAnswerTitleComment) ||
                    line.text.starts_with("To hand it in:");
  }
  if (attempt.first_line == 0) return Fit::kUnknown;
  const bool is_built_in = std::ranges::count(challenges(), attempt.name, &Lesson::name) > 0 ||
                           is_lesson_name(attempt.name);
  return shows_a_title || is_built_in || attempt.name.empty() ? Fit::kOther : Fit::kUnknown;
}

// `course start` prints the seed that it has drawn, so a pasted session has it.
std::optional<Variant> printed_variant(std::span<const TextLine> text) {
  for (const TextLine& line : text) {
    for (const std::string_view brief : {"This is mystery number ", "This is variant number "}) {
      if (!line.text.starts_with(brief)) continue;
      const std::string_view rest = std::string_view(line.text).substr(brief.size());
      const auto seed = parse_integer(split(rest, '.')[0]);
      if (seed && *seed >= 0) return Variant{static_cast<std::uint64_t>(*seed)};
    }
  }
  return std::nullopt;
}

// After a pass, and after `down`, the lab is the student's own again.
void drop_what_follows_the_end(AttemptInText& attempt) {
  std::vector<AnswerLine>& lines = attempt.answer.lines;
  const auto first_act = std::ranges::find_if(lines, &AnswerLine::acts);
  if (first_act == lines.end()) return;
  const auto pass = std::ranges::find_if(attempt.text, [&](const TextLine& line) {
    return line.number > first_act->number && line.text.starts_with("Passed: ");
  });
  const int passed_at = pass == attempt.text.end() ? INT_MAX : pass->number;
  const auto end = std::find_if(first_act, lines.end(), [&](const AnswerLine& line) {
    return line.may_fail && (line.number > passed_at || first_word(line.text) == "down");
  });
  if (const auto act = std::ranges::find_if(end, lines.end(), &AnswerLine::acts);
      act != lines.end()) {
    attempt.answer.skipped.push_back(
        {act->number, "The challenge had ended by then, with a pass or with `down`."});
  }
  lines.erase(end, lines.end());
}

}  // namespace

FoundAnswer last_attempt(const FoundLines& found, const TextLines& text,
                         const WantedChallenge& wanted) {
  using Fit = AttemptInText::Fit;
  std::vector<AttemptInText> attempts = attempts_in(found.lines, text);
  std::set<std::string> wanted_names;
  for (AttemptInText& each : attempts) {
    each.fit = fit_of(each, wanted);
    if (each.fit == Fit::kWanted && !each.name.empty()) wanted_names.insert(each.name);
  }
  for (AttemptInText& each : attempts) {
    if (wanted_names.contains(each.name)) each.fit = Fit::kWanted;
  }
  AttemptInText& chosen = *std::ranges::max_element(attempts, {}, [](const AttemptInText& each) {
    return std::tuple(each.answer.acts(), each.fit, each.first_line);
  });
  FoundAnswer& answer = chosen.answer;
  for (const AttemptInText& other : attempts) {
    if (!other.answer.acts()) continue;
    if (other.fit == chosen.fit && chosen.fit != Fit::kWanted && !other.name.empty() &&
        other.name != chosen.name) {
      throw BadUsage(fmt::format(
          "Lines {} and {} begin different challenges, and it does not show which of them is this "
          "one. Remove the other one from the file, and grade it again.",
          other.first_line, chosen.first_line));
    }
    if (other.first_line > chosen.first_line) {
      answer.skipped.push_back(
          {other.first_line,
           "It begins another challenge, so the commands below it do not count."});
    }
  }
  if (chosen.fit == Fit::kOther) answer.other_challenge = chosen.name;
  if (!answer.variant) answer.variant = printed_variant(chosen.text);
  for (const SkippedLine& line : found.skipped) {
    if (std::ranges::binary_search(chosen.text, line.number, {}, &TextLine::number)) {
      answer.skipped.push_back(line);
    }
  }
  drop_what_follows_the_end(chosen);
  return std::move(answer);
}

}  // namespace brokerlab::lab
