// Draws trace entries as a sequence diagram, with a lane for all clients and one for each broker.
//
//      time  client  1   2   3
//     2.301    |-------->|   |  Produce from checkout: 3 records, acks=all
//     2.301    |     |   *   |  appends offsets 0-2
#pragma once
#include <set>
#include <string>
#include <vector>

#include "lab/command/console.h"
#include "lab/explain/trace/reader.h"

namespace brokerlab::lab {

// What one line says, without its partition.
[[nodiscard]] std::string describe_trace_entry(const TraceEntry& entry);

class TraceDiagram {
 public:
  // If `names_partitions`, each line begins with the partition that it is about.
  TraceDiagram(const Console& console, bool names_partitions)
      : console_(console), names_partitions_(names_partitions) {}

  void add_lane(BrokerId broker);
  void add_lanes(const TraceEntry& entry);

  // Each result has one line or more. The heading comes first if the lanes have changed, and again
  // before it would scroll out of sight.
  [[nodiscard]] std::string draw(const TraceLine& line);
  // Something that happened to the cluster, such as a fault.
  [[nodiscard]] std::string draw_event(Instant time, std::string_view text);

  bool repeats_heading = false;

 private:
  [[nodiscard]] std::size_t column_of(BrokerId lane) const;  // kNoBroker is the clients' lane.
  [[nodiscard]] std::string empty_lanes() const;
  [[nodiscard]] std::string heading() const;
  [[nodiscard]] std::string lay_out(Instant time, const std::string& lanes, std::string_view text,
                                    std::optional<Style> style);

  const Console& console_;
  bool names_partitions_;
  std::set<BrokerId> lanes_;
  bool needs_heading_ = true;
  int lines_since_heading_ = 0;
};

}  // namespace brokerlab::lab
