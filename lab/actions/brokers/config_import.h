// What a lab takes from the server.properties of a real cluster.
//
// The only values that leave this code are numbers, true or false, and Kafka's fixed words, and
// each has passed the check of a key that has an effect here. So no password, host or folder of the
// file can reach a lab or a message, whatever key it is under.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/config/properties.h"
#include "lab/cluster/lab_settings.h"
#include "lab/command/json.h"

namespace brokerlab::lab {

// What became of one line of the file.
struct ImportedLine {
  enum class Result { kApplied, kTranslated, kIgnored };

  Result result = Result::kIgnored;
  std::string note;
  Properties settings;  // What it gives the brokers.
  std::size_t number = 0;
  std::optional<std::string> key;  // Nothing if the line does not look like a setting.
};

struct ImportedConfig {
  Properties settings;  // For LabSettings::from_file.
  std::vector<ImportedLine> lines;

  // For a command that does not follow the file's `key` everywhere, but uses `value`. Unless the
  // file has that value too, its line is shown as translated, with this note.
  void translate(const std::string& key, std::string_view value, const std::string& note);

  [[nodiscard]] std::string table() const;
  [[nodiscard]] Json json() const;
};

class ConfigFile {
 public:
  // Throws BadUsage if the text is not a broker's file of settings.
  ConfigFile(const std::string& path, std::string_view text);

  [[nodiscard]] bool is_kraft() const { return !value_of("process.roles").empty(); }
  [[nodiscard]] bool is_of_combined_node() const;  // It has both of KRaft's roles.
  // The fewest brokers with which none of its replication factors has to be lowered.
  [[nodiscard]] std::int64_t brokers_needed() const;

  // `lab` has the timing and the overrides, which win over the file. Throws BadUsage for a value
  // that the lab would use and that Kafka refuses, alone or together with another.
  [[nodiscard]] ImportedConfig import_into(const LabSettings& lab, std::int64_t broker_count) const;

 private:
  [[nodiscard]] const PropertyLine* find(const std::string& key) const;  // The last, as in Java.
  [[nodiscard]] std::string value_of(const std::string& key) const;

  [[nodiscard]] ImportedLine import_line(const PropertyLine& line, const LabSettings& lab,
                                         std::int64_t broker_count) const;
  [[nodiscard]] std::optional<ImportedLine> translate(const std::string& key,
                                                      const LabSettings& lab) const;
  [[nodiscard]] std::string describe_listeners() const;
  void check_value(const PropertyLine& line, const std::string& lab_key, ClusterMode mode) const;
  void check_conflicts(const ImportedConfig& config, LabSettings lab) const;

  std::string shown_path_;
  std::vector<PropertyLine> lines_;
  std::map<std::string, std::size_t> last_index_;  // In `lines_`, by key in lower case.
};

}  // namespace brokerlab::lab
