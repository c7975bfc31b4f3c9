// The tap of one simulated process. Its notes go into lists that the world keeps.
#pragma once
#include <array>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "brokerd/seam/client_book.h"
#include "brokerd/seam/tap.h"
#include "brokerd/seam/trace_entry.h"
#include "lab/backends/sim/loop.h"

namespace brokerlab::sim {

inline constexpr const char* kModelClientId = "model";

// What the tap keeps of one broker, from one process to the next.
struct BrokerTap {
  struct Ring {
    std::deque<TraceEntry> latest;
    std::uint64_t count = 0;  // Of all entries that were ever put into it.
  };
  ClientNotes clients;
  std::array<Ring, 2> rings;  // The second is for idle traffic.

  void store(TraceEntry& entry);  // It gives the entry its serial number.
};

using BrokerTaps = std::map<BrokerId, BrokerTap>;

[[nodiscard]] TraceNews read_trace(const BrokerTaps& taps, TraceCursor& cursor);

class MemoryTap : public Tap {
 public:
  MemoryTap(std::vector<TapNote>& notes, BrokerTap& kept, BrokerId self, Loop& loop)
      : Tap(self, loop), notes_(notes), kept_(kept) {}

  [[nodiscard]] bool is_outside(std::string_view client_id) const override {
    return client_id != kClientId && client_id != kModelClientId;
  }

 private:
  void store(std::size_t number, const TapNote& note) override;
  [[nodiscard]] ClientBook& client_book() override;
  void store_trace(TraceEntry& entry) override;

  std::vector<TapNote>& notes_;
  // The position in `notes_` of each note of this process, by its number.
  std::vector<std::size_t> places_;
  BrokerTap& kept_;
  std::optional<ClientBook> book_;
};

}  // namespace brokerlab::sim
