#include "lab/cluster/concealment.h"

#include <unistd.h>

#include "brokerd/base/text.h"
#include "brokerd/events/ctl.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {
namespace {

std::string secret_file(const std::string& lab) { return lab + "/challenge/secret"; }

}  // namespace

std::optional<Secret> read_secret(const std::string& lab) {
  const auto text = read_file(secret_file(lab));
  if (!text) return std::nullopt;
  Properties stored = parse_properties(*text);
  Secret secret;
  if (const auto since = parse_integer(stored["since"])) {
    secret.set_up =
        Secret::SetUp{static_cast<EventId>(*since), parse_integer(stored["pid"]).value_or(0)};
    if (secret.set_up->pid == ::getpid()) return std::nullopt;
  }
  for (const std::string_view word : split(stored["actions"], ',')) {
    if (const auto id = parse_integer(word)) secret.actions.insert(static_cast<EventId>(*id));
  }
  for (const std::string_view word : split(stored["paused"], ',')) {
    if (const auto id = parse_integer(word)) secret.paused.push_back(static_cast<BrokerId>(*id));
  }
  return secret;
}

void keep_secret(const std::string& lab, const Secret& secret) {
  Properties stored;
  for (const EventId id : secret.actions) stored["actions"] += std::to_string(raw(id)) + ",";
  if (!secret.paused.empty()) stored["paused"] = to_string(secret.paused);
  if (secret.set_up) {
    stored["since"] = std::to_string(raw(secret.set_up->since));
    stored["pid"] = std::to_string(secret.set_up->pid);
  }
  replace_file(secret_file(lab), format_properties(stored));
}

void give_up_secret(const std::string& lab) { remove_tree(secret_file(lab)); }

void conceal(const Secret& secret, Snapshot& cluster) {
  cluster.unconcealed = std::make_shared<const Snapshot>(cluster);
  std::erase_if(cluster.faults.faults,
                [&](const shm::Fault& fault) { return secret.covers(fault.cause); });
  if (secret.covers(cluster.faults.outage_cause)) {
    cluster.faults.outage = false;
    cluster.faults.outage_cause = EventId::kNone;
  }
  // From outside, a process in a long garbage collection looks as if it runs.
  for (auto* const nodes : {&cluster.brokers, &cluster.controllers}) {
    for (BrokerStatus& node : *nodes) {
      if (node.state == ProcessState::kPaused &&
          (secret.set_up || contains(secret.paused, node.id))) {
        node.state = ProcessState::kRunning;
      }
    }
  }
}

void conceal(const Secret& secret, JournalEntry& entry) {
  if (entry.actor != "ctl" || !secret.covers(entry.id)) return;
  entry.event = {.what = event::Hidden{}, .text = "Something happened that you must find out."};
}

}  // namespace brokerlab::lab
