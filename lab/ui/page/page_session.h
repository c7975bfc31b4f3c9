// All that the page does: requests come in, and JSON goes out. `ctl web` and the browser's Worker
// both use it, so it has no thread, socket or process. docs/watching.md lists the routes.
#pragma once
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lab/ui/page/course_menu.h"
#include "lab/ui/page/page_run.h"

namespace brokerlab::lab {

struct PageRequest {
  std::string path;
  std::map<std::string, std::string> values;

  [[nodiscard]] std::string value(const std::string& name) const {
    return values.contains(name) ? values.at(name) : "";
  }
};

// Plays a scenario to its end in the simulator. Throws BadUsage or Refused.
using SimulatedRunMaker = std::function<std::shared_ptr<PageRun>(PageHost&, Scenario)>;

struct PageOptions {
  SimulatedRunMaker simulate;
  // The user's lab of real processes. If it is null, everything is simulated. A link always is.
  std::shared_ptr<Backend> home;
  BackendMaker make_real_lab;
  std::optional<std::string> timing;  // For lessons, challenges and scripts.
};

class PageSession {
 public:
  PageSession(PageHost& host, PageOptions options);

  // What anybody who sees the page may ask for. Nothing if there is no such path. It needs no
  // lock.
  [[nodiscard]] std::optional<Json> tell(const std::string& path) const;
  // Only for whoever may act. The answer has `done` and `text`, and a refusal is no exception.
  // Nothing if there is no such path, or no such item in the course.
  [[nodiscard]] std::optional<Json> act(const PageRequest& request);
  // Call it many times a second. Time passes here, and a lesson on real processes plays here.
  void tick();

  // Starts a script that the user has named on the command line. Throws BadUsage.
  void start_file(const std::string& path);
  void close();  // What is under way stops.

 private:
  using Result = std::optional<Json::Fields>;

  [[nodiscard]] std::shared_ptr<PageRun> shown() const { return other_ ? other_ : home_; }
  [[nodiscard]] std::shared_ptr<PageRun> make_run(Plan plan, bool simulated);
  void turn_to(std::shared_ptr<PageRun> other, bool keeps_polls = false);
  [[nodiscard]] std::optional<Plan> plan_of_item(const std::string& name) const;
  void start(Plan plan, const PageRequest& choices);

  Result run_line(const PageRequest& request);
  Result start_by_command(const PageCommand& command);
  Result complete(const PageRequest& request);
  Result play_freely(const PageRequest& request);
  Result start_item(const PageRequest& request);
  Result reply(const PageRequest& request);
  Result go_to_section(const PageRequest& request);
  Result restart(const PageRequest& request);
  Result leave(const PageRequest& request);
  Result give_script(const PageRequest& request);
  Result check_script_text(const PageRequest& request);
  Result start_script(const PageRequest& request);
  Result go_to_moment(const PageRequest& request);
  Result play(const PageRequest& request);
  Result skip(const PageRequest& request);
  Result make_link(const PageRequest& request);
  Result open_link(const PageRequest& request);
  Result save_answer(const PageRequest& request);
  Result save_recording(const PageRequest& request);

  PageHost& host_;
  PageOptions options_;
  CourseMenu menu_;
  std::shared_ptr<PageRun> home_;   // Free play.
  std::shared_ptr<PageRun> other_;  // A lesson, a challenge, a script or a link, if any.
  // To clear away real processes takes time, so `tick` does it.
  std::vector<std::shared_ptr<PageRun>> ended_;
};

}  // namespace brokerlab::lab
