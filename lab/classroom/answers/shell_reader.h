// Finds the ctl commands in lines that were written for a shell. It only reads: nothing is run.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace brokerlab::lab {

// A line in the language of scripts.
struct AnswerLine {
  int number = 0;  // Of the line in the student's file.
  std::string text;
  bool may_fail = false;     // A person, or a shell, would have gone on after an error.
  bool was_refused = false;  // The text shows that the student's own lab did not let it run.

  [[nodiscard]] bool acts() const;  // True if it changes the cluster or answers a question.
};

// Something that the student may have meant to count, and that is not played.
struct SkippedLine {
  int number = 0;
  std::string reason;
};

struct FoundLines {
  std::vector<AnswerLine> lines;
  std::vector<SkippedLine> skipped;

  [[nodiscard]] bool acts() const;  // True if one of the lines does.
};

[[nodiscard]] bool starts_with_ctl(std::string_view line);  // Also ./build/bin/ctl and $CTL.

// It follows `;`, `&&`, `|| true`, `sleep`, variables, `$(ctl get ...)`, `echo X | ctl produce`, a
// here-document for `ctl shell`, and a `for` loop over plain words. It passes over redirections,
// filters and other programs.
class ShellReader {
 public:
  enum class Source {
    kWritten,  // An error ends the answer.
    kScript,   // An error ends it only after `set -e`.
    kTyped,    // No error ends it, and the commands of one line have no pause between them.
  };

  ShellReader(Source source, FoundLines& found)
      : source_(source), found_(found), may_fail_(source != Source::kWritten) {}

  // Throws BadUsage for a command that only a shell could follow, such as one inside an `if`.
  void read(int number, std::string_view line);
  [[nodiscard]] bool is_in_a_block() const { return !blocks_.empty(); }

 private:
  struct Loop {
    std::string variable;
    std::vector<std::string> values;
    std::size_t first_line = 0;  // Where its body begins in `found_.lines`.
  };

  void read_command(std::string_view command, const std::string& input, bool may_fail);
  bool follow_structure(std::string_view command);
  void end_block();
  void add_ctl_command(std::string_view command, const std::string& input, bool may_fail);
  void add_assignment(std::string_view command);
  void add_sleep(std::string_view span);
  [[nodiscard]] std::string with_substitutions(std::string_view text);
  void add(std::string text, bool may_fail) {
    found_.lines.push_back({number_, std::move(text), may_fail});
  }

  Source source_;
  FoundLines& found_;
  bool may_fail_;
  int number_ = 0;
  std::vector<std::optional<Loop>> blocks_;  // The open ones. Only a `Loop` can be followed.
  std::string here_document_end_;
  bool here_document_is_ours_ = false;
};

}  // namespace brokerlab::lab
