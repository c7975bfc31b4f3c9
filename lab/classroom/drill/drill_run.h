// What the drills of a producer, a consumer and a processor have in common.
//
// Phases with no fault and phases with a fault alternate, and each has a few values. A phase with
// no fault lasts until its values have arrived, so a slow program meets every fault just as a quick
// one does.
#pragma once
#include <functional>
#include <optional>
#include <random>

#include "lab/backends/process/program/user_program.h"
#include "lab/classroom/drill/record.h"
#include "lab/script/player.h"

namespace brokerlab::lab {

inline constexpr const char* kDrillTopic = "drill";
inline constexpr int kDrillBrokers = 4;  // The last is the controller, and holds no replica.
inline constexpr int kDrillReplicas = 3;
// A consumer's drill must be able to write while one replica is down.
inline constexpr int kConsumerMinIsrMax = kDrillReplicas - 1;
inline constexpr int kValuesPerPhase = 4;

struct DrillOptions {
  std::vector<std::string> words;  // The program and its arguments.
  std::vector<std::string> only;   // The names of the faults. If it is empty, all happen.
  Duration patience{};
};

class DrillRun {
 public:
  // `faults` has the name of each fault that `inject` knows.
  DrillRun(Context& context, DrillOptions options, std::vector<std::string> faults);
  virtual ~DrillRun() = default;

  [[nodiscard]] DrillRecord run();

 protected:
  virtual void begin(const std::vector<int>& replicas) = 0;  // It starts the program.
  virtual void calm(const std::string& name) = 0;
  virtual void inject(std::size_t fault) = 0;
  virtual void end() = 0;  // It asks the program to end, and waits for that.
  virtual void look() { read_output(); }
  [[nodiscard]] virtual std::optional<std::string> problem_of_storing() const {
    return std::nullopt;
  }

  virtual void read_values();  // It passes each value that the program has put out to `count_line`.
  [[nodiscard]] virtual std::string complaint_about_form(const std::string& how) const;

  [[nodiscard]] Duration session() const { return context.units().session; }
  void play(std::string_view script);
  void create_values_topic(std::string_view name, const std::vector<int>& replicas);
  // Prints the story of a fault, with the brokers' ids in it, and returns it.
  std::string announce(std::string_view name, std::string_view story);

  // The values that are `arguments` go at the end of the program's words, unless these have a
  // placeholder. The plan gets the address and the topic here.
  void start_program(ProgramPlan plan, const std::vector<std::string>& arguments);
  void read_output();
  void count_line(std::string_view line);
  // Returns false if the time runs out, or the program ends.
  bool await(std::string what, Duration timeout, const std::function<bool()>& done);

  [[nodiscard]] DrillValue new_value();
  std::vector<DrillValue>& add_phase(DrillPhase phase);  // It gives the phase new values.
  [[nodiscard]] std::vector<DrillValue*> all_values();
  // It is a problem if the program has printed values, but never one by itself.
  [[nodiscard]] std::optional<std::string> problem_of_printing();

  Context& context;
  const DrillOptions options;
  DrillRecord record;
  bool is_format_wrong = false;  // No more faults follow, because their result could not be read.
  std::optional<UserProgram> program;
  SilentView silent_view;
  Player player;

 private:
  void await_health();

  std::vector<std::string> faults_;
  std::mt19937_64 random_;
  int values_made_ = 0;
  bool has_lost_lines_ = false;
  std::optional<std::string> wrapped_print_;  // How the first line that has a value in it looks.
};

// Adds a placeholder for each of `names` to a program's words, unless these have one already.
void append_unless_placed(std::vector<std::string>& words, const std::vector<std::string>& names);
// Adds a line of standard error to those for the report, of which only the last are kept.
void keep_error_line(std::string& errors, const std::string& line);

// std::shuffle differs between libraries, and a seed must mean the same drill everywhere.
template <class Item>
std::vector<Item> shuffled(std::vector<Item> items, std::mt19937_64& random) {
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random() % i]);
  return items;
}

template <class Fault, std::size_t kCount>
std::vector<std::string> names_of_faults(const Fault (&faults)[kCount]) {
  std::vector<std::string> names;
  for (const Fault& fault : faults) names.emplace_back(fault.name);
  return names;
}

}  // namespace brokerlab::lab
