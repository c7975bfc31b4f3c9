#include "lab/backends/kafka/installation.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <filesystem>

#include "brokerd/log/record_batch.h"
#include "lab/backends/kafka/tools.h"
#include "lab/cluster/files.h"
#include "lab/cluster/state_folder.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kJdkPackage = "default-jdk-headless";
constexpr std::chrono::minutes kOtherRunWaitMax{10};

// Kafka's own download logs through log4j (in 4.4, log4j 2), which is silent without this.
constexpr std::string_view kLog4jSettings = R"(log4j.rootLogger=INFO, out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.layout=org.apache.log4j.PatternLayout
log4j.appender.out.layout.ConversionPattern=%r %p %c - %m%n
)";
constexpr std::string_view kLog4j2Settings = R"(rootLogger=INFO, out
appender.out.type=Console
appender.out.name=out
appender.out.layout.type=PatternLayout
appender.out.layout.pattern=%r %p %c - %m%n
)";

// A witness reads the server's fields, which differ between releases.
const char* release_for(ClusterMode mode) { return mode == ClusterMode::kKraft ? "4.4" : "3.9"; }

}  // namespace

KafkaReleases::KafkaReleases(const std::string& folder) : folder_(folder) {
  const std::string path = absolute_path(folder);
  add_release_in(path);
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(path, unreadable)) {
    if (entry.path().filename().string().starts_with("kafka") && entry.is_directory(unreadable))
      add_release_in(entry.path());
  }
  if (!found_.empty()) return;
  throw BadUsage(
      fmt::format("{} is not Kafka 3.9 or 4.4: it has no libs/kafka_2.13-VERSION.jar. `make kafka` "
                  "fetches both, and prints their folder.",
                  in_quotes(folder)));
}

void KafkaReleases::add_release_in(const std::string& folder) {
  const std::string libs = folder + "/libs/";
  std::vector<std::string> jars = list_folder(libs);
  std::erase_if(jars, [](const std::string& name) { return !name.ends_with(".jar"); });
  for (std::string& jar : jars) jar.insert(0, libs);
  for (const ClusterMode mode : {ClusterMode::kZooKeeper, ClusterMode::kKraft}) {
    const std::string server = fmt::format("{}kafka_2.13-{}.", libs, release_for(mode));
    if (std::ranges::any_of(jars, [&](const std::string& jar) { return jar.starts_with(server); }))
      found_.try_emplace(mode, mode, join(jars, ":"));
  }
}

const KafkaInstallation& KafkaReleases::for_mode(ClusterMode mode) const {
  if (found_.contains(mode)) return found_.at(mode);
  throw Refused(fmt::format(
      "A lab in {} mode needs Kafka {}, and {} has Kafka {}. `make kafka` fetches both, and prints "
      "their folder.",
      mode == ClusterMode::kKraft ? "KRaft" : "ZooKeeper", release_for(mode), in_quotes(folder_),
      release_for(found_.begin()->first)));
}

KafkaInstallation::KafkaInstallation(ClusterMode mode, std::string jars)
    : witness_(mode == ClusterMode::kKraft ? "KraftWitness" : "Witness"),
      java_(find_tool("java", kJdkPackage)),
      jars_(std::move(jars)) {
  const auto state = state_folder();
  if (!state) throw BadUsage("--kafka keeps files under HOME, which is not set. Set it.");
  const std::string ingredients = fmt::format("{}{}{}{}", absolute_path(java_), jars_,
                                              java_source(witness_), java_source("Report"));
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
  replace_file(cache_ + "/log4j2.properties", kLog4j2Settings);
  const std::string witness = fmt::format("{}/{}.java", scratch, witness_);
  replace_file(witness, java_source(witness_));
  replace_file(scratch + "/Report.java", java_source("Report"));
  run({find_tool("javac", kJdkPackage), "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", jars_,
       "-d", scratch + "/classes", witness, scratch + "/Report.java"});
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
                                   "-Dlog4j2.configurationFile=" + cache_ + "/log4j2.properties",
                                   "-Dorg.slf4j.simpleLogger.showDateTime=true"};
  argv.insert(argv.end(), java_options.begin(), java_options.end());
  argv.insert(argv.end(), {"-cp", cache_ + "/witness.jar:" + jars_, witness_});
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return argv;
}

}  // namespace brokerlab::lab
