// What a running command is given: the back end of its lab, its console, and a way to wait.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "brokerd/base/event.h"
#include "lab/cluster/backend.h"
#include "lab/cluster/lab_clock.h"
#include "lab/cluster/lifecycle.h"
#include "lab/command/console.h"
#include "lab/command/errors.h"

namespace brokerlab::lab {

class Apps;

struct Wait {
  std::string what;  // Completes "Waiting for ...", which is shown with a countdown.
  Duration timeout{};
  bool lab_time = false;              // Count on the lab's clock, and refuse while that is frozen.
  Duration poll = Milliseconds(2);    // The shortest pause between two tests of the condition.
  std::function<std::string()> news;  // If it returns something, that is shown instead.
};

class Context {
 public:
  Context(std::shared_ptr<Backend> backend, Console& to);

  [[nodiscard]] const std::shared_ptr<Backend>& backend() const { return backend_; }
  void turn_to(std::shared_ptr<Backend> backend);  // Switches to another lab.

  [[nodiscard]] const Limits& limits() const { return backend_->limits(); }
  [[nodiscard]] Lifecycle& lifecycle() const { return backend_->lifecycle(); }
  [[nodiscard]] Nodes& nodes() const { return backend_->nodes(); }
  [[nodiscard]] Clients& clients() const { return backend_->clients(); }
  [[nodiscard]] Logs& logs() const { return backend_->logs(); }
  [[nodiscard]] Metadata& metadata() const { return backend_->metadata(); }
  [[nodiscard]] LabClock& clock() const { return backend_->clock(); }
  [[nodiscard]] Tasks& tasks() const { return backend_->tasks(); }

  [[nodiscard]] bool has_lab() const { return lifecycle().exists(); }
  [[nodiscard]] Duration client_time() const { return clock().client_time(); }

  // These throw Refused if there is no lab.
  [[nodiscard]] Snapshot snapshot() const;  // Without what a mystery conceals.
  [[nodiscard]] const LabSettings& settings() const { return lifecycle().settings(); }
  [[nodiscard]] Instant now() const { return clock().now(); }
  [[nodiscard]] TimeUnits units() const { return clock().units(); }
  [[nodiscard]] Duration duration(std::string_view text) const {
    return parse_duration(text, units());
  }
  EventId record(Event event);

  // True as soon as `done` is, false after the timeout. Throws Interrupted.
  [[nodiscard]] bool wait_until(const Wait& wait, const std::function<bool()>& done);
  void throw_if_interrupted() const;

  std::string folder;  // The folder of the back end.
  Console& console;
  bool folder_chosen = false;         // True if --lab named the folder.
  std::optional<std::uint64_t> seed;  // Set by `run`: placement and partitioning must repeat.
  std::optional<std::string> timing;  // Set by `run --timing`, which overrides a script's `up`.
  std::optional<ClusterMode> mode;    // Set by `run --mode`, which does so too.
  // The folder of the script that is being played. The files that it names are found from there.
  std::string script_folder;
  bool in_script = false;  // In a script, a command must not read standard input.
  bool throwaway = false;  // The lab's processes must not outlive this one.
  // True if a new lab must leave the classic ports free for the user's own lab.
  bool any_ports = false;
  // The user's own programs. Only the script of `run --allow-programs` has them.
  Apps* apps = nullptr;

 private:
  void show_progress(const Wait& wait, Duration left);

  std::shared_ptr<Backend> backend_;
};

}  // namespace brokerlab::lab
