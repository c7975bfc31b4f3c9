#include "lab/script/transcript.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/recipes/shell.h"

namespace brokerlab::lab {
namespace {

// Each line is styled alone, so that a screen can show any of them without the others.
std::string paragraph(const Console& console, std::optional<Style> style, const std::string& text,
                      std::size_t indent, std::size_t width) {
  const std::string wrapped = wrap(text, indent, width);
  std::vector<std::string> lines;
  for (const std::string_view line : split(wrapped, '\n')) {
    lines.push_back(style ? console.styled(*style, line) : std::string(line));
  }
  return join(lines, "\n");
}

bool belongs_to_a_command(const Cue& cue) {
  return cue.kind == Cue::Kind::kCommand || cue.kind == Cue::Kind::kWait ||
         cue.kind == Cue::Kind::kResult || cue.kind == Cue::Kind::kRefusal ||
         cue.kind == Cue::Kind::kOutcome;
}

}  // namespace

std::string format_cue(const Cue& cue, const Console& console, std::size_t width) {
  const auto block = [&](std::optional<Style> style, const std::string& text, std::size_t indent) {
    return paragraph(console, style, text, indent, width);
  };
  const auto underlined = [&](char rule) {
    return block(Style::kStrong, cue.text, 0) + "\n" +
           std::string(std::min(shown_width(cue.text), width), rule);
  };
  const auto answer = [&](Style style) {
    const std::string question = cue.detail.empty() ? "" : block({}, "Q: " + cue.detail, 3) + "\n";
    return question + block(style, "A: " + cue.text, 3);
  };
  switch (cue.kind) {
    case Cue::Kind::kTitle:
      return underlined('=');
    case Cue::Kind::kSection:
    case Cue::Kind::kRecapHeading:
      return underlined('-');
    case Cue::Kind::kSay:
    case Cue::Kind::kScore:
      return block(Style::kStrong, cue.text, 0);
    case Cue::Kind::kQuestion: {
      std::string text = block(Style::kWarning, "Q: " + cue.text, 3);
      for (std::size_t i = 0; i < cue.form.choices.size(); ++i) {
        text += "\n" + block({}, "   " + choice_letter(i) + ") " + cue.form.choices[i], 6);
      }
      return text;
    }
    case Cue::Kind::kAnswer:
    case Cue::Kind::kWrong:
      return answer(Style::kWarning);
    case Cue::Kind::kRight:
      return answer(Style::kGood);
    case Cue::Kind::kCommand:
      return console.styled(Style::kFaint, "$ ctl " + cue.text);
    case Cue::Kind::kWait:
      return console.styled(Style::kFaint, "(" + cue.text + ")");
    case Cue::Kind::kRefusal:
      return console.styled(Style::kWarning,
                            cue.is_expected ? "refused, as expected: " : "refused: ") +
             cue.text;
    case Cue::Kind::kOutcome:
      return block({}, "=> " + cue.text, 3);
    case Cue::Kind::kAdvice:
      return block({}, "- " + cue.text, 2);
    case Cue::Kind::kKafkaCommand: {
      std::string text = block(Style::kFaint, "ctl " + cue.text, 8);
      for (const std::string_view line : split(cue.detail, '\n')) {
        text += "\n" + wrap_shell_line(line, 4, width);
      }
      return text;
    }
    case Cue::Kind::kResult:
      break;
  }
  return cue.text;
}

bool stands_apart(const Cue& earlier, const Cue& later) {
  if (earlier.kind == Cue::Kind::kRecapHeading) return false;
  if (later.kind == Cue::Kind::kAdvice || later.kind == Cue::Kind::kKafkaCommand) return false;
  if (earlier.kind == Cue::Kind::kSay && (later.kind == Cue::Kind::kSay || earlier.text.empty())) {
    return false;
  }
  return !belongs_to_a_command(earlier) || !belongs_to_a_command(later);
}

void Transcript::show(const Cue& cue) {
  const std::string gap = last_ && stands_apart(*last_, cue) ? "\n" : "";
  // An answer repeats its question only if something has come between them.
  Cue shown = cue;
  if (last_ && last_->kind == Cue::Kind::kQuestion && last_->line == cue.truth.asked_at)
    shown.detail.clear();
  console_.emit({gap + format_cue(shown, console_), cue.json});
  last_ = cue;
}

}  // namespace brokerlab::lab
