// What the drills of programs that read in a group have in common. The lab writes the values.
#pragma once
#include "lab/classroom/drill/drill_run.h"
#include "lab/cluster/protocol/group_report.h"

namespace brokerlab::lab {

inline constexpr const char* kDrillGroup = "drill";

class GroupDrill : public DrillRun {
 public:
  using DrillRun::DrillRun;

 protected:
  virtual void start() = 0;  // It starts the program, also again.
  void begin(const std::vector<int>& replicas) override;
  void end() override;

  // With one partition, we know the coordinator, whatever names the program uses. The replicas go
  // in reverse order, so that at first it does not lead the drill's topic.
  void create_coordinators_topic(std::string_view name, const std::string& prefix_of_settings,
                                 const std::vector<int>& replicas);
  void write(const std::vector<DrillValue>& values, bool aborts = false);
  [[nodiscard]] BrokerStatus leader_of(const std::string& topic) const;
  // Every group in this lab is the program's. Throws Refused if the coordinator cannot answer.
  [[nodiscard]] std::vector<GroupReport> groups();
  // The group would wait for a killed member until its session ends, which by default takes 45 s.
  void remove_members();
};

}  // namespace brokerlab::lab
