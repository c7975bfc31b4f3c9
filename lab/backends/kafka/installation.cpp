#include "lab/backends/kafka/installation.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>

#include "brokerd/log/record_batch.h"
#include "lab/backends/kafka/tools.h"
#include "lab/cluster/files.h"
#include "lab/cluster/state_folder.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kJdkPackage = "default-jdk-headless";
constexpr std::chrono::minutes kOtherRunWaitMax{10};

// Kafka's own download logs through log4j, which is silent without this.
constexpr std::string_view kLog4jSettings = R"(log4j.rootLogger=INFO, out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.layout=org.apache.log4j.PatternLayout
log4j.appender.out.layout.ConversionPattern=%r %p %c - %m%n
)";

std::string class_path_in(const std::string& folder) {
  const std::string libs = absolute_path(folder) + "/libs/";
  std::vector<std::string> jars = list_folder(libs);
  std::erase_if(jars, [](const std::string& name) { return !name.ends_with(".jar"); });
  // Witness.java reads the broker's fields, which differ between releases.
  if (std::ranges::none_of(jars, [](auto& name) { return name.starts_with("kafka_2.13-3.9."); })) {
    throw BadUsage(
        fmt::format("{} is not Kafka 3.9: it has no libs/kafka_2.13-3.9.*.jar. `make kafka` "
                    "fetches one, and prints its folder.",
                    in_quotes(folder)));
  }
  for (std::string& jar : jars) jar.insert(0, libs);
  return join(jars, ":");
}

}  // namespace

KafkaInstallation::KafkaInstallation(const std::string& folder) : jars_(class_path_in(folder)) {
  java_ = find_tool("java", kJdkPackage);
  const auto state = state_folder();
  if (!state) throw BadUsage("--kafka keeps files under HOME, which is not set. Set it.");
  const std::string ingredients = absolute_path(java_) + jars_ + std::string(witness_source());
  cache_ = fmt::format("{}/kafka-{:08x}", *state, crc32c(ingredients));
}

void KafkaInstallation::prepare(Context& context) const {
  make_folder(cache_);
  const Descriptor lock(::open(cache_.c_str(), O_RDONLY | O_CLOEXEC));
  const auto is_ours = [&] { return ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0; };
  if (!context.wait_until({"another run to prepare Kafka", kOtherRunWaitMax}, is_ours)) {
    throw_system_error("lock", cache_);
  }
  if (path_exists(cache_ + "/ready")) return;

  const std::string scratch = cache_ + "/scratch";
  const auto run = [&](const std::vector<std::string>& argv) {
    run_tool(context, "Kafka to be prepared, which is done once", argv, cache_ + "/log");
  };
  remove_tree(scratch);
  make_folder(scratch);
  replace_file(cache_ + "/log4j.properties", kLog4jSettings);
  replace_file(scratch + "/Witness.java", witness_source());
  run({find_tool("javac", kJdkPackage), "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", jars_,
       "-d", scratch + "/classes", scratch + "/Witness.java"});
  run({find_tool("jar", kJdkPackage), "cf", cache_ + "/witness.jar", "-C", scratch + "/classes",
       "."});
  std::vector<std::string> rehearsal = command({}, {"rehearse", scratch});
  rehearsal[1] = "-XX:ArchiveClassesAtExit=" + cache_ + "/classes.jsa";
  run(rehearsal);
  remove_tree(scratch);
  replace_file(cache_ + "/ready", "");
}

std::vector<std::string> KafkaInstallation::command(
    const std::vector<std::string>& java_options, const std::vector<std::string>& arguments) const {
  // A lesson's JVMs live for a minute and move a few records, so a quick start and little memory
  // matter more than speed.
  std::vector<std::string> argv = {java_,
                                   "-XX:SharedArchiveFile=" + cache_ + "/classes.jsa",
                                   "-Xmx256m",
                                   "-XX:+UseSerialGC",
                                   "-XX:TieredStopAtLevel=1",
                                   "-XX:-UsePerfData",
                                   "-Dlog4j.configuration=file:" + cache_ + "/log4j.properties",
                                   "-Dorg.slf4j.simpleLogger.showDateTime=true"};
  argv.insert(argv.end(), java_options.begin(), java_options.end());
  argv.insert(argv.end(), {"-cp", cache_ + "/witness.jar:" + jars_, "Witness"});
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return argv;
}

}  // namespace brokerlab::lab
