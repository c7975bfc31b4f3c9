// One run of chaos. It puts a cluster under load, plays the rounds of a plan, and judges the
// result. It prints each line that it plays, and everything else as a comment, so that its output
// is a script.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "lab/cluster/load_report.h"
#include "lab/script/player.h"
#include "lab/search/chaos/crash_detector.h"
#include "lab/search/chaos/findings.h"
#include "lab/search/chaos/plan.h"

namespace brokerlab::lab {

struct ChaosOptions {
  std::string up;  // The line that starts the cluster, unless it runs.
  // The run ends after this time or after the given number of faults, whichever comes first.
  std::optional<std::string> span;
  std::optional<std::int64_t> faults;
  std::vector<std::string> kinds;
  std::vector<std::string> spared;  // Selectors of the brokers whose processes are never ended.
  bool unsafe = false;
  std::string writer;    // Options of `load start`.
  std::string patience;  // How long each recovery may take.
};

// `text` with "# " before each line.
[[nodiscard]] std::string as_comment(std::string_view text);

class ChaosRun {
 public:
  ChaosRun(Context& context, ChaosOptions options);

  [[nodiscard]] ChaosRecord run();
  // Cleans up a lab that is kept, after a run that was cut short. Ctrl-C does not interrupt it.
  void clear_up();

 private:
  [[nodiscard]] ChaosScope set_up();
  void play_rounds(ChaosPlan& plan);
  void inject(const PlannedFault& planned);
  [[nodiscard]] bool risks_metadata(const Step& step);
  [[nodiscard]] std::vector<LossRisk> disks_at_risk(const Step& step);

  [[nodiscard]] std::vector<std::string> mending_lines() const;
  void lift_all_faults();
  [[nodiscard]] bool recover();
  [[nodiscard]] std::optional<std::string> awaited_for_recovery();
  [[nodiscard]] std::optional<std::string> stalled_load(std::vector<LoadReport>& marks);
  void audit_all(bool recovered);
  void compare_replicas();

  void play(const std::string& line);
  bool try_to_play(const std::string& line);  // False if it is refused.
  void comment(const std::string& text);
  void look();
  [[nodiscard]] std::vector<LossRisk> risks() const;

  Context& context_;
  ChaosOptions options_;
  SilentView silent_view_;
  Player player_;
  std::optional<CrashDetector> crash_detector_;
  std::vector<std::string> topics_;
  Instant began_;
  bool allows_unclean_ = false;
  std::vector<LossRisk> lost_disks_;
  ChaosRecord record_;
};

}  // namespace brokerlab::lab
