#include "lab/ui/page/client_roster.h"

#include <algorithm>

#include "brokerd/seam/tap.h"
#include "lab/explain/audit/outside_report.h"
#include "lab/ui/page/message.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kRosterClientsMax = 32;
constexpr std::size_t kRosterPartitionsMax = 256;  // Of one client at one broker.
constexpr std::size_t kRosterPartitionsNamedMax = 3;
constexpr std::chrono::seconds kClientSilenceMax{15};
constexpr std::chrono::seconds kFetchSilenceMax{3};

bool leads_on_record(const Snapshot& cluster, BrokerId broker, const TopicPartition& id) {
  const auto topic = cluster.topics.find(id.topic);
  return topic != cluster.topics.end() && id.index >= 0 &&
         id.index < std::ssize(topic->second.partitions) &&
         topic->second.partitions[id.index].leader() == broker;
}

}  // namespace

std::string_view ClientRoster::role_of(const TraceEntry& entry) const {
  using enum wire::ApiKey;
  constexpr std::array kOfConsumers{kFetch, kJoinGroup, kSyncGroup, kHeartbeat, kLeaveGroup};
  if (entry.api == kProduce) return "producer";
  if (std::ranges::count(kOfConsumers, entry.api) > 0) return "consumer";
  const auto is_known = [&](std::string_view role) {
    return clients_.contains(party_name(role, entry.client.view()));
  };
  if (entry.api == kOffsetCommit && is_known("consumer")) return "consumer";
  // A client's new connection begins with ApiVersions, so that is what a cut stops.
  if (entry.api != kApiVersions || !is_stopped(entry)) return "";
  return is_known("producer") ? "producer" : is_known("consumer") ? "consumer" : "";
}

std::optional<std::string> ClientRoster::take(const TraceLine& line) {
  const TraceEntry& entry = line.entry;
  const std::string_view role = role_of(entry);
  if (role.empty()) return std::nullopt;
  std::string name = party_name(role, entry.client.view());
  if (!clients_.contains(name) && clients_.size() == kRosterClientsMax) {
    clients_.erase(
        std::ranges::min_element(clients_, {}, [](const auto& each) { return each.second.last; }));
  }
  Client& client =
      clients_.try_emplace(name, Client{role, std::string(entry.client.view())}).first->second;
  client.last = entry.time;
  if (entry.api == wire::ApiKey::kProduce || entry.api == wire::ApiKey::kFetch)
    note_contact(client, line);
  return name;
}

void ClientRoster::note_contact(Client& client, const TraceLine& line) {
  const TraceEntry& entry = line.entry;
  // A late reply says nothing of where the client sends its requests now.
  if (entry.kind == TraceEntry::Kind::kReply || entry.kind == TraceEntry::Kind::kStoppedReply)
    return;
  Contact& contact = client.brokers[entry.broker];
  contact.last = entry.time;
  if (!line.partition || contact.partitions.size() == kRosterPartitionsMax ||
      !contact.partitions.insert(*line.partition).second) {
    return;
  }
  for (auto other = client.brokers.begin(); other != client.brokers.end();) {
    std::set<TopicPartition>& partitions = other->second.partitions;
    const bool has_moved = other->first != entry.broker && partitions.erase(*line.partition) > 0;
    other = has_moved && partitions.empty() ? client.brokers.erase(other) : std::next(other);
  }
}

void ClientRoster::forget_silent(const Snapshot& cluster, bool has_load) {
  std::erase_if(clients_, [&](const auto& each) {
    return cluster.now - each.second.last > kClientSilenceMax &&
           !(has_load && each.second.id == kClientId);
  });
  // An idle fetch names no partition. So a consumer has moved on if it fetches only elsewhere.
  for (auto& named : clients_) {
    Client& client = named.second;
    std::erase_if(client.brokers, [&](const auto& each) {
      const auto is_led = [&](auto& id) { return leads_on_record(cluster, each.first, id); };
      const Contact& contact = each.second;
      return client.last - contact.last > kFetchSilenceMax &&
             (client.role == "consumer" || contact.partitions.empty()) &&
             std::ranges::none_of(contact.partitions, is_led);
    });
  }
}

Json ClientRoster::json(const Snapshot& cluster) const {
  std::vector<Json> all;
  for (const auto& [name, client] : clients_) {
    std::vector<Json> brokers;
    for (const auto& [broker, contact] : client.brokers) {
      std::vector<std::string> named;
      std::optional<std::string> mistaken;
      for (const TopicPartition& id : contact.partitions) {
        if (named.size() < kRosterPartitionsNamedMax) named.push_back(to_string(id));
        if (!mistaken && !leads_on_record(cluster, broker, id)) mistaken = to_string(id);
      }
      brokers.push_back(Json::object({{"broker", broker},
                                      {"partitions", named},
                                      {"more", contact.partitions.size() - named.size()},
                                      {"does_not_lead", mistaken}}));
    }
    all.push_back(Json::object(
        {{"party", name},
         {"role", client.role},
         {"id", shown_client(client.id)},
         {"silent_ms", std::max<std::int64_t>((cluster.now - client.last) / Milliseconds(1), 0)},
         {"brokers", brokers}}));
  }
  return all;
}

}  // namespace brokerlab::lab
