// The board lets the lab see inside the brokers: each broker posts what it believes in a slot of
// its own, and no broker reads one. Neither side ever waits for the other, and a slot keeps its
// last post after the writer dies.
#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shm/lab_time.h"
#include "shm/options.h"

namespace brokerlab::shm {

inline constexpr std::size_t kPostBytesMax = std::size_t{2} << 20;

// What a process says each time that it goes to sleep, so that a step of the lab clock can tell
// when everyone is quiet and how far it may go.
struct Pulse {
  std::uint32_t rings_heard = 0;  // Of the bell in Controls. The rest is at least as new as this.
  std::uint64_t work_done = 0;    // Rises with all that it does, except for hearing the bell.
  Instant next_deadline = Instant::max();
};

class BoardWriter {
 public:
  // Takes over the slot. An earlier writer's post stays until this one's first.
  BoardWriter(const std::string& folder, std::int32_t slot, const Options& options = {});
  ~BoardWriter();

  // Says that the last post is out of date and that another follows soon. One atomic write.
  void mark_stale();
  void set_pulse(const Pulse& pulse);
  // False, with the last post left as it is, if the payload is over kPostBytesMax.
  [[nodiscard]] bool post(std::string_view payload);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Post {
  std::string payload;
  std::int32_t pid = 0;      // Of the process that posted it.
  std::uint64_t number = 0;  // Rises with each post to the slot.
  bool stale = false;        // A reader that wants the present waits for a higher number.
};

[[nodiscard]] std::optional<Post> read_board(const std::string& folder, std::int32_t slot,
                                             const Options& options = {});
[[nodiscard]] std::optional<Pulse> read_pulse(const std::string& folder, std::int32_t slot,
                                              const Options& options = {});
[[nodiscard]] std::vector<std::int32_t> board_slots(const std::string& folder,
                                                    const Options& options = {});

}  // namespace brokerlab::shm
