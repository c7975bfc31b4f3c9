// What `status` says below its tables: faults, zombies, work under way and loads.
#pragma once
#include <map>
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

struct Remark {
  Style style = Style::kFaint;
  std::string label;  // Such as "ZOMBIE". Without one, the text is shown as it is.
  std::string text;
};

[[nodiscard]] std::vector<Remark> status_remarks(Context& context, const Snapshot& cluster);

// The settings that make a broker differ from Kafka, with the brokers that have each.
[[nodiscard]] std::map<std::string, BrokerList> lab_settings_of(const Snapshot& cluster);

}  // namespace brokerlab::lab
