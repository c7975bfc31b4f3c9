// Real processes that work on one lab, to be killed and stopped at random instants.
#pragma once
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include "tests/unit/shm/support.h"

namespace brokerlab::shm::test {

// A zeroed T that forked processes share: what they testify to, apart from the code under test.
template <typename T>
class Shared {
 public:
  Shared()
      : memory_(
            mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) {
    REQUIRE(memory_ != MAP_FAILED);
  }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared() { munmap(memory_, sizeof(T)); }
  T* operator->() const { return static_cast<T*>(memory_); }
  T& operator*() const { return *operator->(); }

 private:
  void* memory_;
};

// Catch2's macros do not work in a child. One that throws exits, which fails the test.
inline void insist(bool truth, const char* rule) {
  if (!truth) throw std::logic_error(rule);
}

inline pid_t fork_child(const std::function<void()>& work) {
  const pid_t pid = fork();
  REQUIRE(pid >= 0);
  if (pid > 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int fatal : {SIGABRT, SIGSEGV, SIGBUS}) std::signal(fatal, SIG_DFL);
  try {
    work();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "child %d: %s\n", getpid(), error.what());
    _exit(1);
  }
  _exit(0);
}

inline int wait_for_child(pid_t pid) {
  int status = 0;
  REQUIRE(waitpid(pid, &status, WUNTRACED) == pid);
  return status;
}

class Crew {
 public:
  static constexpr std::size_t kSize = 4;
  // Works until it is killed, and calls `progress` each time that it has got something done.
  using Work = std::function<void(std::mt19937& random, const std::function<void()>& progress)>;

  explicit Crew(Work work) : work_(std::move(work)) {
    for (std::size_t member = 0; member < kSize; ++member) start(member);
  }
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    for (const pid_t pid : pids_) {
      if (pid != 0 && kill(pid, SIGKILL) == 0) waitpid(pid, nullptr, 0);
    }
  }

  // Kills and replaces one member or stops it, and then requires that someone gets work done.
  // A stopped member stays so for many rounds, and wakes to a lab that has moved on.
  void strike() {
    std::this_thread::sleep_for(std::chrono::microseconds(random_() % 300));
    std::size_t victim = random_() % kSize;
    while (std::ranges::count(stopped_, victim) > 0) victim = (victim + 1) % kSize;
    if (random_() % 2 == 0) {
      end(victim);
      start(victim);
    } else {
      stop(victim);
    }
    await_progress();
  }

  // Requires that none had ended by itself.
  void end_all() {
    for (std::size_t member = 0; member < kSize; ++member) end(member);
  }

  [[nodiscard]] std::size_t kills() const { return kills_; }

 private:
  static constexpr auto kBlockedAfter = 60s;  // Only a hang takes this long, on any machine.

  void start(std::size_t member) {
    pids_[member] = fork_child([this, child_seed = random_()] {
      std::mt19937 random(child_seed);
      work_(random, [this] { ++*progress_; });
    });
  }

  void end(std::size_t member) {
    const pid_t pid = std::exchange(pids_[member], 0);
    kill(pid, SIGKILL);
    const int status = wait_for_child(pid);
    REQUIRE((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    ++kills_;
  }

  void stop(std::size_t member) {
    const pid_t pid = std::exchange(pids_[member], 0);
    kill(pid, SIGSTOP);
    const int status = wait_for_child(pid);
    REQUIRE(WIFSTOPPED(status));
    pids_[member] = pid;
    stopped_.push_back(member);
    if (stopped_.size() <= kSize / 2) return;
    // Most often it is not the one that has been stopped longest.
    const auto woken = stopped_.begin() + (random_() % 8 == 0 ? 0 : 1);
    kill(pids_[*woken], SIGCONT);
    stopped_.erase(woken);
  }

  void await_progress() {
    const std::uint64_t wanted = *progress_ + kSize;  // Some may have been all but done already.
    const auto deadline = std::chrono::steady_clock::now() + kBlockedAfter;
    while (*progress_ < wanted) {
      siginfo_t ended{};
      for (const pid_t pid : pids_) {
        waitid(P_PID, pid, &ended, WEXITED | WNOHANG | WNOWAIT);
        if (ended.si_pid != 0) FAIL("a member ended by itself");
      }
      if (std::chrono::steady_clock::now() > deadline) FAIL("the crew is blocked");
      std::this_thread::sleep_for(50us);
    }
  }

  Work work_;
  std::mt19937 random_{seed()};
  Shared<std::atomic<std::uint64_t>> progress_;
  std::array<pid_t, kSize> pids_{};
  std::vector<std::size_t> stopped_;
  std::size_t kills_ = 0;
};

}  // namespace brokerlab::shm::test
