#include "lab/actions/brokers/config_option.h"

#include <fmt/core.h>

#include <filesystem>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {
namespace {

std::string read_config_text(const std::string& path) {
  std::optional<std::string> text;
  try {
    text = read_file(path, kPropertiesBytesMax + 1);
  } catch (const std::runtime_error& error) {
    throw BadUsage(fmt::format("{} --config needs a server.properties file.", error.what()));
  }
  if (text) return std::move(*text);
  // `topic create` has a --config that takes KEY=VALUE. The value may be a password.
  if (path.find('=') != path.npos) {
    throw BadUsage(
        "There is no file with the name that follows --config. To give one setting, "
        "write --set KEY=VALUE.");
  }
  throw BadUsage(fmt::format("There is no file {}. --config needs a server.properties file.",
                             printable(absolute_path(path))));
}

}  // namespace

Parameter config_parameter() {
  const auto check = [](const std::string& path) {
    if (path.empty()) throw BadUsage("Name a server.properties file.");
  };
  return {"--config", {"FILE", check}, "Take settings from a real server.properties"};
}

std::optional<ConfigFile> read_config_option(const Context& context, const Arguments& arguments) {
  if (!arguments.has("--config")) return std::nullopt;
  const std::string path =
      std::filesystem::path(context.script_folder) / arguments.text("--config");
  return ConfigFile(path, read_config_text(path));
}

bool names_kraft_config(const std::string& script_folder, const Arguments& arguments) {
  if (!arguments.has("--config")) return false;
  const std::string path = std::filesystem::path(script_folder) / arguments.text("--config");
  try {
    return std::filesystem::is_regular_file(path) &&
           ConfigFile(path, read_config_text(path)).is_kraft();
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace brokerlab::lab
