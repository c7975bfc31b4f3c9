#include "lab/classroom/drill/consumer_drill.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "brokerd/metadata/topic_name.h"
#include "lab/classroom/drill/faults.h"
#include "lab/classroom/drill/group_drill.h"
#include "lab/cluster/throwaway.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// Clients commit automatically every 5 s, unless they are told otherwise.
constexpr std::chrono::seconds kCommitWait{7};
constexpr std::chrono::seconds kFurtherValueInterval{2};

class ConsumerDrill : public GroupDrill {
 public:
  ConsumerDrill(Context& lab, const DrillOptions& chosen)
      : GroupDrill(lab, chosen, names_of_faults(kConsumerFaults)), state_(lab.console) {}
  ConsumerDrill(const ConsumerDrill&) = delete;
  ConsumerDrill& operator=(const ConsumerDrill&) = delete;
  ~ConsumerDrill() override { program.reset(); }  // It must end before its folder is deleted.

 private:
  void start() override {
    start_program({.values = {{"group", kDrillGroup}, {"state", state_.path()}}},
                  {"bootstrap", "topic", "group"});
  }

  void calm(const std::string& name) override {
    std::vector<DrillValue>& values = add_phase({.name = name, .calm = true});
    write(values);
    const auto has_printed_any = [&] { return std::ranges::any_of(values, &DrillValue::prints); };
    const auto has_printed_last = [&] { return values.back().prints > 0; };
    const Duration deadline = context.client_time() + options.patience;
    const auto time_left = [&] { return deadline - context.client_time(); };
    // A consumer that begins at the end of the log must be given a value that it can print. Only
    // then can we tell that it has skipped the others, and is not merely slow.
    while (!await("the program to read", std::min<Duration>(time_left(), kFurtherValueInterval),
                  has_printed_any)) {
      if (problem_of_printing()) {
        // A line such as "Received v1" may only come before the line with the value.
        is_format_wrong =
            !await("a value by itself", session(), [&] { return !problem_of_printing(); });
        if (is_format_wrong) return;
      }
      if (program->exit_status() || time_left() <= Duration::zero()) break;
      values.push_back(new_value());
      write({values.back()});
    }
    if (await("the program to read", time_left(), has_printed_last)) return;
    if (const std::optional<int> status = program->exit_status()) {
      record.stall = fmt::format(
          "It ended by itself, with {} ({}). It must run until it gets SIGTERM, also after an "
          "error.",
          describe_status(*status), name);
    } else if (2 * std::ranges::count_if(values, &DrillValue::prints) < std::ssize(values)) {
      record.stall = fmt::format(
          "It had not printed its values {} after they were written ({}). Does it flush its "
          "output?",
          format_duration(options.patience), name);
    }
  }

  void inject(std::size_t index) override {
    using Program = ConsumerFault::Program;
    const ConsumerFault& fault = kConsumerFaults[index];
    const BrokerId coordinator_id = leader_of(kOffsetsTopic).id;
    player.variables()["coordinator"] = to_string(BrokerList{coordinator_id});
    const std::string story = announce(fault.name, fault.story);
    for (DrillValue* const value : all_values()) value->is_old = false;
    play(fault.inject);
    if (fault.program == Program::kIsStopped) stop_after_commit();
    if (fault.program == Program::kIsBlocked) program->output().block();
    const std::vector<DrillValue>& values = add_phase(
        {.name = std::string(fault.name), .story = story, .advice = std::string(fault.advice)});
    write(values);
    if (fault.program == Program::kIsBlocked) {
      await_early_commit();
    } else if (fault.program != Program::kIsStopped) {
      (void)await("the program to read", session(),
                  [&] { return std::ranges::any_of(values, &DrillValue::prints); });
    }
    if (fault.program == Program::kIsKilled) {
      if (!await("the program to commit", kCommitWait,
                 [&] { return !context.snapshot().broker(coordinator_id).process; })) {
        record.untested.push_back(
            fmt::format("In \"{}\", it sent no commit within {}, so no commit failed.", fault.name,
                        format_duration(kCommitWait)));
      }
      // A program that notes its progress in a file is given the time to do that.
      (void)await("the program to note its progress", session() / 4, [] { return false; });
    }
    if (fault.program == Program::kGoesOn) return play(fault.recover);
    program->signal(SIGKILL);
    read_output();
    play(fault.recover);
    remove_members();
    start();
  }

  // A careful program commits nothing new while it is blocked, so no wait can prove it right.
  void await_early_commit() {
    const char* const what = "a commit that comes too early";
    const Duration began = context.client_time();
    const auto is_too_early = [&] { return lag() < kValuesPerPhase; };
    if (await(what, kCommitWait, is_too_early)) return;
    // If it has not even committed what it printed before, its next commit is still to come.
    (void)await(what, std::max<Duration>(options.patience - kCommitWait, Duration::zero()),
                [&] { return lag() <= kValuesPerPhase; });
    if (is_too_early()) return;
    record.untested.push_back(fmt::format(
        "In \"blocked\", it made no early commit within {}. For a program that commits less often "
        "than that, the phase proves nothing.",
        format_duration(context.client_time() - began)));
  }

  // A program that has had this much time, and a clean stop, has no reason to read a record again.
  void stop_after_commit() {
    (void)await("the program to commit", kCommitWait, [&] { return lag() == 0; });
    end();
    program->signal(SIGKILL);
    read_output();
    for (DrillValue* const value : all_values()) value->is_old = value->prints > 0;
  }

  // How many records lie beyond the furthest commit. It is very large if we know of no commit.
  std::int64_t lag() {
    std::int64_t least = INT64_MAX;
    try {
      for (GroupReport& report : groups()) {
        least = std::min(least, report.partitions[{kDrillTopic, 0}].lag().value_or(INT64_MAX));
      }
    } catch (const Refused&) {
      // The next look asks again.
    }
    return least;
  }

  TemporaryFolder state_;
};

}  // namespace

DrillRecord drill_consumer(Context& context, const DrillOptions& options) {
  return ConsumerDrill(context, options).run();
}

}  // namespace brokerlab::lab
