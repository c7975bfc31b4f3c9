// The user's own programs in one run of a script, each under the name that `app start` gave it.
#pragma once
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lab/backends/process/program/user_program.h"
#include "lab/cluster/context.h"
#include "lab/script/outcome.h"

namespace brokerlab::lab {

class Apps {
 public:
  explicit Apps(Context& context) : context_(context) {}

  // These throw Refused if the app is not in a state for it, or does not do what is expected.
  Output start(const std::string& name, const std::vector<std::string>& words);
  Output stop(const std::string& name, Duration timeout);
  Output kill(const std::string& name);
  Output pause(const std::string& name);
  Output resume(const std::string& name);
  Output await_end(const std::string& name, int wanted_status, Duration timeout);
  Output await_text(const std::string& name, const std::string& text, Duration timeout);

  // Ends them all, and adds their output to `outcome`. An app that has failed by itself, with no
  // line of the script to notice it, becomes a failed check.
  void finish(ScriptOutcome& outcome);
  // After `finish`: for each app, its state and its last lines, unless a failure has shown them.
  [[nodiscard]] const std::vector<std::string>& last_words() const { return last_words_; }

 private:
  struct App {
    std::string name;
    std::unique_ptr<UserProgram> program;
    std::string earlier_output;  // Of the programs that had this name before.
    bool is_paused = false;
    bool end_is_recorded = false;
    bool end_is_reported = false;  // A line of the script has said how it ended.
    bool output_is_shown = false;  // The last line about it has failed, and has shown its output.

    [[nodiscard]] std::string output() const;
  };

  App& find(const std::string& name);
  App& find_running(const std::string& name);
  [[nodiscard]] bool has_ended(App& app);
  [[nodiscard]] bool await(App& app, const std::string& what, Duration timeout,
                           const std::function<bool()>& done);
  void record(const App& app, const std::string& action, const std::string& text);
  Output send(App& app, int signal, const std::string& action, const std::string& text);
  [[nodiscard]] static std::string describe_end(App& app);
  [[nodiscard]] static Output show_end(App& app);
  [[nodiscard]] static std::string with_last_lines(const App& app, const std::string& text);
  [[noreturn]] static void refuse(App& app, const std::string& text);

  Context& context_;
  std::map<std::string, App> apps_;
  std::vector<std::string> last_words_;
};

}  // namespace brokerlab::lab
