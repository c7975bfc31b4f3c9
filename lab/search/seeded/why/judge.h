// Asks `why` about everything in a simulated cluster, and compares the answers with the truth.
// docs/testing.md lists what is checked.
#pragma once
#include <map>
#include <set>
#include <stdexcept>

#include "lab/explain/why/finding.h"
#include "lab/search/seeded/simulated_run.h"
#include "lab/search/seeded/why/truth.h"

namespace brokerlab::sim {

// An answer is false, or lacks something.
struct WrongAnswer : std::runtime_error {
  WrongAnswer(std::string broken, const std::string& text)
      : std::runtime_error(text), invariant(std::move(broken)) {}
  std::string invariant;
};

// What the answers have said about one trouble.
struct Diagnosis {
  std::set<EventId> actions;  // The events of ctl in their chains.
  std::vector<std::string> commands;
  std::vector<lab::RecordId> records;  // For kLost: the first of each range.
  bool is_curable = true;              // By those commands.
  bool is_certain = false;         // For kWriteFails: a write cannot succeed while nothing changes.
  std::set<std::string> refusals;  // The `about` of each finding that an ISR is too small.
  std::string text;
};
using Diagnoses = std::map<Trouble, Diagnosis>;

class Judge {
 public:
  explicit Judge(SimulatedRun& run) : run_(run) {}

  void note_step();  // Call it after every line, so that it knows when each fault was lifted.
  // Throws WrongAnswer. It returns nothing if the cluster changed while `why` was looking, or if
  // the controllers have lost metadata.
  [[nodiscard]] std::optional<Diagnoses> ask();
  [[nodiscard]] std::int64_t findings_checked() const { return findings_checked_; }

 private:
  void check_answer(const Truth& truth, const std::string& subject, const lab::Explanation& answer,
                    Diagnoses& diagnoses);
  void check_actions(const lab::Finding& finding) const;
  void check_lost_metadata();
  [[nodiscard]] std::string words_of(const lab::Explanation& findings) const;
  void check_loss_keeps_its_cause(const lab::Finding& finding);
  [[nodiscard]] bool was_in_force(EventId action, Instant since) const;
  [[noreturn]] void fail(const char* invariant, const std::string& text,
                         const lab::Explanation& findings) const;

  SimulatedRun& run_;
  // When each fault, kill and pause ceased to have its effect. It is Instant::max() until then.
  std::map<EventId, Instant> lifted_at_;
  EventId noted_to_ = EventId::kNone;
  std::map<std::pair<Uuid, lab::RecordId>, std::set<EventId>> terms_of_losses_;
  std::int64_t findings_checked_ = 0;
};

}  // namespace brokerlab::sim
