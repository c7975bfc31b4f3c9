#include "lab/command/advice/host_tools.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/advice/fitting.h"
#include "lab/command/advice/phrases.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kLiftsAllFaults = "The command below lifts all faults.";

std::string first_broker_among(const CommandWords& words) {
  for (const std::string& word : words) {
    if (std::string id = broker_id_in(word); !id.empty()) return id;
  }
  return "";
}

// `command` has "" where a broker belongs that the line does not name. We put in one that the
// command does not name yet, and say so.
Advice with_brokers_filled_in(CommandWords command) {
  Advice advice;
  for (std::string& word : command) {
    if (!word.empty()) continue;
    word = std::ranges::count(command, "1") == 0 ? "1" : "2";
    advice.remark = advice.remark.empty()
                        ? "In the place of " + word + ", write the id of the broker that you mean."
                        : "In the place of 1 and 2, write the ids of the brokers that you mean.";
  }
  advice.command = std::move(command);
  return advice;
}

bool is_negated(const ToolLine& line, std::string_view option) {
  const CommandWords& words = line.words();
  const auto found = std::ranges::find(words, option);
  return found != words.begin() && found != words.end() && *(found - 1) == "!";
}

// A rule acts on the host where it is typed, which the line names only by a classic port, or after
// `ssh` or `docker exec`.
Advice for_iptables(ToolLine& line) {
  if (line.has("-L|--list|-S|--list-rules|-nL|-vL|-nvL"))
    return {{"status"}, "The command below shows the faults."};
  if (line.has("-D|--delete|-F|--flush") || line.value("-j|--jump") == "ACCEPT") {
    return {{"heal"}, kLiftsAllFaults};
  }
  const bool is_outgoing = line.value("-A|--append|-I|--insert") == "OUTPUT";
  const std::string port = line.value("--dport|--destination-port");
  const std::string source = line.value("-s|--source");
  const std::string destination = line.value("-d|--destination");
  const std::string receiver = first_broker_among({port, destination});
  std::string host = first_broker_among(line.before());
  if (port == "2181" || line.value("--sport|--source-port") == "2181") {
    return with_brokers_filled_in({"isolate", host, "--from", "registry"});
  }
  if (is_outgoing && (!receiver.empty() || !destination.empty())) {
    return with_brokers_filled_in({"cut", host, receiver, "--one-way"});
  }
  if (is_outgoing) return with_brokers_filled_in({"isolate", host, "--outbound"});
  if (!receiver.empty()) host = receiver;
  if (source == "client") {
    return with_brokers_filled_in(
        {"isolate", host, "--from", is_negated(line, "-s") ? "peers" : "clients"});
  }
  if (!source.empty() && !is_negated(line, "-s")) {
    return with_brokers_filled_in({"cut", broker_id_in(source), host, "--one-way"});
  }
  if (port.empty()) return with_brokers_filled_in({"isolate", host});
  return with_brokers_filled_in({"isolate", host, "--inbound"});
}

Advice for_other_firewall(ToolLine& line) {
  if (line.has("flush|delete|allow|disable|reset")) return {{"heal"}, kLiftsAllFaults};
  return with_brokers_filled_in({"isolate", first_broker_among(line.words()), "--inbound"});
}

// tc counts in bits, and ctl in bytes.
std::string rate_in_bytes(const std::string& rate) {
  const std::size_t digits = std::min(rate.find_first_not_of("0123456789"), rate.size());
  const std::optional<std::int64_t> number = parse_integer(rate.substr(0, digits));
  const std::string unit = lower_case(rate.substr(digits));
  if (!number || *number > 1'000'000'000) return rate;
  if (unit == "bit") return std::to_string(*number / 8) + "B/s";
  for (const auto& [bits, bytes] :
       {std::pair("kbit", "B/s"), std::pair("mbit", "KB/s"), std::pair("gbit", "MB/s")}) {
    if (unit == bits) return std::to_string(*number * 125) + bytes;
  }
  return rate;
}

Advice for_traffic_control(ToolLine& line) {
  if (line.has("del|delete")) return {{"heal"}, kLiftsAllFaults};
  if (line.has("loss")) return {{"isolate", ""}, "ctl drops all of a link's traffic, or none."};
  CommandWords command = {"slow", first_broker_among(line.before())};
  if (line.has("delay")) command.push_back(line.value("delay"));
  if (line.has("rate"))
    command.insert(command.end(), {"--rate", rate_in_bytes(line.value("rate"))});
  if (command.size() == 2) return {{"slow"}};
  return with_brokers_filled_in(command);
}

std::optional<Advice> for_signal(ToolLine& line) {
  const CommandWords& words = line.words();
  std::string signal = line.value("-s|--signal");
  if (signal.empty() && !words.empty() && words[0].starts_with('-')) signal = words[0].substr(1);
  signal = lower_case(signal);
  if (signal.starts_with("sig")) signal.erase(0, 3);
  if (line.tool() != "kill" && !is_one_of(signal, "9|kill|stop|cont")) signal = "term";
  constexpr std::pair<const char*, const char*> kCommands[] = {
      {"9|kill", "kill"}, {"15|term", "stop"}, {"stop", "pause"}, {"cont", "resume"}};
  for (const auto& [signals, command] : kCommands) {
    if (!is_one_of(signal, signals)) continue;
    constexpr std::size_t kIdDigitsMax = 3;  // A longer number is a process id.
    const std::string last = words.size() > 1 ? words.back() : "";
    const bool is_id = parse_integer(last) && last.size() <= kIdDigitsMax;
    return with_brokers_filled_in({command, is_id ? last : first_broker_among(words)});
  }
  return std::nullopt;
}

// Docker and systemctl have the same verbs as ctl for a single node.
Advice for_service(ToolLine& line) {
  const std::string broker = first_broker_among(line.words());
  if (line.has("disconnect")) return with_brokers_filled_in({"isolate", broker});
  if (line.has("connect")) return {{"heal"}, kLiftsAllFaults};
  if (line.has("up|run")) return {{"up"}};
  if (line.has("down")) return {{"down"}};
  if (line.has("unpause")) return with_brokers_filled_in({"resume", broker});
  for (const char* const verb : {"start", "stop", "restart", "kill", "pause", "logs"}) {
    if (line.has(verb)) return with_brokers_filled_in({verb, broker});
  }
  return {{"status"}};
}

}  // namespace

std::optional<Advice> advice_for_host_tool(ToolLine& line) {
  const std::string& tool = line.tool();
  if (is_one_of(tool, "iptables|ip6tables|iptables-legacy|iptables-nft")) return for_iptables(line);
  if (is_one_of(tool, "nft|ufw")) return for_other_firewall(line);
  if (tool == "tc") return for_traffic_control(line);
  if (is_one_of(tool, "kill|pkill|killall")) return for_signal(line);
  if (is_one_of(tool, "docker|docker-compose|podman|systemctl|service")) return for_service(line);
  return std::nullopt;
}

}  // namespace brokerlab::lab
