// The students who answer a lesson's questions on their phones. A voter is only a random id that
// the phone has drawn. It has no thread and no clock: its owner locks it, and gives the time.
#pragma once
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/time.h"
#include "lab/ui/page/poll.h"

namespace brokerlab::lab {

// A vote that exceeds one of these is refused. A whole class may be behind one network address.
inline constexpr std::size_t kVoteBytesMax = 60;
inline constexpr std::size_t kVotesPerPollMax = 2000;
inline constexpr std::size_t kVotesPerAddressMax = 500;   // In one poll.
inline constexpr std::size_t kTriesPerAddressMax = 1000;  // In one kTriesPeriod.
inline constexpr Milliseconds kTriesPeriod{10'000};

struct Vote {
  std::string address;  // It is used only for the limits.
  std::string voter;
  std::string poll;
  std::string answer;  // As it was typed.
};

struct VoteRefusal {
  int status = 0;  // As in HTTP.
  std::string reason;
};

class Room {
 public:
  void begin_lesson(std::string title);
  void end_lesson();
  // A question opens a poll, and its answer marks that poll. Other cues change nothing.
  void follow(const Cue& cue);
  void close_poll();
  [[nodiscard]] bool is_open(const std::string& poll_id) const;

  // Nothing if the vote counts. A refusal never depends on the true answer.
  [[nodiscard]] std::optional<VoteRefusal> take(const Vote& vote, Instant now);

  [[nodiscard]] std::vector<Json> polls_for_projector() const;  // Those of the present lesson.
  [[nodiscard]] Json for_voter(const std::string& voter) const;
  [[nodiscard]] std::string csv() const;  // The tally of every closed poll, of all lessons.

 private:
  [[nodiscard]] bool admits_try(const std::string& address, Instant now);
  [[nodiscard]] std::string csv_of_lesson() const;

  std::optional<std::string> lesson_;                    // Its title.
  std::vector<Poll> polls_;                              // Only the last one can be open.
  std::map<std::string, std::size_t> votes_by_address_;  // In the open poll.
  std::deque<std::string> csv_of_earlier_lessons_;

  Instant period_began_;
  std::map<std::string, std::size_t> tries_by_address_;  // In this period.
};

}  // namespace brokerlab::lab
