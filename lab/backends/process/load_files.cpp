#include "lab/backends/process/load_files.h"

#include "brokerd/base/text.h"
#include "brokerd/config/properties.h"
#include "lab/backends/process/background.h"
#include "lab/cluster/files.h"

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

std::string load_path(const std::string& lab, const std::string& topic) {
  return lab + "/clients/" + load_name(topic);
}

void post_load_report(const std::string& lab, const LoadReport& load) {
  Properties fields{{"version", kLoadReportVersion}};
  for (const auto& [name, member] : kLoadNumbers) fields[name] = std::to_string(load.*member);
  replace_file(load_path(lab, load.topic) + ".report", format_properties(fields));
}

std::optional<LoadReport> read_load_report(const std::string& lab, const std::string& topic) {
  Properties fields = parse_properties(read_file(load_path(lab, topic) + ".report").value_or(""));
  if (fields["version"] != kLoadReportVersion) return std::nullopt;
  LoadReport load{topic};
  for (const auto& [name, member] : kLoadNumbers) {
    load.*member = parse_integer(fields[name]).value_or(0);
  }
  return load;
}

std::vector<LoadReport> reports_of_running_loads(const std::string& lab) {
  std::vector<LoadReport> loads;
  for (const std::string& name : background_names(lab)) {
    if (!name.starts_with(kLoadPrefix)) continue;
    const std::string topic = name.substr(kLoadPrefix.size());
    loads.push_back(read_load_report(lab, topic).value_or(LoadReport{topic}));
  }
  return loads;
}

std::vector<LoadReport> reports_at_size_limit(const std::string& lab) {
  constexpr std::string_view kSuffix = ".report";
  std::vector<LoadReport> loads;
  for (const std::string& name : list_folder(lab + "/clients")) {
    if (!name.starts_with(kLoadPrefix) || !name.ends_with(kSuffix)) continue;
    const std::size_t topic_size = name.size() - kLoadPrefix.size() - kSuffix.size();
    const auto load = read_load_report(lab, name.substr(kLoadPrefix.size(), topic_size));
    if (load && load->reached_size > 0) loads.push_back(*load);
  }
  return loads;
}

}  // namespace brokerlab::lab
