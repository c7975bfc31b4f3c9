// One question of a lesson, and the votes of a room on it.
//
//   kOpen -> kClosed -> kMarked      The room sees the count, then the tally, then the truth.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lab/script/view.h"

namespace brokerlab::lab {

class Poll {
 public:
  enum class Stage { kOpen, kClosed, kMarked };

  struct TallyRow {
    std::string label;  // The answer as it is shown, such as "Brokers 1 and 3".
    std::int64_t votes = 0;
    std::optional<bool> right;   // Nothing until the truth is known.
    bool is_typed_text = false;  // A voter chose the words, so they may not be fit to show.
  };

  explicit Poll(const Cue& question);

  // `value` is an answer in its standard spelling. The poll must be open, and the voter new.
  void add_vote(const std::string& voter, const std::string& value);
  void close();
  void mark(const Truth& truth);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const Cue& question() const { return question_; }
  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] std::size_t vote_count() const { return votes_.size(); }
  [[nodiscard]] std::optional<std::string> vote_of(const std::string& voter) const;

  // A row for each choice, or else for each answer that was given, with the most votes first. It is
  // empty while the poll is open, so that nobody can follow the majority.
  [[nodiscard]] std::vector<TallyRow> tally() const;
  [[nodiscard]] Json for_projector() const;
  [[nodiscard]] Json for_voter(const std::string& voter) const;

 private:
  [[nodiscard]] std::vector<std::string> options() const;  // Empty if an answer must be typed.
  [[nodiscard]] std::string label_of(const std::string& value) const;
  [[nodiscard]] std::optional<bool> is_right(const std::string& value) const;

  std::string id_;  // It is random, so a phone's late vote never fits another question.
  Cue question_;
  Stage stage_ = Stage::kOpen;
  std::map<std::string, std::string> votes_;  // By voter.
  Truth truth_;                               // It is empty before kMarked.
};

}  // namespace brokerlab::lab
