#include "lab/classroom/drill/processor_drill.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "brokerd/base/text.h"
#include "brokerd/metadata/topic_name.h"
#include "lab/classroom/drill/faults.h"
#include "lab/classroom/drill/group_drill.h"
#include "lab/cluster/protocol/fetched_records.h"
#include "lab/cluster/protocol/routing.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kDrillOutput = "drill-out";
constexpr std::int32_t kOutputFetchBytes = 1 << 20;

// Here a value's `prints` counts its copies in the output, as a consumer with read_committed sees
// it.
class ProcessorDrill : public GroupDrill {
 public:
  ProcessorDrill(Context& lab, const DrillOptions& chosen)
      : GroupDrill(lab, chosen, names_of_faults(kProcessorFaults)) {}

 private:
  void begin(const std::vector<int>& replicas) override {
    create_values_topic(kDrillOutput, replicas);
    create_coordinators_topic(kTransactionTopic, "transaction.state.log", replicas);
    GroupDrill::begin(replicas);
  }

  void start() override {
    start_program({.values = {{"group", kDrillGroup}, {"output", kDrillOutput}}},
                  {"bootstrap", "topic", "group", "output"});
  }

  void read_values() override {
    (void)program->output().take_lines();
    const wire::FetchRequest request{
        .isolation_level = wire::Isolation::kReadCommitted,
        .topics = {{kDrillOutput, {{.fetch_offset = position_, .bytes_max = kOutputFetchBytes}}}}};
    try {
      const BrokerStatus leader = leader_of(kDrillOutput);
      if (leader.state != ProcessState::kRunning) return;
      const auto answer =
          call(context, leader, request, {session() / 4}).topics.at(0).partitions.at(0);
      if (answer.error != Error::kNone) return;
      position_ = visit_fetched_records(answer, position_, [&](const Record& copy) {
        const std::string_view text = trim(copy.value.value_or(""));
        if (std::ranges::count(aborted_, text, &DrillValue::text) > 0) {
          record.copied_though_aborted.emplace_back(text);
        } else {
          count_line(text);
        }
      });
    } catch (const Refused&) {
      // The next look asks again.
    }
  }

  [[nodiscard]] std::string complaint_about_form(const std::string& how) const override {
    return fmt::format("It wrote {}. Write each value to the output just as it was read.", how);
  }

  void start_again() {
    remove_members();
    start();
  }

  void calm(const std::string& name) override {
    const std::vector<DrillValue>& values = add_phase({.name = name, .calm = true});
    write(values);
    const auto is_decided = [&] { return values.back().prints > 0 || problem_of_printing(); };
    // To end after an error is a sound way to give up a transaction, if something restarts you.
    if (!await("the program to copy", options.patience, is_decided) && program->exit_status()) {
      start_again();
      (void)await("the program to copy", options.patience, is_decided);
    }
    is_format_wrong = problem_of_printing().has_value();
    if (is_decided()) return;
    if (const std::optional<int> status = program->exit_status()) {
      record.stall = fmt::format("It ended twice in one phase ({}), the second time with {}.", name,
                                 describe_status(*status));
      return;
    }
    record.stall = fmt::format(
        "A consumer with read_committed could not read its copies in {} after {} ({}). Commit each "
        "transaction soon. Use the same transactional.id at each start: only then is the "
        "transaction of a killed run aborted at once.",
        kDrillOutput, format_duration(options.patience), name);
  }

  void inject(std::size_t index) override {
    using Kind = ProcessorFault::Kind;
    const ProcessorFault& fault = kProcessorFaults[index];
    player.variables()["leader"] = to_string(BrokerList{leader_of(kDrillOutput).id});
    player.variables()["groups"] = to_string(BrokerList{leader_of(kOffsetsTopic).id});
    player.variables()["transactions"] = to_string(BrokerList{leader_of(kTransactionTopic).id});
    const std::string story = announce(fault.name, fault.story);
    if (fault.kind == Kind::kAbortedInput) {
      aborted_ = {new_value(), new_value()};
      write(aborted_, true);
    }
    const std::vector<DrillValue>& values = add_phase(
        {.name = std::string(fault.name), .story = story, .advice = std::string(fault.advice)});
    // The lab's own write must not meet the fault, and the program must not be ahead of the fault.
    program->signal(SIGSTOP);
    write(values);
    play(fault.inject);
    program->signal(SIGCONT);
    // It is killed before the cluster has replaced the broker, so that no retry can mend its work.
    const auto has_met_fault = [&] {
      return values.back().prints > 0 ||
             std::ranges::any_of(context.snapshot().brokers, [](const BrokerStatus& broker) {
               return broker.state != ProcessState::kRunning;
             });
    };
    (void)await("the program to meet the fault", options.patience, has_met_fault);
    (void)await("the program's last steps", session() / 4, [] { return false; });
    if (fault.kind != Kind::kKilled) return play(fault.recover);
    program->signal(SIGKILL);
    look();
    play(fault.recover);
    play("settle");
    start_again();
  }

  Offset position_{0};  // In the output.
  std::vector<DrillValue> aborted_;
};

}  // namespace

DrillRecord drill_processor(Context& context, const DrillOptions& options) {
  return ProcessorDrill(context, options).run();
}

}  // namespace brokerlab::lab
