// A simulated cluster that a test drives by script lines, and can also reach into.
#pragma once
#include "lab/search/seeded/simulated_run.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::sim {

// Unlike the command, it lets no time pass first.
inline void cut(World& world, int opener, int acceptor) {
  world.change_faults([&](shm::FaultTable& table) {
    table.faults.push_back({.subject = opener, .target = acceptor});
  });
}

class TestCluster : private lab::Console {
 public:
  explicit TestCluster(const Lines& opening) { play(opening); }

  void play(const Lines& lines) {
    for (const std::string& line : lines) {
      run.demand(line);
      const std::string trouble = run.violation().value_or(Violation{}).text;
      CAPTURE(line, trouble);
      REQUIRE(trouble.empty());
    }
  }
  [[nodiscard]] lab::Context& context() { return run.context(); }
  void run_tasks(int count) {
    static_cast<void>(
        world.scheduler.run_until([&] { return count-- == 0; }, std::chrono::seconds{1}));
  }

 private:
  void emit(const lab::Output&) override {}
  void note(std::string_view) override {}
  void progress(std::string_view) override {}
  [[nodiscard]] std::string styled(lab::Style, std::string_view text) const override {
    return std::string(text);
  }
  [[nodiscard]] bool interrupted() const override { return false; }

  lab::ScratchFolder scratch_;
  lab::Context context_{std::make_shared<Simulation>(0, scratch_.path), *this};

 public:
  SimulatedRun run{context_, 1};
  World& world = run.simulation().world;
  Cluster& cluster = run.simulation().cluster;
};

}  // namespace brokerlab::sim
