#include "lab/cluster/load_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/clients/client_options.h"
#include "lab/backends/process/background.h"
#include "lab/cluster/files.h"
#include "lab/cluster/stand_in.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::string_view kLoadPrefix = "load-";
constexpr const char* kLoadReportVersion = "1";

constexpr std::pair<const char*, std::int64_t LoadReport::*> kLoadNumbers[] = {
    {"rate", &LoadReport::rate},       {"acks", &LoadReport::acks},
    {"sent", &LoadReport::sent},       {"acked", &LoadReport::acked},
    {"failed", &LoadReport::failed},   {"read", &LoadReport::read},
    {"wait_us", &LoadReport::wait_us}, {"reached_size", &LoadReport::reached_size}};

}  // namespace

std::string load_name(const std::string& topic) { return std::string(kLoadPrefix) + topic; }

std::string load_path(const Lab& lab, const std::string& topic) {
  return lab.folder().path + "/clients/" + load_name(topic);
}

void post_load_report(const Lab& lab, const LoadReport& load) {
  Properties fields{{"version", kLoadReportVersion}};
  for (const auto& [name, member] : kLoadNumbers) fields[name] = std::to_string(load.*member);
  replace_file(load_path(lab, load.topic) + ".report", format_properties(fields));
}

std::optional<LoadReport> read_load_report(const Lab& lab, const std::string& topic) {
  Properties fields = parse_properties(read_file(load_path(lab, topic) + ".report").value_or(""));
  if (fields["version"] != kLoadReportVersion) return std::nullopt;
  LoadReport load{topic};
  for (const auto& [name, member] : kLoadNumbers) {
    load.*member = parse_integer(fields[name]).value_or(0);
  }
  return load;
}

std::vector<LoadReport> running_loads(const Lab& lab) {
  std::vector<LoadReport> loads;
  for (const std::string& name : background_names(lab)) {
    if (!name.starts_with(kLoadPrefix)) continue;
    const std::string topic = name.substr(kLoadPrefix.size());
    loads.push_back(read_load_report(lab, topic).value_or(LoadReport{topic}));
  }
  return loads;
}

std::vector<LoadReport> running_loads(Context& context) {
  return context.stand_in() ? context.stand_in()->loads() : running_loads(context.lab());
}

std::vector<LoadReport> loads_at_size_limit(const Lab& lab) {
  constexpr std::string_view kSuffix = ".report";
  std::vector<LoadReport> loads;
  for (const std::string& name : list_folder(lab.folder().path + "/clients")) {
    if (!name.starts_with(kLoadPrefix) || !name.ends_with(kSuffix)) continue;
    const std::size_t topic_size = name.size() - kLoadPrefix.size() - kSuffix.size();
    const auto load = read_load_report(lab, name.substr(kLoadPrefix.size(), topic_size));
    if (load && load->reached_size > 0) loads.push_back(*load);
  }
  return loads;
}

std::string tell_size_limit(const LoadReport& load) {
  return fmt::format(
      "The load on {0} stopped itself after {1}, because the topic's files had grown by {2} "
      "(--max-size). `ctl load start {0}` starts another.",
      load.topic, counted(load.sent, "write"), format_size(load.reached_size));
}

void refuse_second_load(Context& context, const std::string& topic) {
  if (std::ranges::count(running_loads(context), topic, &LoadReport::topic) == 0) return;
  throw Refused(
      fmt::format("A load is already running on {0}. `ctl load stop {0}` ends it.", topic));
}

Event load_start_event(const LoadReport& load) {
  return {.kind = "load-started",
          .text = fmt::format("Started a load on {}: {} a second with {}, and a reader.",
                              load.topic, counted(load.rate, "numbered record"),
                              acks_name(std::int16_t(load.acks))),
          .facts = {{"topic", load.topic}, {"rate", load.rate}}};
}

Output report_stopped_loads(Context& context, const std::vector<LoadReport>& loads) {
  std::vector<std::string> lines;
  std::vector<Json> entries;
  for (const LoadReport& load : loads) {
    const Output shown = show_load(load);
    lines.push_back("Stopped the load on " + shown.text + ".");
    entries.push_back(shown.json);
    context.record(
        {.kind = "load-stopped", .text = lines.back(), .facts = {{"topic", load.topic}}});
  }
  return {loads.empty() ? "There is no load to stop." : join(lines, "\n"),
          Json::object({{"loads", Json::array(entries)}})};
}

Output show_load(const LoadReport& load) {
  const std::int64_t pending = load.sent - load.acked - load.failed;
  const auto acks = static_cast<std::int16_t>(load.acks);
  return {fmt::format("{}, {}/s, {}: {} acknowledged, {} waiting, {} failed, {} read", load.topic,
                      load.rate, acks_name(acks), load.acked, pending, load.failed, load.read),
          Json::object({{"topic", load.topic},
                        {"rate", load.rate},
                        {"acks", load.acks},
                        {"sent", load.sent},
                        {"acked", load.acked},
                        {"pending", pending},
                        {"failed", load.failed},
                        {"read", load.read}})};
}

}  // namespace brokerlab::lab
