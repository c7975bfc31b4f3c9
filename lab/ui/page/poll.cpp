#include "lab/ui/page/poll.h"

#include <algorithm>
#include <cassert>
#include <functional>

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/command/types.h"
#include "lab/ui/page/assets.h"

namespace brokerlab::lab {
namespace {

// The projector shows this many answers, and adds up the others in one row.
constexpr std::size_t kTallyRowsShownMax = kChoicesMax;
// One student alone cannot put words on the projector.
constexpr std::int64_t kVotesToShowTypedText = 3;

const char* poll_stage_name(Poll::Stage stage) {
  constexpr const char* kNames[] = {"open", "closed", "marked"};
  return kNames[raw(stage)];
}

Json tally_row_json(const Poll::TallyRow& row) {
  return Json::object({{"label", row.label}, {"votes", row.votes}, {"right", row.right}});
}

}  // namespace

Poll::Poll(const Cue& question) : id_(unguessable_text()), question_(question) {}

void Poll::add_vote(const std::string& voter, const std::string& value) {
  assert(stage_ == Stage::kOpen && !votes_.contains(voter));
  votes_[voter] = value;
}

void Poll::close() { stage_ = std::max(stage_, Stage::kClosed); }

void Poll::mark(const Truth& truth) {
  stage_ = Stage::kMarked;
  truth_ = truth;
  if (truth.is_right) truth_.value = understand(question_.form, truth.value).value_or(truth.value);
}

std::optional<std::string> Poll::vote_of(const std::string& voter) const {
  const auto found = votes_.find(voter);
  return found == votes_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> Poll::options() const {
  if (question_.form.kind == AnswerForm::Kind::kYesOrNo) return {"yes", "no"};
  if (question_.form.kind == AnswerForm::Kind::kTrueOrFalse) return {"true", "false"};
  std::vector<std::string> letters(question_.form.choices.size());
  for (std::size_t i = 0; i < letters.size(); ++i) letters[i] = choice_letter(i);
  return letters;
}

std::string Poll::label_of(const std::string& value) const {
  const AnswerForm& form = question_.form;
  for (std::size_t i = 0; i < form.choices.size(); ++i) {
    if (value == choice_letter(i)) return value + ") " + form.choices[i];
  }
  if (form.kind == AnswerForm::Kind::kText) return printable(value);
  if (form.kind == AnswerForm::Kind::kNumber || !options().empty() || value == "none")
    return capitalized(value);
  const std::vector<std::string_view> ids = split(value, ',');
  const std::string noun = form.hint.starts_with("a controller") ? "Controller" : "Broker";
  return noun + (ids.size() > 1 ? "s " : " ") + listed({ids.begin(), ids.end()}, "and");
}

std::optional<bool> Poll::is_right(const std::string& value) const {
  return truth_.is_right ? std::optional(truth_.is_right(value)) : std::nullopt;
}

std::vector<Poll::TallyRow> Poll::tally() const {
  if (stage_ == Stage::kOpen) return {};
  std::map<std::string, std::int64_t> counts;
  for (const auto& [voter, value] : votes_) ++counts[value];
  std::vector<std::string> values = options();
  if (values.empty()) {
    if (truth_.is_right) counts.try_emplace(truth_.value);
    for (const auto& [value, count] : counts) values.push_back(value);
    std::ranges::stable_sort(values, std::greater(),
                             [&](const auto& value) { return counts[value]; });
  }
  std::vector<TallyRow> rows;
  rows.reserve(values.size());
  for (const std::string& value : values) {
    const bool is_typed_text = question_.form.kind == AnswerForm::Kind::kText &&
                               value.find_first_not_of("0123456789,") != std::string::npos;
    rows.push_back({label_of(value), counts[value], is_right(value), is_typed_text});
  }
  return rows;
}

Json Poll::for_projector() const {
  std::vector<Json> rows;
  TallyRow others{"Other answers"};
  for (const TallyRow& row : tally()) {
    const bool is_fit = !row.is_typed_text || row.votes >= kVotesToShowTypedText;
    if (row.right == true || (is_fit && rows.size() < kTallyRowsShownMax)) {
      rows.push_back(tally_row_json(row));
    } else {
      others.votes += row.votes;
      others.right = row.right;
    }
  }
  if (others.votes > 0) rows.push_back(tally_row_json(others));
  return Json::object({{"id", id_},
                       {"line", question_.line},
                       {"stage", poll_stage_name(stage_)},
                       {"votes", votes_.size()},
                       {"tally", rows}});
}

Json Poll::for_voter(const std::string& voter) const {
  std::vector<Json> buttons;
  for (const std::string& value : options())
    buttons.push_back(Json::object({{"value", value}, {"label", label_of(value)}}));
  const std::optional<std::string> vote = vote_of(voter);
  return Json::object({{"id", id_},
                       {"question", question_.text},
                       {"hint", question_.form.hint},
                       {"options", buttons},
                       {"stage", poll_stage_name(stage_)},
                       {"vote", vote ? Json(label_of(*vote)) : Json()},
                       {"truth", truth_.is_right ? Json(label_of(truth_.value)) : Json()},
                       {"right", vote ? is_right(*vote) : std::nullopt}});
}

}  // namespace brokerlab::lab
