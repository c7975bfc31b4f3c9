#include "lab/classroom/drill/producer_drill.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/config/settings.h"
#include "lab/classroom/drill/faults.h"
#include "lab/classroom/drill/stored_values.h"
#include "lab/explain/audit/audit.h"

namespace brokerlab::lab {
namespace {

class ProducerDrill : public DrillRun {
 public:
  ProducerDrill(Context& lab, const DrillOptions& chosen)
      : DrillRun(lab, chosen, names_of_faults(kProducerFaults)) {}

 private:
  void begin(const std::vector<int>& /*replicas*/) override {
    start_program({.has_input = true}, {"bootstrap", "topic"});
  }

  std::vector<DrillValue>& give(DrillPhase phase) {
    std::vector<DrillValue>& values = add_phase(std::move(phase));
    for (const DrillValue& value : values) program->give_line(value.text);
    return values;
  }

  // During a fault, it reads the log of the broker that led before the fault.
  void look() override {
    read_output();
    if (!is_in_fault_) cluster_ = context.snapshot();
    stored_ = count_copies(cluster_, kDrillTopic, all_values());
    record.copies_are_known = stored_.copies_are_known;
  }

  [[nodiscard]] std::optional<std::string> problem_of_storing() const override {
    return stored_.problem;
  }

  void calm(const std::string& name) override {
    is_in_fault_ = false;
    const std::vector<DrillValue>& values = give({.name = name, .calm = true});
    const auto is_done = [](const DrillValue& value) {
      return value.prints > 0 || value.copies > 0;
    };
    const auto is_last_done = [&] { return is_done(values.back()); };
    (void)await("the program to write", options.patience, is_last_done);
    // A record of another form may only be the first of two that the program writes for a value.
    is_format_wrong =
        !await("a value as it was given", session(), [&] { return !stored_.problem; });
    if (is_format_wrong || is_last_done() ||
        2 * std::ranges::count_if(values, is_done) >= kValuesPerPhase) {
      return;
    }
    const std::optional<int> status = program->exit_status();
    record.stall =
        status ? fmt::format("It ended, with {}, before its input did.", describe_status(*status))
               : fmt::format("It had not written its values {} after they were given.",
                             format_duration(options.patience));
  }

  void inject(std::size_t index) override {
    const ProducerFault& fault = kProducerFaults[index];
    const std::string story = announce(fault.name, fault.story);
    is_in_fault_ = true;
    play(fault.inject);
    std::vector<DrillValue>& values = give({std::string(fault.name), story});
    if (fault.writes == ProducerFault::Writes::kReachLeader) {
      if (!await("a write", 2 * session(),
                 [&] { return std::ranges::any_of(values, &DrillValue::copies); })) {
        record.untested.push_back(fmt::format(
            "In \"{}\", no write reached the leader within {}, so the fault hit no write.",
            fault.name, format_duration(2 * session())));
      }
    } else if (fault.writes == ProducerFault::Writes::kAreUnsafe) {
      (void)await("the followers' return", session(), [] { return false; });
      for (DrillValue& value : values) value.premature = value.prints > 0;
    }
    play(fault.recover);
  }

  void end() override {
    program->end_input();
    const bool has_failed = !record.stall.empty() || is_format_wrong;
    (void)await("the program to end", has_failed ? session() : options.patience,
                [] { return false; });
  }

  Snapshot cluster_;
  bool is_in_fault_ = false;
  StoredValues stored_;
};

std::optional<DrillWrites> audit_drill_writes(Context& context) try {
  const Audit audit = take_audit(context, kDrillTopic);
  DrillWrites writes{
      .is_lost_known = audit.unreadable.empty(),
      .min_isr = Settings(context.settings().broker_settings()).number("min.insync.replicas")};
  for (const OutsideProducer& producer : audit.outside.producers) {
    writes.acks.insert(producer.acks);
    if (producer.acks == 0) continue;
    (producer.acks == 1 ? writes.lost_with_acks_1 : writes.lost_with_acks_all) += producer.lost;
    writes.is_lost_known = writes.is_lost_known && producer.is_lost_known();
  }
  return writes;
} catch (const Refused&) {
  return std::nullopt;  // The verdict stands, and says that it does not know the cause.
}

}  // namespace

DrillRecord drill_producer(Context& context, const DrillOptions& options) {
  DrillRecord record = ProducerDrill(context, options).run();
  record.writes = audit_drill_writes(context);
  return record;
}

}  // namespace brokerlab::lab
