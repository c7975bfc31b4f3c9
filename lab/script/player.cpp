#include "lab/script/player.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/counted.h"
#include "brokerd/base/text.h"
#include "lab/actions/run_command.h"
#include "lab/cluster/pending.h"
#include "lab/script/modes.h"
#include "lab/script/observation.h"
#include "lab/script/plain_telling.h"
#include "lab/script/possible_answers.h"
#include "lab/script/question.h"

namespace brokerlab::lab {
namespace {

Cue refusal_cue(int line, const Refused& refusal, bool is_expected) {
  return {.kind = Cue::Kind::kRefusal,
          .line = line,
          .text = refusal.what(),
          .json = Json::object({{"line", line}, {"refused", refusal.what()}}),
          .is_expected = is_expected};
}

}  // namespace

void copy_run_settings(const Context& outer, Context& inner) {
  inner.seed = outer.seed;
  inner.timing = outer.timing;
  inner.mode = outer.mode;
  inner.throwaway = outer.throwaway;
  inner.any_ports = outer.any_ports;
  inner.in_script = true;
}

Player::Player(const Context& outer, ScriptView& view, Variables pinned)
    : view_(&view),
      context_(outer.backend(), *this),
      pinned_(std::move(pinned)),
      random_(outer.seed.value_or(std::random_device()())) {
  copy_run_settings(outer, context_);
  variables_[kModeVariable] = mode_name(context_.mode.value_or(ClusterMode::kZooKeeper));
}

void Player::begin(const Script& script) {
  context_.script_folder = script.folder();
  lines_ = script.lines;
  is_lesson_ = heading_of(script) && !is_challenge(script);
  const ClusterMode mode = starting_mode(script, pinned_, {context_.mode, mode_of_lab(context_)});
  variables_[kModeVariable] = mode_name(mode);
  // A heading that names modes has the effect of `run --mode`.
  if (!heading_of(script).value_or(Heading()).modes.empty()) context_.mode = mode;
}

void Player::note_mode_of_lab() {
  if (has_own_mode_variable_) return;
  if (const auto mode = mode_of_lab(context_)) variables_[kModeVariable] = mode_name(*mode);
}

std::optional<Prompt> Player::announce(const Step& step, int line) {
  line_ = line;
  as_json_ = step.invocation.json;
  if (std::optional<Prompt> prompt = announce_step(step)) return prompt;
  return pause_if_screen_is_full();
}

std::optional<Prompt> Player::announce_step(const Step& step) {
  if (tells_plainly() && only_tests(step)) return announce_hidden_test(step);
  if (step.kind == Step::Kind::kSection) return pause_before_heading();
  if (step.runs_a_command()) {
    show(Cue::Kind::kCommand, shown_text(step), "command", step.text);
  } else if (step.kind == Step::Kind::kWait && view_->sets_the_pace()) {
    const Duration span = span_of(step);
    show(Cue::Kind::kWait, "wait " + format_duration(span), "wait_ms", span / Milliseconds(1));
  } else if (step.kind == Step::Kind::kAsk) {
    return ask(step);
  } else {
    return std::nullopt;
  }
  return pause();
}

void Player::play(const Step& step, int line) {
  (void)announce(step, line);
  carry_out(step);
}

void Player::carry_out(const Step& step, const std::string& prediction) {
  std::string on_kafka;
  Step shown = step;
  if (step.runs_a_command()) shown.text = shown_text(step);
  switch (step.kind) {
    case Step::Kind::kLesson:
      show(Cue::Kind::kTitle, printable(step.heading.title), "lesson", step.heading.title);
      break;
    case Step::Kind::kSection:
      show(Cue::Kind::kSection, printable(step.text), "section", step.text);
      break;
    case Step::Kind::kSay:
      show(Cue::Kind::kSay, printable(step.text), "say", step.text);
      break;
    case Step::Kind::kAsk:
      if (step.waits_for_expect) {
        questions_.push_back({step, line_, std::string(trim(prediction)), last_form_});
      } else if (!step.choices.empty()) {
        mark({step, line_, std::string(trim(prediction)), last_form_});
      }
      break;
    case Step::Kind::kWait:
      wait(span_of(step));
      break;
    case Step::Kind::kLet:
    case Step::Kind::kLetGet:
      let(step);
      break;
    case Step::Kind::kCommand:
    case Step::Kind::kFails:
    case Step::Kind::kTry:
      if (recipes_) {
        on_kafka = recipes_->follow(context_, step.invocation, [&] { return attempt(step); });
      } else {
        attempt(step);
      }
      break;
    case Step::Kind::kKafka:
    case Step::Kind::kProduction:
    case Step::Kind::kKraft:
    case Step::Kind::kNext:
    case Step::Kind::kSkipped:
      break;
  }
  if (step.runs("up")) note_mode_of_lab();
  if (step.runs("expect")) {
    for (const OpenQuestion& question : std::exchange(questions_, {})) mark(question);
  }
  if (observes_ && (step.runs("expect") || step.kind == Step::Kind::kFails)) {
    const Output seen = observe(context_);
    show(Cue::Kind::kResult, seen.text, "observed", seen.json);
  }
  recap_.add(shown, line_, on_kafka);
  context_.throw_if_interrupted();
}

void Player::show(const Cue& cue) {
  any_unread_ = any_unread_ || view_->sets_the_pace() || view_->predicts();
  if (cue.kind != Cue::Kind::kOutcome) wait_is_announced_ = false;
  view_->show(cue);
}

void Player::show(Cue::Kind kind, const std::string& text, const std::string& field,
                  const Json& value, std::string detail) {
  show({kind, line_, text, Json::object({{"line", line_}, {field, value}}), std::move(detail)});
}

void Player::emit(const Output& item) {
  show(Cue::Kind::kResult, as_json_ ? item.json.text() : item.text, "result", item.json);
}

std::optional<Prompt> Player::pause() {
  if (!view_->sets_the_pace() || !std::exchange(any_unread_, false))
    return pause_if_screen_is_full();
  return Prompt{Prompt::Kind::kGoAhead};
}

std::optional<Prompt> Player::pause_if_screen_is_full() const {
  if (!view_->holds_text_back()) return std::nullopt;
  return Prompt{.only_shows_more = true};
}

std::optional<Prompt> Player::pause_before_heading() {
  if (!is_lesson_ || !view_->predicts()) return pause();
  if (!std::exchange(any_unread_, false)) return std::nullopt;
  return Prompt{Prompt::Kind::kGoAhead};
}

void Player::progress(std::string_view message) {
  const bool names_hidden_fact =
      !hidden_fact_.empty() && message.find("for " + hidden_fact_ + " ") != std::string_view::npos;
  view_->progress(names_hidden_fact ? "Waiting for the cluster" : message);
}

std::string Player::shown_text(const Step& command) {
  return tells_plainly() ? command_in_seconds(command, [this] { return units(); }) : command.text;
}

// A teacher can look at the cluster before time passes. Tests that follow each other get one
// prompt.
std::optional<Prompt> Player::announce_hidden_test(const Step& test) {
  if (!view_->sets_the_pace() || !may_wait(test) || wait_is_announced_) return std::nullopt;
  show({.kind = Cue::Kind::kWait, .line = line_, .text = "wait for the cluster"});
  wait_is_announced_ = true;
  return pause();
}

void Player::run_hidden_test(const Step& test) {
  const std::string fact = test.runs("expect") ? test.invocation.arguments.text("FACT") : "";
  hidden_fact_ = fact;
  Output output;
  try {
    output = run_command(context_, test.invocation);
  } catch (const Refused&) {
    hidden_fact_.clear();
    show(Cue::Kind::kCommand, test.text, "command", test.text);
    throw;
  }
  hidden_fact_.clear();
  // The answer to such a question follows, and says the same.
  const bool is_asked = std::ranges::any_of(questions_, [&](const OpenQuestion& open) {
    const Invocation& asked = open.step.invocation;
    return asked.command != nullptr && asked.arguments.text("FACT") == fact;
  });
  const std::string sentence =
      outcome_sentence(test, output.json, context_.settings().mode, is_asked);
  if (!sentence.empty()) show(Cue::Kind::kOutcome, sentence, "result", output.json, test.text);
}

void Player::let(const Step& step) {
  // A pinned `pick` draws too, so that later ones come out the same for every pinned value.
  const std::string value =
      step.kind == Step::Kind::kLet
          ? step.choices[random_() % step.choices.size()]
          : step.invocation.command->run(context_, step.invocation.arguments).text;
  variables_[step.name] = pinned_.contains(step.name) ? pinned_[step.name] : value;
  if (step.name == kModeVariable) has_own_mode_variable_ = true;
}

std::optional<Prompt> Player::ask(const Step& step) {
  AnswerForm form = answer_form(step, mode_of_lab(context_).value_or(ClusterMode::kZooKeeper));
  if (view_->predicts() && step.invocation.command != nullptr && context_.has_lab()) {
    add_possible_answers(form, step.invocation.arguments.text("FACT"), context_.snapshot());
    allow_nodes_to_come(form, lines_, line_);
  }
  last_form_ = form;
  Json::Fields fields = {{"line", line_}, {"ask", step.text}};
  if (!step.choices.empty()) fields.emplace_back("choices", step.choices);
  show({.kind = Cue::Kind::kQuestion,
        .line = line_,
        .text = printable(step.text),
        .json = Json::object(fields),
        .detail = form.hint,
        .form = form});
  const bool is_discussion = form.kind == AnswerForm::Kind::kDiscussion;
  if (!view_->predicts()) return is_discussion ? pause() : std::nullopt;
  any_unread_ = false;
  if (is_discussion) return Prompt{Prompt::Kind::kGoAhead};
  ++predictions_asked_for_;
  return Prompt{.kind = Prompt::Kind::kPrediction, .form = form};
}

void Player::mark(const OpenQuestion& question) {
  const auto& [step, line, prediction, form] = question;
  MarkedAnswer marked = mark_question(context_, step, form, prediction);
  marked.truth.asked_at = line;
  answers_.push_back({line, step.text, marked.truth.value, marked.right});
  Cue::Kind kind = Cue::Kind::kAnswer;
  if (marked.right) kind = *marked.right ? Cue::Kind::kRight : Cue::Kind::kWrong;
  const Json answer = Json::object({{"asked_at", line},
                                    {"value", marked.truth.value},
                                    {"prediction", prediction.empty() ? Json() : Json(prediction)},
                                    {"right", marked.right}});
  show({.kind = kind,
        .line = line_,
        .text = marked.text,
        .json = Json::object({{"line", line_}, {"answer", answer}}),
        .detail = printable(step.text),
        .truth = marked.truth});
}

bool Player::owes_an_answer() const {
  return std::ranges::any_of(questions_,
                             [](const OpenQuestion& open) { return !open.prediction.empty(); });
}

void Player::drop_questions() {
  for (const OpenQuestion& open : std::exchange(questions_, {})) {
    view_->note("This question is not marked: " + printable(open.step.text));
  }
}

std::vector<Cue> Player::recap() const {
  std::vector<Cue> cues = recap_.cues();
  const auto right = std::ranges::count(answers_, true, &AnsweredQuestion::right);
  const auto predicted = right + std::ranges::count(answers_, false, &AnsweredQuestion::right);
  if (predicted == 0) return cues;
  const auto skipped = predictions_asked_for_ - predicted;
  std::string text = fmt::format("Your score: {} of {} right.", right, predicted);
  if (skipped > 0) text += fmt::format(" Not marked: {}.", counted(skipped, "question"));
  const Json score =
      Json::object({{"right", right}, {"predicted", predicted}, {"asked", predictions_asked_for_}});
  cues.push_back(
      {Cue::Kind::kScore, line_, text, Json::object({{"line", line_}, {"score", score}})});
  return cues;
}

bool Player::attempt(const Step& step) {
  if (step.kind == Step::Kind::kFails) {
    run_expecting_refusal(step);
    return false;
  }
  try {
    run(step);
  } catch (const Refused& refusal) {
    if (step.kind != Step::Kind::kTry) throw;
    show(refusal_cue(line_, refusal, false));
    return false;
  }
  return true;
}

void Player::run(const Step& step) {
  if (tells_plainly() && only_tests(step)) {
    run_hidden_test(step);
    return;
  }
  const Output output = run_command(context_, step.invocation);
  if (!output.streamed) emit(output);
}

void Player::run_expecting_refusal(const Step& step) {
  try {
    run(step);
  } catch (const Refused& refusal) {
    const auto is_wanted = [&](const std::string& name) {
      return lower_case(name) == lower_case(step.name);
    };
    if (!step.name.empty() && std::ranges::none_of(refusal.error_names, is_wanted)) {
      throw Refused(fmt::format("This should have failed with {}, but failed otherwise: {}",
                                step.name, refusal.what()),
                    refusal.error_names);
    }
    show(refusal_cue(line_, refusal, !tells_plainly()));
    return;
  }
  throw Refused(fmt::format("`{}` should have failed, but it succeeded.", step.text));
}

TimeUnits Player::units() {
  const LabSettings before_up{.timing = context_.timing.value_or(LabSettings().timing)};
  return context_.has_lab() ? context_.units() : before_up.units();
}

Duration Player::span_of(const Step& wait) { return parse_duration(wait.text, units()); }

void Player::wait(Duration span) {
  Wait wait{format_duration(span) + " to pass", span, context_.has_lab(), Milliseconds(50)};
  if (wait.lab_time) wait.news = [&] { return session_countdown(context_.snapshot()); };
  (void)context_.wait_until(wait, [] { return false; });
}

}  // namespace brokerlab::lab
