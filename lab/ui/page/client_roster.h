// The producers and consumers that the brokers have lately heard from, and where each of them sends
// its requests. Nobody can look into a client, so that is all that is known of what it believes.
#pragma once
#include <map>
#include <set>
#include <string>

#include "lab/explain/trace/reader.h"

namespace brokerlab::lab {

class ClientRoster {
 public:
  // Returns the name of the client's party. It returns nothing for a request that does not show a
  // producer or a consumer at work, such as the questions of ctl and of other tools.
  std::optional<std::string> take(const TraceLine& line);
  // It forgets the clients that have been silent for long. While a load runs, the lab's own stay.
  void forget_silent(const Snapshot& cluster, bool has_load);

  [[nodiscard]] Json json(const Snapshot& cluster) const;

 private:
  struct Contact {
    Instant last;
    std::set<TopicPartition> partitions;  // The latest request about each went to this broker.
  };
  struct Client {
    std::string_view role;
    std::string id;
    Instant last;
    std::map<BrokerId, Contact> brokers;
  };

  [[nodiscard]] std::string_view role_of(const TraceEntry& entry) const;
  static void note_contact(Client& client, const TraceLine& line);

  std::map<std::string, Client> clients_;  // By the party's name.
};

}  // namespace brokerlab::lab
