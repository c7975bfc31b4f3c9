#include "lab/app/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "brokerd/base/text.h"
#include "lab/app/app_commands.h"
#include "lab/app/apps.h"
#include "lab/app/live_simulation.h"
#include "lab/backends/kafka/kafka_backend.h"
#include "lab/backends/process/process_backend.h"
#include "lab/backends/sim/play/simulation.h"
#include "lab/cluster/files.h"
#include "lab/cluster/throwaway.h"
#include "lab/cluster/timing.h"
#include "lab/command/shown_command.h"
#include "lab/command/table.h"
#include "lab/course/course.h"
#include "lab/course/progress.h"
#include "lab/course/review.h"
#include "lab/course/wrong_predictions.h"
#include "lab/script/modes.h"
#include "lab/script/playback.h"
#include "lab/script/variants.h"
#include "lab/ui/terminal/choose_view.h"

namespace brokerlab::lab {
namespace {

class ScriptRun {
 public:
  ScriptRun(const Context& outer, const Arguments& arguments)
      : context_(outer), arguments_(arguments) {}

  Output run() {
    // We write it at once, so that an old report is not mistaken for this run's, and a bad path is
    // found early.
    report(false);
    prepare();
    for (const Variables& variant : variants_) {
      play(variant);
      report(outcomes_.size() == variants_.size());
      if (context_.console.interrupted()) break;
    }
    if (has_wrong_prediction_) context_.console.note(review_offer(context_.console));
    return conclude();
  }

 private:
  [[nodiscard]] bool compares() const { return variants_.size() > 1; }
  [[nodiscard]] bool reviews() const { return arguments_.has("--review"); }

  [[nodiscard]] std::optional<ClusterMode> mode_chosen_for(const Variables& variant) const {
    const std::optional<ClusterMode> compared = mode_of_variant(script_, variant);
    if (compared && arguments_.has("--mode"))
      throw BadUsage("--mode and --with mode=... both choose the mode. Leave out one of them.");
    return compared ? compared : chosen_mode(arguments_);
  }

  [[nodiscard]] ClusterMode mode_for(const Variables& variant) const {
    return starting_mode(
        script_, variant,
        {mode_chosen_for(variant), context_.folder_chosen ? mode_of_lab(context_) : std::nullopt});
  }

  // Until the last run has ended, the report has an error, which stays if ctl is killed.
  void report(bool has_ended) const {
    if (!arguments_.has("--junit")) return;
    std::vector<ScriptOutcome> outcomes = outcomes_;
    if (!has_ended) {
      outcomes.push_back(
          {arguments_.text("SCRIPT"),
           "",
           {{0, "the script runs", Check::Result::kError, "The run has not ended."}}});
    }
    write_junit_report(arguments_.text("--junit"), outcomes);
  }

  [[nodiscard]] const Limits& limits() const {
    if (arguments_.has("--sim")) return sim::simulator_limits();
    if (arguments_.has("--kafka")) return kafka_limits();
    return context_.folder_chosen ? context_.limits() : process_limits();
  }

  // This runs before anything starts, so that a script does not stop half way for a reason that was
  // known at the start.
  void check_backend() const {
    if (context_.folder_chosen) limits().require(Feature::kLastingLab, "--lab");
    if (arguments_.has("--keep")) limits().require(Feature::kLastingLab, "--keep");
    for (const char* option : {"--present", "--from", "--review"}) {
      if (arguments_.has(option)) limits().require(Feature::kClockControl, option);
    }
    for (const Variables& variant : variants_)
      check_features(script_, limits(), variant, mode_for(variant));
  }

  [[nodiscard]] std::shared_ptr<Backend> make_backend(const std::string& folder) const {
    if (arguments_.has("--kafka"))
      return make_kafka_lab(folder, arguments_.text("--kafka"), arguments_.has("--on-registry"));
    if (!arguments_.has("--sim")) return open_process_lab(folder);
    if (arguments_.has("--present"))
      return std::make_shared<LiveSimulation>(*context_.seed, folder);
    return std::make_shared<sim::Simulation>(*context_.seed, folder);
  }

  void prepare() {
    try {
      const std::string& name = arguments_.text("SCRIPT");
      script_ = load_item_or_file(name);
      if (is_challenge(script_)) {
        throw BadUsage(fmt::format("{} is a challenge. To take it: ctl {}", printable(name),
                                   shown_command({"course", "start", name})));
      }
      note_if_course_is_lost(context_.console, script_);
      is_in_course_ = find_course_item(name).has_value();
      variants_ = variants_of(script_, arguments_.all("--with"));
      if (compares() && context_.folder_chosen) {
        throw BadUsage(
            "--with plays each value in a new lab, so it cannot have a --lab. Leave that out.");
      }
      for (const Variables& variant : variants_)
        check_script(script_, !context_.folder_chosen, variant, mode_for(variant));
      check_backend();
      for (const Variables& variant : variants_)
        check_apps(script_, variant, arguments_.has("--allow-programs"));
      if (arguments_.has("--from"))
        first_line_ = find_section(script_, arguments_.text("--from")).line;
    } catch (const BadUsage& error) {
      outcomes_ = {{arguments_.text("SCRIPT"),
                    "",
                    {{0, "the script is sound", Check::Result::kError, error.what()}}}};
      report(true);
      const auto* const bad_line = dynamic_cast<const BadLine*>(&error);
      if (bad_line != nullptr && arguments_.has("--json") && !script_.name.empty()) {
        context_.console.emit({"", Json::object({{"script", script_.name},
                                                 {"passed", false},
                                                 {"seed", arguments_.integer("--seed")},
                                                 {"failed_line", bad_line->line},
                                                 {"error", std::string(error.what())},
                                                 {"error_names", std::vector<std::string>()}})});
      }
      throw;
    }
    if (reviews()) review_lines_ = lines_to_review(context_.console, script_, mode_for({}));
    context_.seed = arguments_.integer("--seed");
    if (arguments_.has("--timing")) context_.timing = arguments_.text("--timing");
  }

  void play(const Variables& variant) {
    const std::string name = variant_name(variant);
    if (compares()) {
      const std::string banner =
          context_.console.styled(Style::kStrong, fmt::format("=== With {} ===", name));
      context_.console.emit(
          {(outcomes_.empty() ? "" : "\n") + banner + "\n", Json::object({{"with", name}})});
    }
    context_.mode = mode_chosen_for(variant);
    const ClusterMode mode = mode_for(variant);
    std::optional<ThrowawayLab> throwaway;
    if (!context_.folder_chosen) {
      throwaway.emplace(context_, std::bind_front(&ScriptRun::make_backend, this),
                        arguments_.has("--keep"));
    }
    const std::unique_ptr<ScriptView> view = choose_view(
        context_, {script_, name, arguments_.has("--present"), arguments_.has("--json")});
    Player player(context_, *view, variant);
    if (arguments_.has("--observe")) player.observe_checks();
    for (const char* option : {"--show-checks", "--observe", "--json"}) {
      if (arguments_.has(option)) player.show_checks();
    }
    Apps apps(player.context());
    if (arguments_.has("--allow-programs")) player.context().apps = &apps;
    Playback playback(player, *view, script_, first_line_);
    playback.show_only(review_lines_);
    play_to_end(playback, *view);
    // Under --with a question may have another answer, which a review would not get.
    if (!arguments_.has("--with"))
      has_wrong_prediction_ = note_predictions(*view, script_, mode, player.answers());

    ScriptOutcome outcome = playback.outcome();
    outcome.variant = name;
    outcome.answers = player.answers();
    apps.finish(outcome);
    if (!error_) error_ = playback.error();
    if (const Check* const failure = outcome.failure(); failure && !view->interrupted()) {
      if (!error_) error_ = std::make_exception_ptr(Refused(failure->message));
      for (const std::string& words : apps.last_words()) view->note(words);
    }
    if (compares() && !view->interrupted()) outcome.damage = assess_damage(player.context());
    outcomes_.push_back(outcome);
    if (view->interrupted()) {
      report(false);
      throw Interrupted();
    }
    if (outcome.failure() != nullptr) return;
    if (is_in_course_ && !reviews())
      note_progress(context_.console, script_.name, CourseStage::kDone);
    std::vector<Cue> ending = compares() ? std::vector<Cue>() : player.recap();
    if (reviews())
      std::erase_if(ending, [](const Cue& cue) { return cue.kind != Cue::Kind::kScore; });
    playback.add_ending(ending);
    play_to_end(playback, *view);
  }

  Output conclude() {
    Json::Fields fields = {{"script", script_.name}, {"passed", !error_}, {"seed", context_.seed}};
    std::vector<Json> runs;
    std::vector<std::string> failures;
    for (const ScriptOutcome& outcome : outcomes_) {
      runs.push_back(outcome_json(outcome));
      const Check* const failure = outcome.failure();
      if (failure == nullptr) continue;
      failures.push_back(fmt::format("With {}: {}", outcome.variant, failure->message));
      if (!compares())
        fields.insert(fields.end(), {{"failed_line", failure->line}, {"error", failure->message}});
    }
    if (compares()) fields.emplace_back("runs", runs);
    Output output{compares() ? "\n" + side_by_side(context_.console, outcomes_) : "",
                  Json::object(fields)};
    if (!error_) return output;
    if (compares() || arguments_.has("--json")) context_.console.emit(output);
    if (compares()) throw Refused(join(failures, "\n"));
    std::rethrow_exception(error_);
  }

  Context context_;  // It is a copy, because it is switched to other labs.
  const Arguments& arguments_;
  Script script_;
  bool is_in_course_ = false;
  std::vector<Variables> variants_;
  int first_line_ = 0;
  std::set<int> review_lines_;
  bool has_wrong_prediction_ = false;
  std::vector<ScriptOutcome> outcomes_;
  std::exception_ptr error_;
};

void check_run(const Arguments& arguments) {
  if (arguments.has("--sim") && arguments.has("--kafka")) {
    throw BadUsage("A script is played in one place. Leave out --sim or --kafka.");
  }
  if (arguments.has("--on-registry") && !arguments.has("--kafka"))
    throw BadUsage(
        "--on-registry is for Kafka's brokers, so it needs --kafka. Ours always use it.");
  if (arguments.has("--review") && (arguments.has("--from") || arguments.has("--with"))) {
    throw BadUsage("--review chooses what to play. Leave out --from and --with.");
  }
  if (!arguments.has("--junit")) return;
  const std::string& report = arguments.text("--junit");
  if (lower_case(report).ends_with(".lab") ||
      absolute_path(report) == absolute_path(arguments.text("SCRIPT"))) {
    throw BadUsage(
        fmt::format("--junit would write its report over {}. Name a file such as report.xml.",
                    in_quotes(report)));
  }
}

}  // namespace

Command run_script_command() {
  return {.words = "run",
          .summary = "Play a script or a lesson",
          .example = "run failover --present",
          .traits = kTakesOver,
          .parameters =
              {{"SCRIPT", text_type("SCRIPT"), "A .lab file or a lesson", Count::kOne},
               {"--present", flag_type(), "A step at each key press, with the cluster's state"},
               {"--from", text_type("SECTION"), "Play quickly up to this section's name or number"},
               {"--review", flag_type(), "Only the sections with your wrong predictions"},
               {"--with", text_type("NAME=A,B"), "Once for each value of a `let` or of `mode`",
                Count::kAny},
               mode_option("Overrides the script's `up`"),
               {"--timing", choice_type(timing_names()), "Overrides the script's `up`"},
               {"--seed",
                integer_type(0, INT64_MAX),
                "For placement, partitioning and `pick`",
                {},
                "1"},
               {"--sim", flag_type(), "In the simulator, with no processes"},
               {"--kafka", text_type("DIR"), "Play it on the Apache Kafka 3.9 in DIR"},
               {"--on-registry", flag_type(), "Give that Kafka our registry as its ZooKeeper"},
               {"--show-checks", flag_type(), "In a lesson, show `expect` and `settle` too"},
               {"--observe", flag_type(), "Show every partition after each check"},
               {"--keep", flag_type(), "Leave the lab running afterwards"},
               {"--allow-programs", flag_type(), "Let its `app` lines run your programs"},
               {"--junit", text_type("FILE"), "Write a JUnit report there"}},
          .check = check_run,
          .run = [](Context& context,
                    const Arguments& arguments) { return ScriptRun(context, arguments).run(); },
          .details =
              "It plays in a throwaway lab, unless --lab is given.\n"
              "The lessons are listed by: ctl course list"};
}

}  // namespace brokerlab::lab
