#include "lab/ui/page/room.h"

#include <fmt/core.h>

#include <utility>

#include "lab/command/csv.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kLessonsInCsvMax = 200;  // The votes of older lessons are forgotten.
// In one period. A try from one more address is refused.
constexpr std::size_t kVotingAddressesMax = 10'000;
constexpr std::size_t kVoterIdDigits = 32;

bool is_voter_id(const std::string& text) {
  return text.size() == kVoterIdDigits &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

void Room::begin_lesson(std::string title) {
  end_lesson();
  lesson_ = std::move(title);
}

void Room::end_lesson() {
  close_poll();
  if (!polls_.empty()) csv_of_earlier_lessons_.push_back(csv_of_lesson());
  if (csv_of_earlier_lessons_.size() > kLessonsInCsvMax) csv_of_earlier_lessons_.pop_front();
  polls_.clear();
  lesson_.reset();
}

void Room::follow(const Cue& cue) {
  const bool is_open_already =
      !polls_.empty() && is_open(polls_.back().id()) && polls_.back().question().line == cue.line;
  if (cue.form.kind != AnswerForm::Kind::kDiscussion && !is_open_already) {
    close_poll();
    polls_.emplace_back(cue);
  }
  for (Poll& poll : polls_) {
    if (poll.question().line == cue.truth.asked_at) poll.mark(cue.truth);
  }
}

void Room::close_poll() {
  if (!polls_.empty()) polls_.back().close();
  votes_by_address_.clear();
}

bool Room::is_open(const std::string& poll_id) const {
  return !polls_.empty() && polls_.back().id() == poll_id &&
         polls_.back().stage() == Poll::Stage::kOpen;
}

bool Room::admits_try(const std::string& address, Instant now) {
  if (now - period_began_ >= kTriesPeriod) {
    period_began_ = now;
    tries_by_address_.clear();
  }
  if (tries_by_address_.size() == kVotingAddressesMax && !tries_by_address_.contains(address))
    return false;
  return ++tries_by_address_[address] <= kTriesPerAddressMax;
}

std::optional<VoteRefusal> Room::take(const Vote& vote, Instant now) {
  if (!admits_try(vote.address, now)) {
    return VoteRefusal{429, "Too many answers are coming at once. Try again in a few seconds."};
  }
  if (vote.answer.size() > kVoteBytesMax) {
    return VoteRefusal{413, fmt::format("An answer may have at most {} bytes.", kVoteBytesMax)};
  }
  if (!is_voter_id(vote.voter)) {
    return VoteRefusal{400, fmt::format("A voter is {} hexadecimal digits.", kVoterIdDigits)};
  }
  if (!is_open(vote.poll)) return VoteRefusal{409, "This question is closed."};
  Poll& poll = polls_.back();
  const AnswerForm& form = poll.question().form;
  const std::optional<std::string> value = understand(form, vote.answer);
  if (const std::optional<std::string> earlier = poll.vote_of(vote.voter)) {
    // A phone that got no reply sends the same vote again.
    if (earlier == value) return std::nullopt;
    return VoteRefusal{409, "You have answered already. The first answer counts."};
  }
  if (!value) return VoteRefusal{400, fmt::format("That was not understood. Give {}.", form.hint)};
  if (poll.vote_count() == kVotesPerPollMax ||
      votes_by_address_[vote.address] == kVotesPerAddressMax) {
    return VoteRefusal{429, "This question can take no more answers from your network."};
  }
  ++votes_by_address_[vote.address];
  poll.add_vote(vote.voter, *value);
  return std::nullopt;
}

std::vector<Json> Room::polls_for_projector() const {
  std::vector<Json> polls;
  polls.reserve(polls_.size());
  for (const Poll& poll : polls_) polls.push_back(poll.for_projector());
  return polls;
}

Json Room::for_voter(const std::string& voter) const {
  std::vector<Json> polls;
  polls.reserve(polls_.size());
  for (const Poll& poll : polls_) polls.push_back(poll.for_voter(voter));
  return Json::object({{"lesson", lesson_}, {"polls", polls}});
}

std::string Room::csv_of_lesson() const {
  std::string text;
  for (std::size_t i = 0; i < polls_.size(); ++i) {
    for (const Poll::TallyRow& row : polls_[i].tally()) {
      const char* const mark = !row.right ? "" : *row.right ? "right" : "wrong";
      text +=
          fmt::format("{},{},{},{},{},{}\r\n", csv_text(lesson_.value_or("")), i + 1,
                      csv_text(polls_[i].question().text), csv_text(row.label), row.votes, mark);
    }
  }
  return text;
}

std::string Room::csv() const {
  // Without the byte order mark, Excel does not read the file as UTF-8.
  std::string text = "\ufefflesson,number,question,answer,votes,mark\r\n";
  for (const std::string& lesson : csv_of_earlier_lessons_) text += lesson;
  return text + csv_of_lesson();
}

}  // namespace brokerlab::lab
