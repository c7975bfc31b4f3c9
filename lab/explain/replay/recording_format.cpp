#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "brokerd/base/json_text.h"
#include "brokerd/base/text.h"
#include "brokerd/base/unicode.h"
#include "brokerd/log/record_batch.h"
#include "lab/cluster/journal_line.h"
#include "lab/cluster/selectors.h"
#include "lab/explain/replay/recording.h"

namespace brokerlab::lab {
namespace {

using Parsed = nlohmann::json;
using std::chrono::microseconds;

// Version 2 added the lines and fields about outside clients, and version 3 the voters.
constexpr int kRecordingVersion = 3;
constexpr std::string_view kRecordingStart = R"({"brokerlab_recording":)";
constexpr std::string_view kEventStart = R"({"version":)";
constexpr std::size_t kRecordingLineBytesMax = std::size_t{1} << 20;
constexpr std::int64_t kNumberMax = std::int64_t{1} << 50;  // No sum of these overflows.
constexpr std::int64_t kPartitionIndexMax = 1'000'000;

Json micros(Duration span) { return span / microseconds(1); }

Json traffic_line(const Traffic& traffic) {
  Json::Fields fields{{"traffic", traffic.partition.topic},
                      {"partition", traffic.partition.index},
                      {"time_us", micros(traffic.time.time_since_epoch())},
                      {"broker", traffic.broker},
                      {"acked", traffic.acked},
                      {"failed", traffic.failed},
                      {"read", traffic.read},
                      {"written", traffic.written},
                      {"committed", traffic.committed},
                      {"wait_us", micros(traffic.wait)}};
  if (traffic.client) {
    fields.insert(fields.end(), {{"client", printable(*traffic.client)}, {"acks", traffic.acks}});
  }
  return Json::object(fields);
}

Json producer_line(const std::string& topic, const ProducerCounts& producer) {
  return Json::object({{"producer", topic},
                       {"client", printable(producer.client)},
                       {"acks", producer.acks},
                       {"acked", producer.acked},
                       {"lost", producer.lost}});
}

Json log_line(BrokerId broker, const ReplicaView& log) {
  std::vector<Json> epochs;
  epochs.reserve(log.epochs.size());
  for (const auto [epoch, start] : log.epochs) epochs.push_back(Json::array({epoch, start}));
  return Json::object({{"log", log.partition.topic},
                       {"partition", log.partition.index},
                       {"broker", broker},
                       {"start", log.log_start},
                       {"high_watermark", log.high_watermark},
                       {"end", log.log_end},
                       {"epochs", epochs}});
}

std::int64_t number_in(const Parsed& line, const char* name, std::int64_t max = kNumberMax) {
  const auto number = line.at(name).get<std::int64_t>();
  if (number < 0 || number > max) throw std::out_of_range(name);
  return number;
}

TopicPartition partition_in(const Parsed& line, const char* topic) {
  return {line.at(topic).get<std::string>(),
          static_cast<std::int32_t>(number_in(line, "partition", kPartitionIndexMax))};
}

void read_line(const Parsed& line, Recording& recording) {
  if (line.contains("brokerlab_recording")) {
    recording.end = Instant{microseconds(number_in(line, "end_us"))};
    recording.session = microseconds(number_in(line, "session_us"));
    recording.stretch = microseconds(number_in(line, "stretch_us"));
    std::set<BrokerId> voters;
    for (const Parsed& voter : line.value("voters", Parsed::array())) {
      if (voter < 0 || voter > kBrokerIdMax) throw std::out_of_range("voters");
      voters.insert(voter.get<BrokerId>());
    }
    recording.voters.assign(voters.begin(), voters.end());
    recording.is_combined = line.value("combined", false);
    for (const Parsed& rack : line.value("racks", Parsed::array()))
      recording.racks[rack.at(0).get<BrokerId>()] = rack.at(1).get<std::string>();
  } else if (line.contains("traffic")) {
    recording.traffic.push_back(
        {Instant{microseconds(number_in(line, "time_us"))}, partition_in(line, "traffic"),
         line.at("broker").get<BrokerId>(), number_in(line, "acked", INT32_MAX),
         number_in(line, "failed", INT32_MAX), number_in(line, "read", INT32_MAX),
         Offset{number_in(line, "written")}, Offset{number_in(line, "committed")},
         microseconds(number_in(line, "wait_us"))});
    if (!line.contains("client")) return;
    recording.traffic.back().client = line.at("client").get<std::string>();
    recording.traffic.back().acks = line.at("acks").get<std::int16_t>();
  } else if (line.contains("producer")) {
    recording.producers[line.at("producer").get<std::string>()].push_back(
        {line.at("client").get<std::string>(), line.at("acks").get<std::int16_t>(),
         number_in(line, "acked"),
         line.at("lost").is_null() ? std::nullopt : std::optional(number_in(line, "lost"))});
  } else if (line.contains("log")) {
    ReplicaView log{.partition = partition_in(line, "log"),
                    .log_start = Offset{number_in(line, "start")},
                    .high_watermark = Offset{number_in(line, "high_watermark")},
                    .log_end = Offset{number_in(line, "end")}};
    for (const Parsed& epoch : line.at("epochs")) {
      log.epochs.push_back({epoch.at(0).get<LeaderEpoch>(), epoch.at(1).get<Offset>()});
    }
    recording.logs.emplace_back(line.at("broker").get<BrokerId>(), std::move(log));
  } else {
    recording.lost[line.at("audit").get<std::string>()] = number_in(line, "lost");
  }
}

std::string checksum_line(std::string_view lines) {
  return fmt::format(R"({{"crc32c":{}}})", crc32c(lines));
}

std::string_view without_mark(std::string_view text) { return trim(without_byte_order_mark(text)); }

// Mail and editors may change line ends and add blank lines, and that is no damage.
std::string checked_lines(std::string_view text) {
  if (!is_recording(text)) throw BadUsage("It is not a recording. Make one with: ctl record FILE");
  const std::string_view rest = without_mark(text).substr(kRecordingStart.size());
  const auto version = parse_integer(rest.substr(0, rest.find(',')));
  if (version > kRecordingVersion) {
    throw BadUsage(fmt::format("It has format {}, and needs a newer ctl.", *version));
  }
  std::string lines;
  std::string_view last;
  for (const std::string_view line : split(without_mark(text), '\n')) {
    if (trim(line).empty()) continue;
    if (!last.empty()) lines.append(last) += '\n';
    last = trim(line);
  }
  if (last == checksum_line(lines)) return lines;
  throw BadUsage(last.starts_with(R"({"crc32c":)")
                     ? "It is damaged: its checksum is wrong. Get another copy."
                     : "It is damaged: its end is missing. Get another copy.");
}

}  // namespace

bool is_recording(std::string_view text) { return without_mark(text).starts_with(kRecordingStart); }

std::string format_recording(const Recording& recording) {
  // It has the lowest version that can hold it, so that earlier releases open it where they can.
  const int version = !recording.voters.empty()     ? kRecordingVersion
                      : recording.producers.empty() ? 1
                                                    : 2;
  std::string text;
  const auto add = [&](const Json& line) { text.append(line.text()) += '\n'; };
  Json::Fields head{{"brokerlab_recording", version},
                    {"end_us", micros(recording.end.time_since_epoch())},
                    {"session_us", micros(recording.session)},
                    {"stretch_us", micros(recording.stretch)}};
  if (!recording.voters.empty()) {
    head.insert(head.end(), {{"voters", recording.voters}, {"combined", recording.is_combined}});
  }
  std::vector<Json> racks;
  racks.reserve(recording.racks.size());
  for (const auto& [broker, rack] : recording.racks) racks.push_back(Json::array({broker, rack}));
  if (!racks.empty()) head.emplace_back("racks", racks);
  add(Json::object(head));
  for (const JournalEntry& entry : recording.events) add(Json::verbatim(to_json_line(entry)));
  for (const Traffic& traffic : recording.traffic) add(traffic_line(traffic));
  for (const auto& [broker, log] : recording.logs) add(log_line(broker, log));
  for (const auto& [topic, lost] : recording.lost) {
    add(Json::object({{"audit", topic}, {"lost", lost}}));
  }
  for (const auto& [topic, producers] : recording.producers) {
    for (const ProducerCounts& producer : producers) add(producer_line(topic, producer));
  }
  return text + checksum_line(text) + '\n';
}

Recording parse_recording(std::string_view text) {
  const std::string lines = checked_lines(text);
  Recording recording;
  int number = 0;
  for (const std::string_view line : split(trim(lines), '\n')) {
    ++number;
    try {
      if (line.size() > kRecordingLineBytesMax) throw std::length_error("line");
      if (line.starts_with(kEventStart)) {
        recording.events.push_back(parse_json_line(line).value());
      } else {
        read_line(parse_stored_json(line), recording);
      }
    } catch (const std::exception&) {
      throw BadUsage(fmt::format("It is damaged: line {} cannot be read.", number));
    }
  }
  std::ranges::stable_sort(recording.traffic, {}, &Traffic::time);
  return recording;
}

}  // namespace brokerlab::lab
