#include "lab/script/playback.h"

#include <utility>

#include "brokerd/base/text.h"
#include "lab/script/recap.h"

namespace brokerlab::lab {
namespace {

// Clients count real time, so the clock must not be sped up during a command that uses a client.
bool only_waits(const Step& step) {
  return step.kind == Step::Kind::kWait || step.runs("expect") || step.runs("settle") ||
         step.runs("start");
}

// It goes by the words alone, because a line that is never reached cannot be parsed.
bool is_check(std::string_view line) {
  const std::string first = first_word(line);
  const std::string second = first_word(trim(line.substr(first.size())));
  return first == "expect" || first == "fails" ||
         (first == "app" && (second == "wait" || second == "stop"));
}

}  // namespace

Playback::Playback(Player& player, ScriptView& view, const Script& script, int first_line)
    : player_(player),
      view_(view),
      script_(script),
      first_line_(first_line),
      catch_up_view_(view, first_line - 1),
      has_frozen_clock_((view.predicts() || view.sets_the_pace()) &&
                        is_clock_frozen(player.context())),
      outcome_{script.name} {
  player.begin(script);
  if (may_have_recap(script)) player.write_recipes();
}

void Playback::show_only(std::set<int> lines) {
  shown_lines_ = std::move(lines);
  if (!shown_lines_.empty()) catch_up_view_.set_last_line(*shown_lines_.rbegin());
}

bool Playback::has_lines_left() const {
  if (next_ == script_.lines.size()) return false;
  if (shown_lines_.empty() || script_.lines[next_].number <= *shown_lines_.rbegin()) return true;
  return player_.owes_an_answer() || announced_ || line_error_;
}

bool Playback::is_hurried(const SourceLine& line) const {
  if (first_word(line.text) == "lesson" || player_.owes_an_answer()) return false;
  return line.number < first_line_ ||
         (!shown_lines_.empty() && !shown_lines_.contains(line.number));
}

std::optional<Prompt> Playback::resume(const PromptReply& reply) {
  hold_.reset();
  std::optional<Prompt> prompt;
  // The reply belongs to the line that stopped, and not to those after it.
  for (PromptReply due = reply; !prompt && has_lines_left(); due = {}) prompt = play_line(due);
  if (!prompt) player_.set_view(view_);
  if (!prompt && ending_) prompt = play_ending(reply);
  if (prompt) hold_.emplace(player_.context(), has_frozen_clock_);
  return prompt;
}

std::optional<Prompt> Playback::play_line(const PromptReply& reply) {
  if (line_error_) {
    end_line(reply.choice);
    return std::nullopt;
  }
  const SourceLine& line = script_.lines[next_];
  const auto began = std::chrono::steady_clock::now();
  check_ = {line.number, line.text, Check::Result::kPassed};
  try {
    if (auto prompt = try_line(line, reply)) return prompt;
  } catch (const std::exception& error) {
    line_error_ = std::current_exception();
    check_.message = error.what();
    check_.result = dynamic_cast<const Refused*>(&error) != nullptr ? Check::Result::kFailed
                                                                    : Check::Result::kError;
  }
  check_.took = std::chrono::steady_clock::now() - began;
  announced_.reset();
  const bool may_go_on =
      is_closed_ ? line_error_ && !is_closed_() : check_.result == Check::Result::kFailed;
  if (may_go_on && view_.sets_the_pace()) return Prompt{Prompt::Kind::kChoice, check_.message};
  end_line(PromptReply::Choice::kStop);
  return std::nullopt;
}

std::optional<Prompt> Playback::try_line(const SourceLine& line, const PromptReply& reply) {
  const bool hurried = is_hurried(line);
  const bool has_caught_up = std::exchange(was_hurried_, hurried) && !hurried;
  player_.set_view(hurried ? catch_up_view_ : view_);
  std::optional<Prompt> prompt;
  at_line(script_.name, line.number, [&] {
    if (reply.quits) throw Interrupted();
    if (!announced_) {
      if (has_caught_up) view_.progress("");
      announced_ = parse_step(line.text, player_.variables());
      is_expect_ = announced_->runs("expect");
      is_check_ = announced_->kind == Step::Kind::kFails || is_expect_ ||
                  (announced_->kind == Step::Kind::kCommand && is_check(announced_->text));
      prompt = player_.announce(*announced_, line.number);
      if (prompt) return;
    }
    std::optional<ClockSpeedUp> speed_up;
    if (hurried && only_waits(*announced_)) speed_up.emplace(player_.context());
    player_.carry_out(*announced_, reply.prediction);
    for (const char* words : {"freeze", "step", "thaw", "up", "down"}) {
      if (announced_->runs(words)) has_frozen_clock_ = is_clock_frozen(player_.context());
    }
  });
  return prompt;
}

// `choice` counts only if the line has failed.
void Playback::end_line(PromptReply::Choice choice) {
  const std::exception_ptr error = std::exchange(line_error_, nullptr);
  if (error && choice == PromptReply::Choice::kRetry) return;
  if (error || is_check_) outcome_.checks.push_back(check_);
  if (!error_) error_ = error;
  if (error && is_expect_ && choice == PromptReply::Choice::kGoOn) player_.drop_questions();
  ++next_;
  if (!error || choice == PromptReply::Choice::kGoOn) return;
  for (; next_ < script_.lines.size(); ++next_) {
    const auto& [number, text] = script_.lines[next_];
    if (is_check(text)) outcome_.checks.push_back({number, text});
  }
}

void Playback::add_ending(const std::vector<Cue>& cues) {
  ending_.emplace(cues.begin(), cues.end());
}

std::optional<Prompt> Playback::play_ending(const PromptReply& reply) {
  if (reply.quits) throw Interrupted();
  for (; !ending_->empty(); ending_->pop_front()) {
    const bool begins_page = ending_->front().kind == Cue::Kind::kRecapHeading;
    if (auto prompt = begins_page ? player_.pause_before_heading() : std::nullopt) return prompt;
    player_.show(ending_->front());
  }
  return player_.pause();
}

void play_to_end(Playback& playback, ScriptView& view) {
  PromptReply reply;
  while (const std::optional<Prompt> prompt = playback.resume(reply)) {
    try {
      reply = view.await_reply(*prompt);
    } catch (const Interrupted&) {
      reply = {.quits = true};
    }
  }
}

}  // namespace brokerlab::lab
