// What a running command is given: its lab, its console, and a way to wait.
#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "lab/backends/process/lab.h"
#include "lab/command/console.h"

namespace brokerlab::lab {

class Backend;
class StandIn;
struct Snapshot;

struct Wait {
  std::string what;  // Completes "Waiting for ...", which is shown with a countdown.
  Duration timeout{};
  bool lab_time = false;              // Count on the lab's clock, and refuse while that is frozen.
  Duration poll = Milliseconds(2);    // The least rest between two looks.
  std::function<std::string()> news;  // If it returns something, that is shown instead.
};

class Context {
 public:
  Context(std::string lab_folder, Console& to) : folder(std::move(lab_folder)), console(to) {}

  // Opened at first use. Throws Refused if the folder holds no lab.
  [[nodiscard]] Lab& lab();
  void close_lab();

  // Of the back end if there is one, and else of the lab.
  [[nodiscard]] Snapshot snapshot();
  [[nodiscard]] Instant now();
  [[nodiscard]] TimeUnits units();
  [[nodiscard]] Duration duration(std::string_view text) { return parse_duration(text, units()); }

  // The back end, if it has no lab behind it. `lab` then throws BadUsage, and these go to it.
  [[nodiscard]] StandIn* stand_in() const;
  [[nodiscard]] const LabSettings& settings();
  [[nodiscard]] const shm::Tree& tree();       // The registry as it is now.
  [[nodiscard]] Duration client_time() const;  // It goes on while the lab's clock is frozen.
  EventId record(Event event);

  // True as soon as `done` is, false after the timeout. Throws Interrupted.
  [[nodiscard]] bool wait_until(const Wait& wait, const std::function<bool()>& done);
  void throw_if_interrupted() const;

  std::string folder;  // Absolute.
  Console& console;
  Backend* backend = nullptr;         // Set by `run`, in place of the lab's processes.
  bool folder_chosen = false;         // By --lab, and not by default.
  std::optional<std::uint64_t> seed;  // Set by `run`: placement and partitioning must repeat.
  std::optional<std::string> timing;  // Set by `run --timing`, which overrides a script's `up`.
  bool in_script = false;             // Standard input is not the command's to read.
  bool throwaway = false;             // The lab's processes must not outlive this one.
  bool any_ports = false;             // A new lab leaves the classic ports to the user's own.

 private:
  friend class LabLock;

  std::unique_ptr<Lab> lab_;
  bool locked_ = false;
};

}  // namespace brokerlab::lab
