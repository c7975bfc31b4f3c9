// One run of chaos: it puts a cluster under load, plays the rounds of a plan, and takes stock.
// Each line that it plays is printed, and all else as a comment, so that its output is a script.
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
  std::string up;                   // The line that starts the cluster, unless it runs.
  std::optional<std::string> span;  // It ends after this or so many faults, whichever is first.
  std::optional<std::int64_t> faults;
  std::vector<std::string> kinds;
  std::vector<std::string> spared;  // Selectors.
  bool unsafe = false;
  std::string writer;    // Options of `load start`.
  std::string patience;  // For each recovery.
};

// `text` with "# " before each line.
[[nodiscard]] std::string as_comment(std::string_view text);

class ChaosRun {
 public:
  ChaosRun(Context& context, ChaosOptions options);

  [[nodiscard]] ChaosRecord run();
  // For a lab that stays, after a run that was cut short. Ctrl-C does not interrupt it.
  void clear_up();

 private:
  [[nodiscard]] ChaosScope set_up();
  void play_rounds(ChaosPlan& plan);
  void strike(const Strike& strike);
  [[nodiscard]] std::vector<Hazard> disks_at_risk(const Step& step);

  void mend();
  [[nodiscard]] bool recover();
  [[nodiscard]] std::optional<std::string> awaited_for_recovery();
  [[nodiscard]] std::optional<std::string> stalled_load(std::vector<LoadReport>& marks);
  void audit_all(bool recovered);
  void compare_replicas();

  void play(const std::string& line);
  bool try_to_play(const std::string& line);  // False if it is refused.
  void comment(const std::string& text);
  void look();
  [[nodiscard]] std::vector<Hazard> hazards() const;

  Context& context_;
  ChaosOptions options_;
  SilentView silent_view_;
  Player player_;
  std::optional<CrashDetector> crash_detector_;
  std::vector<std::string> topics_;
  Instant began_;
  bool allows_unclean_ = false;
  std::vector<Hazard> lost_disks_;
  ChaosRecord record_;
};

}  // namespace brokerlab::lab
