// A simulated lab in which a list of moves decides all that happens. Each move is made at its
// moment, and looking changes nothing, so the same moves always give the same run.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lab/cluster/throwaway.h"
#include "lab/command/capturing_console.h"
#include "lab/ui/page/activity.h"

namespace brokerlab::lab {

struct LabListener {
  // It is called now and then during a move, and after it. It may look at the lab,
  // and returns the moment at which it wants the next call.
  std::function<Duration(bool has_move_ended)> glance;
  std::function<void(const std::string& part, const Json& value)> post;
  std::function<void(const LessonNews&)> post_lesson;
  std::function<bool()> gives_up;  // Once that is true, the lab is of no further use.
  bool has_room = false;
};

// A place in a run. Several moves may be made at one moment.
struct RunPoint {
  Duration moment{};
  std::size_t moves = 0;
};

class RepeatableLab {
 public:
  // `plan` and `moves` must outlast it. The moves that have not begun may be changed.
  RepeatableLab(const Plan& plan, const std::vector<Move>& moves, LabListener listener);
  ~RepeatableLab();

  void begin();
  void idle_until(Duration moment);
  // Makes the next move, and those that come while it waits. `is_new` if the user has just made it.
  void make_move(bool is_new);

  [[nodiscard]] Duration now() const { return context_.client_time(); }
  [[nodiscard]] std::size_t moves_begun() const { return moves_begun_; }
  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] Activity& activity() { return activity_; }

  // Nobody may go back before a challenge's set-up, which may hide something, or before an answer.
  [[nodiscard]] RunPoint earliest() const { return earliest_; }
  // A link must end here, before the answer to a mystery or the check that ended the attempt.
  [[nodiscard]] std::optional<RunPoint> end_for_others() const { return end_for_others_; }

  struct LastMove {
    Report report;
    Duration ended{};
    bool was_seen = true;  // False if the listener got no glance during it.
  };
  [[nodiscard]] const LastMove& last_move() const { return last_move_; }  // The last in the list.

 private:
  class Simulation;

  bool pass_time(Context* waiter, const std::function<bool()>& condition, Duration limit);
  [[nodiscard]] std::optional<Duration> moment_of_move_in_wait() const;
  Duration glance(bool has_move_ended);
  [[nodiscard]] Report run_command_move(const PageCommand& command);

  const std::vector<Move>& moves_;
  LabListener listener_;
  CapturingConsole console_;
  TemporaryFolder folder_;
  std::shared_ptr<Simulation> simulation_;
  Context context_;
  Activity activity_;

  std::size_t moves_begun_ = 0;
  int depth_ = 0;          // How many moves are under way.
  bool is_unseen_ = true;  // No glance is given, and no move may come between.
  bool is_glancing_ = false;
  Duration deadline_ = Duration::max();  // Of the outermost move.
  Duration tasks_due_{};
  RunPoint earliest_;
  std::optional<RunPoint> end_for_others_;
  LastMove last_move_;
};

}  // namespace brokerlab::lab
