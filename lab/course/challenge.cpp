#include "lab/course/challenge.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/course/allowance.h"
#include "lab/course/challenges.h"
#include "lab/course/lessons.h"
#include "lab/course/mystery.h"
#include "lab/explain/facts/query.h"

namespace brokerlab::lab {
namespace {

using LineKind = ChallengeLine::Kind;

constexpr std::size_t kChallengeMistakesShownMax = 20;
constexpr double kCheckPointsMax = 1000;

// Removes the first word, and returns it as it was written.
std::string take_word(std::string_view& text) {
  std::string word(text.substr(0, first_word(text).size()));
  text = trim(text.substr(word.size()));
  return word;
}

bool take_keyword(std::string_view& text, std::string_view keyword) {
  if (first_word(text) != keyword) return false;
  (void)take_word(text);
  return true;
}

// Removes `--points N` from the text. It may be anywhere, but not between double quotes.
std::optional<double> take_points(std::string& text) {
  constexpr std::string_view kOption = "--points";
  std::optional<double> points;
  std::string kept;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view before = rest;
    const std::string word = lower_case(take_word(rest));
    const bool is_quoted = std::ranges::count(kept, '"') % 2 == 1;
    if (is_quoted || split(word, '=')[0] != kOption) {
      kept += before.substr(0, before.size() - rest.size() - (rest.empty() ? 0 : 1));
      kept += ' ';
      continue;
    }
    const bool is_first = !points;
    points = parse_decimal(word == kOption ? take_word(rest) : word.substr(kOption.size() + 1));
    if (!is_first || !points || !(*points >= 0 && *points <= kCheckPointsMax)) {
      throw BadUsage(
          fmt::format("A check takes one --points, with a number from 0 to {}, as in: --points 2.5",
                      kCheckPointsMax));
    }
  }
  text = trim(kept);
  return points;
}

void read_check(std::string written, ChallengeLine& line) {
  line.points = take_points(written);
  std::string_view text = written;
  line.judges = true;
  line.kind = take_keyword(text, "always")   ? LineKind::kAlways
              : take_keyword(text, "answer") ? LineKind::kAnswer
                                             : LineKind::kCheck;
  std::string_view rest = text;
  while (!rest.empty() && first_word(rest) != "else") (void)take_word(rest);
  line.text = trim(text.substr(0, text.size() - rest.size()));
  if (line.text.empty() || (take_keyword(rest, "else") && rest.empty())) {
    throw BadUsage("Write `check FACT OP VALUE else \"What the student is told.\"`.");
  }
  line.complaint = rest;
  const std::string first = first_word(line.text);
  const bool is_fact =
      names_a_fact(first) && (first.find(':') != std::string::npos || !starts_a_command(first));
  const bool is_step = !is_fact && (first == "fails" || starts_a_command(first));
  if (line.kind == LineKind::kAlways || (line.kind == LineKind::kCheck && !is_step)) {
    line.text = "expect " + line.text;
  }
}

// Undoes `obscured_line`, and leaves any other line as it is.
std::string readable_line(const std::string& line) {
  std::string_view digits = line;
  if (!take_keyword(digits, "obscured")) return line;
  std::string text;
  for (; digits.size() >= 2; digits.remove_prefix(2)) {
    unsigned char byte = 0;
    if (std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr != digits.data() + 2) break;
    text += static_cast<char>(byte);
  }
  if (digits.empty() && !text.empty() && text.find_first_of("\r\n") == std::string::npos)
    return text;
  throw BadUsage("This line is damaged. Get the file again, and do not edit it.");
}

void give_default_points(std::vector<ChallengeLine>& lines) {
  if (std::ranges::none_of(lines, [](auto& line) { return line.points.has_value(); })) return;
  for (ChallengeLine& line : lines) {
    if (line.is_check()) line.points = line.points.value_or(1);
  }
}

// Sorts the lines, and checks each as far as can be done without a cluster.
class ChallengeReader {
 public:
  explicit ChallengeReader(Challenge& challenge) : challenge_(challenge) {}

  void read(const SourceLine& source) {
    ChallengeLine line{.number = source.number};
    std::string_view text = source.text;
    while (take_keyword(text, "when")) line.guard += "when " + take_word(text) + " ";
    if (take_keyword(text, "student")) return begin(Part::kJudging, line, text);
    if (take_keyword(text, "solution")) return begin(Part::kSolution, line, text);
    if (take_keyword(text, "check")) {
      read_check(std::string(text), line);
    } else {
      line.kind = take_keyword(text, "allow")    ? LineKind::kAllow
                  : take_keyword(text, "hint")   ? LineKind::kHint
                  : take_keyword(text, "hidden") ? LineKind::kHidden
                  : part_ == Part::kSolution     ? LineKind::kSolution
                                                 : LineKind::kStep;
      line.judges = line.kind == LineKind::kStep && part_ == Part::kJudging;
      line.text = text;
    }
    challenge_.lines.push_back(line);
    check(line);
  }

  void finish() const {
    const auto has = [&](LineKind kind) {
      return std::ranges::count(challenge_.lines, kind, &ChallengeLine::kind) > 0;
    };
    if (part_ == Part::kSetUp) throw BadUsage("A line `student` must end the set-up.");
    if (!has(LineKind::kCheck) && !has(LineKind::kAlways) && !has(LineKind::kAnswer)) {
      throw BadUsage("With no `check`, every answer would pass. Add one below `student`.");
    }
    if (has(LineKind::kHidden) && !has(LineKind::kAnswer)) {
      throw BadUsage("What is `hidden` stays so until the student answers. Add a `check answer`.");
    }
  }

 private:
  enum class Part { kSetUp, kJudging, kSolution };

  void begin(Part part, const ChallengeLine& line, std::string_view rest) {
    const bool in_turn = raw(part) == raw(part_) + 1;
    part_ = std::max(part_, part);
    if (!in_turn) throw BadUsage("A challenge has one `student`, and below it one `solution`.");
    if (!line.guard.empty() || !(rest.empty() || rest.starts_with('#'))) {
      throw BadUsage("`student` and `solution` stand alone on their lines.");
    }
    if (part == Part::kJudging) set_up_variables_ = checker_.variables();
    if (!std::exchange(is_up_, true)) throw BadUsage("The set-up must start a cluster with `up`.");
  }

  // All lines except steps and checks are read separately from the judging, with only the set-up's
  // variables.
  [[nodiscard]] const Variables& early_variables() {
    return part_ == Part::kSetUp ? checker_.variables() : set_up_variables_;
  }

  void check(const ChallengeLine& line) {
    if (line.kind == LineKind::kSolution) return check_solution(line);
    const bool in_turn = line.kind == LineKind::kStep || line.kind == LineKind::kHidden ||
                         line.kind == LineKind::kCheck;
    const Variables& variables = in_turn ? checker_.variables() : early_variables();
    (void)read_prose(line.complaint, variables);
    if (in_turn) return check_step(line, checker_.check(line.guard + line.text));
    (void)line.applies(variables);
    if (line.kind == LineKind::kAllow) {
      (void)parse_allowances(read_words(line.text, variables));
    } else if (line.kind == LineKind::kAnswer) {
      (void)parse_mystery_question(read_words(line.text, variables));
    } else if (line.kind == LineKind::kAlways) {
      if (parse_step(line.text, variables).invocation.arguments.has("WHEN")) {
        throw BadUsage("`check always` holds throughout, so it takes no `within` or `for`.");
      }
    } else if (read_prose(line.text, variables).empty()) {
      throw BadUsage("`hint` must be followed by some text.");
    }
  }

  void check_step(const ChallengeLine& line, const Step& step) {
    if (line.kind == LineKind::kHidden && part_ != Part::kSetUp) {
      throw BadUsage("`hidden` belongs in the set-up, above `student`.");
    }
    if (line.kind == LineKind::kHidden && step.runs("trap")) {
      throw BadUsage("A trap cannot be hidden, because its broker logs it.");
    }
    if (line.kind == LineKind::kCheck && part_ == Part::kSetUp) {
      throw BadUsage("`check` belongs below `student`. In the set-up, use `expect`.");
    }
    if (step.invocation.command == nullptr) return;
    if (step.invocation.command->traits.runs_programs) {
      throw BadUsage(
          "A challenge cannot run programs. To try a student's program, see: ctl drill --help");
    }
    if (step.runs("down")) throw BadUsage("A challenge cannot use `down`. Use `kill all`.");
    if (!std::exchange(is_up_, true) && (!step.runs("up") || line.kind == LineKind::kHidden)) {
      throw BadUsage("There is no cluster yet. Begin the set-up with `up`.");
    }
  }

  void check_solution(const ChallengeLine& line) {
    if (!answer_words(line.text, checker_.variables()))
      (void)checker_.check(line.guard + line.text);
  }

  Challenge& challenge_;
  ScriptChecker checker_;
  Variables set_up_variables_;
  Part part_ = Part::kSetUp;
  bool is_up_ = false;
};

}  // namespace

bool ChallengeLine::applies(const Variables& variables) const {
  return guard.empty() || parse_step(guard + "say", variables).kind != Step::Kind::kSkipped;
}

std::vector<ChallengeLine> Challenge::select(LineKind kind, const Variables& variables) const {
  std::vector<ChallengeLine> chosen;
  for (const ChallengeLine& line : lines) {
    if (line.kind == kind && line.applies(variables)) chosen.push_back(line);
  }
  return chosen;
}

Heading challenge_heading(const Script& script) {
  constexpr const char* kForm = "A challenge begins with `challenge \"TITLE\" [--order N]`.";
  if (!is_challenge(script)) {
    throw BadUsage(fmt::format("{} For a file to start from: ctl course template", kForm));
  }
  return parse_heading(script.lines[0].text);
}

Challenge parse_challenge(Script script) {
  Challenge challenge{.script = std::move(script)};
  const std::string& file = challenge.script.name;
  std::vector<SourceLine>& sources = challenge.script.lines;
  at_line(file, sources.empty() ? 1 : sources[0].number,
          [&] { challenge.heading = challenge_heading(challenge.script); });
  ChallengeReader reader(challenge);
  std::vector<std::string> mistakes;
  for (std::size_t i = 1; i < sources.size() && mistakes.size() < kChallengeMistakesShownMax; ++i) {
    SourceLine& source = sources[i];
    try {
      at_line(file, source.number, [&] {
        source.text = readable_line(source.text);
        reader.read(source);
      });
    } catch (const BadUsage& error) {
      mistakes.emplace_back(error.what());
    }
  }
  if (!mistakes.empty()) throw BadUsage(join(mistakes, "\n"));
  at_line(file, sources.back().number, [&] { reader.finish(); });
  give_default_points(challenge.lines);
  return challenge;
}

std::vector<Script> built_in_challenges() {
  std::vector<Script> scripts;
  for (const Lesson& file : challenges()) {
    scripts.push_back({std::string(file.name), source_lines(file.text)});
  }
  return scripts;
}

Challenge load_challenge(const std::string& name) {
  std::vector<std::string> names;
  for (Script& script : built_in_challenges()) {
    if (script.name == lower_case(name)) return parse_challenge(std::move(script));
    names.push_back(script.name);
  }
  if (auto script = read_script_file(name)) return parse_challenge(std::move(*script));
  if (std::ranges::count(lesson_names(), lower_case(name)) > 0) {
    throw BadUsage(in_quotes(name) + " is a lesson, and has no checks. See: ctl course list");
  }
  throw BadUsage(fmt::format("There is no file or challenge called {}.{} See: ctl course list",
                             in_quotes(name), did_you_mean(name, names)));
}

std::string obscured_line(std::string_view line) {
  std::string obscured = "obscured ";
  for (const char byte : line) obscured += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return obscured;
}

std::string source_text(const std::vector<SourceLine>& lines) {
  std::string text;
  int next = 1;
  for (const SourceLine& line : lines) {
    text += std::string(line.number - next, '\n') + line.text + '\n';
    next = line.number + 1;
  }
  return text;
}

std::vector<SourceLine> solution_of(const Challenge& challenge, const Variables& variables) {
  Variables shown = variables;
  std::vector<SourceLine> solution;
  for (ChallengeLine line : challenge.lines) {
    if (line.kind != LineKind::kSolution) continue;
    try {
      if (!line.applies(variables)) continue;
      line.guard.clear();
    } catch (const BadUsage&) {
      // It asks about a variable of the solution's own, so the answer must decide it when it runs.
    }
    solution.push_back({line.number, line.guard + read_prose(line.text, shown)});
    if (std::string_view rest = line.text; take_keyword(rest, "let")) {
      const std::string name = lower_case(trim(rest.substr(0, rest.find('='))));
      shown[name] = "${" + name + "}";
    }
  }
  return solution;
}

}  // namespace brokerlab::lab
