#include "lab/ui/terminal/presenter.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/base/unicode.h"
#include "lab/cluster/timeline.h"
#include "lab/script/transcript.h"
#include "lab/ui/terminal/shell.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kRedrawWhileRunning{100};
constexpr Milliseconds kRedrawAtPrompt{250};
constexpr std::size_t kPageCuesMax = 500;  // Older ones can no longer be scrolled to.
constexpr std::size_t kPredictionBytesMax = 30;

bool goes_on(const Key& key) {
  return key.kind == Key::Kind::kEnter || key.kind == Key::Kind::kForward || key.byte == ' ';
}

bool is_pending(const Cue& cue) {
  return cue.kind == Cue::Kind::kCommand || cue.kind == Cue::Kind::kWait;
}

}  // namespace

Presenter::Presenter(Context& context, const ViewOptions& options)
    : outer_(context),
      looking_(context.backend()->open_again(), *this),
      screen_(std::in_place),
      sections_(sections_of(options.script)) {
  title_ = printable(heading_of(options.script).value_or(Heading{options.script.name}).title);
  if (!options.variant.empty()) title_ = fmt::format("[{}] {}", options.variant, title_);
}

void Presenter::show(const Cue& cue) {
  if (cue.kind == Cue::Kind::kSection || cue.kind == Cue::Kind::kRecapHeading) {
    page_.clear();
    read_ = 0;
    const auto index = std::ranges::find(sections_, cue.line, &Section::line) - sections_.begin();
    place_ =
        cue.kind == Cue::Kind::kSection ? fmt::format(" ({}/{})", index + 1, sections_.size()) : "";
  }
  if (page_.size() == kPageCuesMax) {
    page_.erase(page_.begin());
    read_ -= std::min<std::size_t>(read_, 1);
  }
  // The screen shows the state already.
  const bool repeats_state = cue.kind == Cue::Kind::kResult && !page_.empty() &&
                             page_.back().kind == Cue::Kind::kCommand &&
                             page_.back().text == "status";
  if (!repeats_state && (cue.kind != Cue::Kind::kResult || !cue.text.empty())) page_.push_back(cue);
  if (cue.kind == Cue::Kind::kResult) draw_now_and_then();
}

void Presenter::note(std::string_view message) {
  show({.kind = Cue::Kind::kResult, .text = std::string(message)});
}

void Presenter::progress(std::string_view message) {
  activity_ = message;
  draw_now_and_then();
}

PromptReply Presenter::await_reply(const Prompt& prompt) {
  if (prompt.kind == Prompt::Kind::kPrediction)
    return {.prediction = await_prediction(prompt.form)};
  if (prompt.kind == Prompt::Kind::kChoice) return {.choice = await_choice(prompt.failure)};
  await_go_ahead();
  return {};
}

void Presenter::await_go_ahead() {
  const bool pending = !page_.empty() && is_pending(page_.back());
  begin_prompt();
  Key key;
  while (key.kind != Key::Kind::kEnd && !goes_on(key)) {
    key = next_command_key(fmt::format("Space: {}    s: shell    Up, Down: scroll    q: quit",
                                       pending ? "run it" : "go on"));
  }
  end_prompt();
  if (pending) --read_;  // A command stays visible together with its result.
  if (interrupted()) throw Interrupted();
}

std::string Presenter::await_prediction(const AnswerForm& form) {
  begin_prompt();
  std::string typed;
  const char* request = "Your prediction";
  while (true) {
    const Key key =
        next_key(fmt::format("{} ({}), then Enter: {}_", request, form.hint, printable(typed)));
    if (key.kind == Key::Kind::kEnter || key.kind == Key::Kind::kForward) {
      if (typed.empty() || understand(form, typed)) break;
      request = "Not understood. Try again";
      typed.clear();
    }
    if (key.kind == Key::Kind::kEnd) throw Interrupted();
    if (key.byte == ' ' && typed.empty()) break;
    if (key.kind == Key::Kind::kText && typed.size() < kPredictionBytesMax) typed += key.byte;
    if (key.kind == Key::Kind::kErase && !typed.empty()) {
      typed.resize(whole_characters(typed, typed.size() - 1).size());
    }
  }
  if (!typed.empty()) page_.back().text += " You say: " + printable(typed);
  end_prompt();
  return typed;
}

PromptReply::Choice Presenter::await_choice(const std::string& failure) {
  note(styled(Style::kBad, "FAILED: ") + without_history(failure));
  begin_prompt();
  Key key;
  while (key.kind != Key::Kind::kEnd && key.byte != 'r' && key.byte != 'g') {
    key = next_command_key("r: try it again    g: go on anyway    s: shell    q: quit");
  }
  end_prompt();
  quit_ = false;  // The failure ends the run, and is what it reports.
  if (key.kind == Key::Kind::kEnd) return Choice::kStop;
  return key.byte == 'r' ? Choice::kRetry : Choice::kGoOn;
}

void Presenter::begin_prompt() {
  Screen::discard_typed_keys();  // A key that was pressed during a wait must not skip a step.
  looking_.lifecycle().close();
  activity_.clear();
  prompting_ = true;
}

void Presenter::end_prompt() {
  prompting_ = false;
  top_.reset();
  read_ = page_.size();
  drawn_at_ = {};
  draw_now_and_then();
}

Key Presenter::next_key(const std::string& footer) {
  while (true) {
    draw(footer);
    const Key key = read_key(kRedrawAtPrompt);
    quit_ = quit_ || key.kind == Key::Kind::kEnd;
    if (interrupted()) return {Key::Kind::kEnd};
    const std::size_t top = top_.value_or(0);
    const std::size_t page = std::max<std::size_t>(story_rows_ - 1, 1);
    if (key.kind == Key::Kind::kUp || key.kind == Key::Kind::kBack) {
      top_ = top - std::min(top, key.kind == Key::Kind::kUp ? 1 : page);
    } else if (key.kind == Key::Kind::kDown || (goes_on(key) && top < top_max_)) {
      top_ = top + (key.kind == Key::Kind::kDown ? 1 : page);
    } else if (key.kind != Key::Kind::kNone) {
      return key;
    }
  }
}

Key Presenter::next_command_key(const std::string& footer) {
  Key key = next_key(footer);
  key.byte = lower_case({&key.byte, 1})[0];
  if (key.byte == 's') visit_shell();
  quit_ = quit_ || key.byte == 'q';
  return interrupted() ? Key{Key::Kind::kEnd} : key;
}

void Presenter::visit_shell() {
  screen_.reset();
  outer_.console.note(
      "The lesson waits, and `exit` goes back to it. What you do here stays done.\n"
      "The clock is frozen: `step` moves it, and `thaw` lets it run.");
  (void)run_shell(outer_);
  looking_.lifecycle().close();
  if (looking_.has_lab()) looking_.clock().set_frozen(true);
  screen_.emplace();
}

Presenter::Story Presenter::story(std::size_t width) const {
  Story story;
  for (std::size_t i = 0; i < page_.size(); ++i) {
    const Cue& cue = page_[i];
    if (i > 0 && stands_apart(page_[i - 1], cue)) story.lines.emplace_back();
    if (i <= read_) story.first_unread = story.lines.size();
    std::string text = format_cue(cue, *this, width);
    if (prompting_ && i + 1 == page_.size() && is_pending(cue)) {
      text = in_reverse((cue.kind == Cue::Kind::kCommand ? "$ ctl " : "") + cue.text + " ");
    }
    for (std::string& line : fit_lines(text, width)) story.lines.push_back(std::move(line));
  }
  return story;
}

std::optional<StatusPanel> Presenter::state(std::size_t width, std::size_t partitions) {
  clock_.clear();
  try {
    if (!looking_.has_lab()) return std::nullopt;
    clock_ = clock_label(looking_);
    return status_panel(looking_, width, partitions);
  } catch (const std::exception& error) {
    looking_.lifecycle().close();
    return StatusPanel{.remarks = error.what()};
  }
}

void Presenter::draw(const std::string& footer) {
  if (!screen_) return;
  const Slide slide(Screen::size(), [this](std::size_t width, std::size_t partitions) {
    return state(width, partitions);
  });
  auto [lines, first_unread] = story(slide.story_width());
  if (!prompting_ && !activity_.empty())
    lines.push_back(styled(Style::kWarning, fit_lines(activity_, slide.story_width())[0]));
  story_rows_ = slide.story_rows();
  const bool at_the_end = top_ == top_max_;
  top_max_ = lines.size() - std::min(lines.size(), story_rows_);
  std::size_t top = top_max_;
  if (prompting_ && !at_the_end) top = std::min(top_.value_or(first_unread), top_max_);
  if (prompting_) top_ = top;
  lines.erase(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(top));
  screen_->draw(slide.lines(title_ + place_, clock_, lines,
                            top < top_max_ ? "Space: more    Up, Down: scroll" : footer));
  drawn_at_ = std::chrono::steady_clock::now();
}

void Presenter::draw_now_and_then() {
  if (prompting_ || std::chrono::steady_clock::now() - drawn_at_ < kRedrawWhileRunning) return;
  draw("Running...    Ctrl-C: quit");
}

}  // namespace brokerlab::lab
