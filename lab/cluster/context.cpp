#include "lab/cluster/context.h"

#include <fmt/core.h>
#include <algorithm>

#include "lab/cluster/concealment.h"
#include "lab/cluster/logs.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kSilentWaitMax{300};  // A shorter wait is not worth a message.

// Removes the progress message, no matter how the wait ends.
struct ProgressLine {
  ~ProgressLine() {
    if (shown) console.progress("");
  }
  Console& console;
  bool shown = false;
};

}  // namespace

Context::Context(std::shared_ptr<Backend> backend, Console& to) : console(to) {
  turn_to(std::move(backend));
}

void Context::turn_to(std::shared_ptr<Backend> backend) {
  backend_ = std::move(backend);
  folder = backend_->folder();
}

Snapshot Context::snapshot() const {
  Snapshot cluster = backend_->snapshot();
  if (const auto secret = read_secret(folder)) conceal(*secret, cluster);
  return cluster;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the lab.
EventId Context::record(Event event) { return logs().record(std::move(event)); }

void Context::throw_if_interrupted() const {
  if (console.interrupted()) throw Interrupted();
}

bool Context::wait_until(const Wait& wait, const std::function<bool()>& done) {
  if (wait.lab_time && clock().frozen()) {
    throw Refused(
        fmt::format("The lab's clock is frozen, so the wait for {} would never end. `ctl step` "
                    "moves the clock, and `ctl thaw` lets it run.",
                    wait.what));
  }
  const auto time = [&] { return wait.lab_time ? now().time_since_epoch() : client_time(); };
  const Duration deadline = time() + wait.timeout;
  const Duration began = client_time();
  ProgressLine line{console};
  while (true) {
    // We read the time before we test the condition, so that the last test begins after the
    // deadline, however slow we are.
    const Duration left = deadline - time();
    const Duration look_began = client_time();
    if (done()) return true;
    if (left <= Duration::zero()) return false;
    throw_if_interrupted();

    const Duration waited = client_time() - began;
    if (waited > kSilentWaitMax && clock().takes_real_time()) {
      show_progress(wait, left);
      line.shown = true;
    }
    clock().rest({std::min(wait.poll, left), left, waited, client_time() - look_began});
  }
}

void Context::show_progress(const Wait& wait, Duration left) {
  std::string news = wait.news ? wait.news() : "";
  // Somebody has frozen the clock meanwhile, or the wait is really for a broker's timer.
  if ((wait.lab_time || news.empty()) && lifecycle().is_open() && clock().frozen()) {
    news = fmt::format("The clock is frozen. Waiting for {}", wait.what);
  }
  if (news.empty())
    news = fmt::format("Waiting for {} ({:.1f} s left)", wait.what, in_seconds(left));
  console.progress(news);
}

}  // namespace brokerlab::lab
