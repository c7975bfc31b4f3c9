#include "lab/search/seeded/command/sim_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "brokerd/base/text.h"
#include "brokerd/config/settings.h"
#include "lab/actions/brokers/config_option.h"
#include "lab/actions/brokers/launcher.h"
#include "lab/cluster/files.h"
#include "lab/cluster/throwaway.h"
#include "lab/cluster/timing.h"
#include "lab/command/table.h"
#include "lab/search/seeded/coverage.h"
#include "lab/search/seeded/loss_search.h"
#include "lab/search/seeded/settled_story.h"
#include "lab/search/seeded/shrink.h"
#include "lab/search/seeded/trial.h"
#include "lab/search/seeded/why/story.h"

namespace brokerlab::sim {
namespace {

using lab::Json;

constexpr std::int64_t kRunsMax = 100'000'000;
constexpr std::int64_t kQuietRuns = 10;
constexpr std::int64_t kHuntRuns = 1000;
constexpr std::uint64_t kWorldsPerShorterStory = 3;
constexpr int kSimulatedBrokersMax = 9;
constexpr std::string_view kStoryMark = "# Found by ctl sim";

// In the order of FaultFamily.
const std::vector<std::string>& family_names() {
  static const std::vector<std::string> names = {"crash", "network", "powercut", "wipe"};
  return names;
}

std::vector<FaultFamily> parse_families(const std::string& text) {
  std::vector<FaultFamily> families;
  for (const std::string_view part : split(text, ',')) {
    const std::string name(trim(part));
    lab::choice_type(family_names()).check(name);
    families.push_back(
        static_cast<FaultFamily>(std::ranges::find(family_names(), name) - family_names().begin()));
  }
  return families;
}

bool wants_hunt(const lab::Arguments& arguments) {
  return std::ranges::any_of(
      std::array{"--config", "--set", "--acks", "--brokers", "--replication-factor", "--faults"},
      [&](const char* name) { return arguments.has(name); });
}

// Only the search for bugs plays each seed in both modes. The other uses give one script or table.
std::vector<ClusterMode> modes_to_search(const lab::Arguments& arguments,
                                         const std::optional<lab::ConfigFile>& file) {
  if (arguments.has("--mode")) return {lab::parse_mode(arguments.text("--mode")).value()};
  if (file && file->is_kraft()) return {ClusterMode::kKraft};
  if (wants_hunt(arguments) || arguments.has("--script") || arguments.has("--settled") ||
      arguments.has("--why"))
    return {ClusterMode::kZooKeeper};
  return {ClusterMode::kZooKeeper, ClusterMode::kKraft};
}

std::int64_t brokers_of(const lab::Arguments& arguments,
                        const std::optional<lab::ConfigFile>& file) {
  const std::int64_t count = arguments.integer("--brokers");
  if (!file || arguments.has("--brokers")) return count;
  return std::clamp<std::int64_t>(file->brokers_needed(), count, kSimulatedBrokersMax);
}

// A file's settings are written out, so that the script works without the file. `imported` gets
// what was taken from it.
LossGoal goal_of(lab::Console& console, const lab::Arguments& arguments,
                 const std::optional<lab::ConfigFile>& file, ClusterMode mode,
                 std::optional<lab::ImportedConfig>& imported) {
  const std::int64_t brokers = brokers_of(arguments, file);
  const bool is_factor_given = arguments.has("--replication-factor");
  std::int64_t factor = is_factor_given ? arguments.integer("--replication-factor")
                                        : std::min<std::int64_t>(3, brokers);
  std::vector<std::string> up = {"up", "--brokers", std::to_string(brokers)};
  if (mode == ClusterMode::kKraft) up.insert(up.end(), {"--mode", lab::mode_name(mode)});
  if (mode == ClusterMode::kKraft && file && file->is_of_combined_node())
    up.emplace_back("--combined");
  if (file) {
    lab::LabSettings settings{.timing = lab::kKafkaTiming,
                              .overrides = lab::parse_settings(arguments.all("--set")),
                              .mode = mode};
    imported = file->import_into(settings, brokers);
    settings.from_file = imported->settings;
    const std::string factor_key = "default.replication.factor";
    if (!is_factor_given) {
      factor = std::clamp<std::int64_t>(Settings(settings.chosen()).number(factor_key), 1, brokers);
    }
    if (!is_factor_given && !settings.chosen().contains(factor_key)) {
      console.note(
          "The topic has 1 replica, because the file does not set default.replication.factor. If "
          "your topics have more, give --replication-factor.");
    }
    imported->translate(factor_key, std::to_string(factor),
                        fmt::format("{} for the topic, from --replication-factor.", factor));
    imported->translate("num.partitions", "1", "1 for the topic. One is enough to lose a write.");
    up.insert(up.end(), {"--timing", settings.timing});
    for (const auto& [key, value] : imported->settings) {
      if (!settings.override_of(key))
        up.insert(up.end(), {"--set", fmt::format("{}={}", key, value)});
    }
  }
  for (const std::string& setting : arguments.all("--set")) up.insert(up.end(), {"--set", setting});
  std::vector<std::string> replicas;
  for (std::int64_t id = 1; id <= factor; ++id) replicas.push_back(std::to_string(id));
  return {{lab::shown_command(up), "topic create t --assignment " + lab::join(replicas, ":")},
          "produce t --count 1 --acks " + arguments.text("--acks"),
          parse_families(arguments.text("--faults")),
          mode};
}

class Search {
 public:
  Search(lab::Console& console, const lab::Arguments& arguments,
         const std::optional<lab::ConfigFile>& file)
      : scratch_(console),
        context_(std::make_shared<Simulation>(0, scratch_.path()), console),
        arguments_(arguments),
        modes_(modes_to_search(arguments, file)),
        coverage_(modes_) {
    if (wants_hunt(arguments))
      loss_search_.emplace(context_, goal_of(console, arguments, file, modes_.front(), imported_));
    // It is a message, because the result must stay a script.
    if (imported_ && !arguments.has("--json")) console.note(imported_->table() + "\n");
    if (arguments.has("--timing")) timing_ = arguments.text("--timing");
    runs_max_ = arguments.has("--runs") ? arguments.integer("--runs")
                : loss_search_          ? kHuntRuns
                                        : 1;
  }

  lab::Output run() {
    const auto first = std::uint64_t(arguments_.integer("--seed"));
    const std::clock_t began = std::clock();
    while (runs_ < runs_max_ && (violations_.empty() || arguments_.has("--keep-going")) &&
           !(loss_search_ && loss_search_->has_enough())) {
      if (runs_ >= kQuietRuns)
        context_.console.progress(fmt::format("{} of {} runs", runs_, runs_max_));
      const std::uint64_t seed = first + runs_++;
      for (const ClusterMode mode : modes_) {
        if (violations_.empty() || arguments_.has("--keep-going")) try_seed(seed, mode);
      }
    }
    context_.console.progress("");
    processor_seconds_ = double(std::clock() - began) / CLOCKS_PER_SEC;
    lab::Output output{loss_search_ ? describe_loss_search() : describe_trials(), json()};
    if (violations_.empty()) return output;
    context_.console.emit(output);
    throw lab::Refused(lab::join(complaints_, "\n"));
  }

 private:
  void judge_why(std::uint64_t seed, ClusterMode mode) {
    const std::optional<Violation> violation =
        play_explained_story(context_, seed, why_checks_, mode);
    if (!violation) return;
    violations_.push_back(Json::object(
        {{"seed", seed}, {"invariant", violation->invariant}, {"text", violation->text}}));
    complaints_.push_back(fmt::format("Seed {} breaks the invariant {}. {}", seed,
                                      violation->invariant, violation->text));
  }

  void try_seed(std::uint64_t seed, ClusterMode mode) {
    if (arguments_.has("--why")) return judge_why(seed, mode);
    std::optional<SimulatedRun> run(std::in_place, context_, seed);
    Trial trial{seed};
    const bool loses = loss_search_ && loss_search_->play(*run, seed);
    const bool settled = arguments_.has("--settled");
    if (settled) play_settled_story(*run, seed, mode);
    if (!loss_search_ && !settled) trial = play_random_story(*run, seed, timing_, mode);
    coverage_.add(run->simulation());
    if (arguments_.has("--script")) script_ = run->played();
    const std::optional<Violation> violation = run->violation();
    if (violation && (loss_search_ || settled)) report(seed, seed, *run);
    run.reset();
    if (violation && !loss_search_ && !settled) shrink_and_report(trial, violation->invariant);
    if (loses) loss_search_->consider_last();
  }

  void shrink_and_report(Trial trial, const std::string& invariant) {
    context_.console.progress(
        fmt::format("Seed {} breaks {}. Shrinking it", trial.seed, invariant));
    // Leaving a line out changes every later delay, so a shorter story gets more than one chance.
    std::uint64_t world = trial.seed;
    trial.story = shrink(trial.story, [&](const Lines& story) {
      for (std::uint64_t other = world; other < world + kWorldsPerShorterStory; ++other) {
        SimulatedRun shorter(context_, other);
        replay(shorter, story);
        if (!shorter.violation() || shorter.violation()->invariant != invariant) continue;
        world = other;
        return true;
      }
      return false;
    });
    SimulatedRun shortest(context_, world);
    replay(shortest, trial.story);
    report(trial.seed, world, shortest);
  }

  void report(std::uint64_t seed, std::uint64_t world, SimulatedRun& failed) {
    const Violation violation = failed.violation().value();
    const ClusterMode mode = failed.simulation().cluster.mode();
    const bool is_kraft = mode == ClusterMode::kKraft;
    const std::string stem =
        fmt::format("{}/{}seed-{}", arguments_.text("--out"), is_kraft ? "kraft-" : "", seed);
    const std::string script = stem + ".lab";
    const std::string recording = stem + ".recording";
    if (!lab::read_file(script, kStoryMark.size())
             .value_or(std::string(kStoryMark))
             .starts_with(kStoryMark)) {
      throw lab::BadUsage(
          fmt::format("Seed {} fails, but {} exists and ctl did not make it. Choose another --out.",
                      seed, lab::in_quotes(script)));
    }
    lab::make_folder(lab::absolute_path(arguments_.text("--out")));
    lab::replace_file(
        lab::absolute_path(script),
        fmt::format("{}. It breaks the invariant {} when played with --sim --seed {}.\n{}\n",
                    kStoryMark, violation.invariant, world, lab::join(failed.played(), "\n")));
    failed.save_recording(recording);
    violations_.push_back(Json::object({{"seed", seed},
                                        {"mode", lab::mode_name(mode)},
                                        {"invariant", violation.invariant},
                                        {"text", violation.text},
                                        {"script", script},
                                        {"script_seed", world},
                                        {"recording", recording}}));
    complaints_.push_back(fmt::format(
        "Seed {} breaks the invariant {}{}. {}\nTo play it: {}\nTo see it:  {}", seed,
        violation.invariant, is_kraft ? " in KRaft mode" : "", violation.text,
        lab::shown_command({"ctl", "run", script, "--sim", "--seed", std::to_string(world)}),
        lab::shown_command({"ctl", "replay", recording})));
  }

  [[nodiscard]] std::string describe_why_checks() const {
    std::vector<lab::Row> rows = {{"CHECKED", "TIMES"}};
    for (const auto& [what, count] : why_checks_) rows.push_back({what, std::to_string(count)});
    return fmt::format(
        "{} from seed {}: {}.\n\n{}", counted(runs_, "run"), arguments_.integer("--seed"),
        violations_.empty() ? "no violation" : counted(std::ssize(violations_), "violation"),
        lab::format_table(rows));
  }

  [[nodiscard]] std::string describe_trials() const {
    if (arguments_.has("--script")) return lab::join(script_, "\n");
    if (arguments_.has("--why")) return describe_why_checks();
    const double seconds = in_seconds(coverage_.simulated());
    std::string text = fmt::format(
        "{} from seed {}{}: {}. Digest {}.\n{:.0f} simulated seconds took {:.2f} s of processor "
        "time.",
        counted(runs_, "run"), arguments_.integer("--seed"),
        modes_.size() > 1 ? " in each mode" : "",
        violations_.empty() ? "no violation" : counted(std::ssize(violations_), "violation"),
        coverage_.digest(), seconds, processor_seconds_);
    for (const auto& [cause, count] : coverage_.losses()) {
      text += '\n' + lab::wrap(fmt::format("As Kafka admits, {} lost records by {}.",
                                           counted(count, "run"), to_string(cause)));
    }
    if (!arguments_.has("--paths")) return text;
    std::vector<lab::Row> rows = {{"PATH", "RUNS"}};
    for (const auto& [path, count] : coverage_.paths())
      rows.push_back({path, std::to_string(count)});
    return text + "\n\n" + lab::format_table(rows);
  }

  // The whole output is a script, so that it can be saved to a file.
  [[nodiscard]] std::string describe_loss_search() const {
    const std::string runs = counted(runs_, "run");
    if (loss_search_->shortest().empty()) {
      return fmt::format(
          "# In {}, no story lost an acknowledged write for certain. That is not a proof.\n# The "
          "faults were {}. Try more --runs, or --faults {}",
          runs, arguments_.text("--faults"), lab::join(family_names(), ","));
    }
    return fmt::format(
        "{}: the shortest way to lose an acknowledged write in {}.\n# The cause is {}.\n# Save it "
        "as loss.lab, and see it on real processes with: ctl run loss.lab\n{}",
        kStoryMark, runs, loss_search_->cause(), lab::join(loss_search_->shortest(), "\n"));
  }

  [[nodiscard]] Json json() const {
    Json::Fields losses;
    for (const auto& [cause, count] : coverage_.losses())
      losses.emplace_back(to_string(cause), count);
    std::vector<std::string> modes;
    modes.reserve(modes_.size());
    for (const ClusterMode mode : modes_) modes.push_back(lab::mode_name(mode));
    Json::Fields fields = {
        {"seed", arguments_.integer("--seed")},
        {"runs", runs_},
        {"modes", modes},
        {"digest", coverage_.digest()},
        {"violations", Json::array(violations_)},
        {"simulated_s", in_seconds(coverage_.simulated())},
        {"processor_s", processor_seconds_},
        {"admitted_losses", Json::object(losses)},
        {"paths", Json::object({coverage_.paths().begin(), coverage_.paths().end()})}};
    if (arguments_.has("--why"))
      fields.emplace_back("checked", Json::object({why_checks_.begin(), why_checks_.end()}));
    if (arguments_.has("--script")) fields.emplace_back("script", script_);
    if (imported_) fields.emplace_back("config", imported_->json());
    if (loss_search_) {
      const bool found = !loss_search_->shortest().empty();
      fields.insert(fields.end(), {{"story", found ? Json(loss_search_->shortest()) : Json()},
                                   {"cause", found ? Json(loss_search_->cause()) : Json()}});
    }
    return Json::object(fields);
  }

  lab::TemporaryFolder scratch_;
  lab::Context context_;  // Each run makes a simulation of its own in this folder.
  const lab::Arguments& arguments_;
  std::vector<ClusterMode> modes_;
  Coverage coverage_;
  std::optional<lab::ImportedConfig> imported_;
  std::optional<LossSearch> loss_search_;
  std::optional<std::string> timing_;
  std::int64_t runs_max_ = 0;
  std::int64_t runs_ = 0;
  double processor_seconds_ = 0;
  CheckCounts why_checks_;
  Lines script_;
  std::vector<Json> violations_;
  std::vector<std::string> complaints_;
};

void check_sim(const lab::Arguments& arguments) {
  if (arguments.has("--replication-factor") &&
      arguments.integer("--replication-factor") > arguments.integer("--brokers"))
    throw lab::BadUsage("--replication-factor cannot be more than --brokers.");
  if (wants_hunt(arguments) &&
      (arguments.has("--timing") || arguments.has("--script") || arguments.has("--paths"))) {
    throw lab::BadUsage(
        "--timing, --script and --paths are for the search for bugs, where the seed chooses the "
        "settings. Leave them out, or your settings.");
  }
  if (arguments.has("--settled") && (wants_hunt(arguments) || arguments.has("--timing")))
    throw lab::BadUsage(
        "With --settled the seed chooses the settings and timing. Leave yours out.");
  const bool has_other_story =
      wants_hunt(arguments) ||
      std::ranges::any_of(std::array{"--settled", "--timing", "--script", "--paths"},
                          [&](const char* name) { return arguments.has(name); });
  if (arguments.has("--why") && has_other_story)
    throw lab::BadUsage("With --why, give only --mode, --seed, --runs and --keep-going.");
  if (arguments.has("--script") && arguments.has("--runs") && arguments.integer("--runs") > 1)
    throw lab::BadUsage("--script prints one seed's script. Leave out --runs.");
}

}  // namespace

lab::Command sim_command() {
  const lab::Type families{
      "FAULTS", [](const std::string& text) { static_cast<void>(parse_families(text)); }, true};
  return {
      .words = "sim",
      .summary = "Search in simulated time for a lost write, or for a bug",
      .example = "sim --acks all --set unclean.leader.election.enable=true",
      .use = lab::Command::Use::kLooks,
      .traits = {.takes_over = true},
      .parameters =
          {{"--seed", lab::integer_type(0, INT64_MAX / 2), "The first seed", {}, "1"},
           {"--runs", lab::integer_type(1, kRunsMax),
            "How many seeds (default 1, or 1000 with settings)"},
           {"--mode", lab::choice_type(lab::mode_names()), "Only this mode"},
           lab::config_parameter(),
           lab::set_parameter("A setting of the brokers"),
           {"--acks", lab::choice_type({"0", "1", "all"}), "Of the writes", {}, "all"},
           {"--brokers", lab::integer_type(1, kSimulatedBrokersMax), "How many", {}, "3"},
           {"--replication-factor", lab::integer_type(1, kSimulatedBrokersMax),
            "Of the topic (default 3, or the file's)"},
           {"--faults", families, "Of crash, network, powercut and wipe", {}, "crash,network"},
           {"--timing", lab::choice_type(lab::timing_names()), "In place of the seed's choice"},
           {"--script", lab::flag_type(), "Print the script that the seed writes"},
           {"--settled", lab::flag_type(), "Only what Kafka can play, settling after each step"},
           {"--why", lab::flag_type(), "Check the answers of `why` after each step"},
           {"--paths", lab::flag_type(), "Count the runs that reached each path"},
           {"--keep-going", lab::flag_type(), "Do not stop at the first violation"},
           {"--out", lab::text_type("DIR"), "For a failing seed's script and recording", {}, "."}},
      .check = check_sim,
      .run =
          [](lab::Context& context, const lab::Arguments& arguments) {
            return Search(context.console, arguments, lab::read_config_option(context, arguments))
                .run();
          },
      .details =
          "With any of --config, --set, --acks, --brokers, --replication-factor and\n"
          "--faults, it looks for a way to lose an acknowledged write, and prints the\n"
          "shortest as a script. Without them each seed chooses its cluster and faults,\n"
          "and is played in both modes. Any other use is in ZooKeeper mode by default."};
}

}  // namespace brokerlab::sim
