#include "lab/backends/process/launcher.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/config/config_keys.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/lock.h"
#include "lab/backends/process/ports.h"
#include "lab/cluster/backend.h"
#include "lab/cluster/line_reader.h"
#include "lab/cluster/stand_in.h"
#include "lab/cluster/timing.h"
#include "shm/board.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::seconds kRecoveryWaitMax{30};  // On top of two session timeouts.
constexpr int kSpawnTriesMax = 3;
constexpr std::int64_t kLastLogLineBytesMax = 8192;

void check_setting_for_broker(const std::string& text) {
  static const Properties reserved = {
      {"broker.id", "give the id to `ctl start`"},
      {"node.id", "give the id to `ctl start`"},
      {"listeners", "use `ctl start --port`"},
      {"log.dirs", "a broker's data is in the lab's folder"},
      {"log.dir", "a broker's data is in the lab's folder"},
      {"zookeeper.connect", "the registry is in the lab's folder"},
  };
  for (const auto& [key, value] : parse_settings({text})) {
    if (reserved.contains(key)) {
      throw BadUsage(fmt::format("The lab sets {} itself: {}.", key, reserved.at(key)));
    }
    if (const auto problem = check_broker_setting(key, value)) throw BadUsage(printable(*problem));
  }
}

std::uint64_t last_post_number(const Lab& lab, BrokerId broker) {
  const auto post = shm::read_board(lab.folder().shm(), raw(broker));
  return post ? post->number : 0;
}

std::int32_t port_of(const Lab& lab, BrokerId broker) {
  return listener_port(BrokerFolder(lab, broker).read_settings());
}

// The words that are spelled as NodeExists or KAFKA_STORAGE_ERROR are.
std::vector<std::string> error_names_in(std::string message) {
  const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  std::ranges::replace_if(
      message,
      [](char mark) { return std::string_view("().,:").find(mark) != std::string_view::npos; },
      ' ');
  std::vector<std::string> names;
  for (const std::string_view word : split(message, ' ')) {
    if (std::ranges::count_if(word, is_capital) > 1 && is_capital(word[0])) {
      names.emplace_back(word);
    }
  }
  return names;
}

}  // namespace

Parameter set_parameter(std::string help) {
  return {"--set", {"KEY=VALUE", check_setting_for_broker}, std::move(help), Count::kAny};
}

Type rack_type() {
  return {"RACK", [](const std::string& rack) {
            const bool plain = printable(rack) == rack && rack.find(',') == std::string::npos;
            if (rack.empty() || !plain || trim(rack) != rack) {
              throw BadUsage(in_quotes(rack) + " is not a rack's name, such as a or eu-west-1b.");
            }
          }};
}

void note_inert_settings(Context& context, const Properties& settings) {
  for (const auto& [key, value] : settings) {
    if (!is_inert_broker_key(key)) continue;
    context.console.note(fmt::format("Kafka knows {}, but it changes nothing here.", key));
  }
}

std::optional<std::string> fatal_message(Context& context, BrokerId broker) {
  if (context.stand_in() != nullptr) return context.stand_in()->fatal_message(broker);
  constexpr std::string_view kFatal = "FATAL ";
  std::string last;
  LineReader log(BrokerFolder(context.lab(), broker).log_file(), kLastLogLineBytesMax);
  log.read([&](std::string_view line) { last = line; });
  const std::size_t at = last.find(kFatal);
  if (at == std::string::npos) return std::nullopt;
  const std::string reason = printable(trim(last.substr(at + kFatal.size())));
  const std::string name = fmt::format("Broker {} ", broker);
  return reason.starts_with(name) ? reason : name + "cannot run: " + reason;
}

bool Launcher::may_move(const BrokerPlan& plan) {
  return !plan.port && context_.lab().settings().ports != "classic";
}

PortClaims& Launcher::claims() { return claims_ ? *claims_ : claims_.emplace(context_.lab()); }

std::int32_t Launcher::choose_port(const BrokerPlan& plan, std::int32_t last_port) {
  std::optional<std::int32_t> wanted = plan.port;
  if (!wanted && last_port != 0) wanted = last_port;
  if (!wanted && context_.lab().settings().ports != "auto") wanted = classic_port(plan.id);
  if (!wanted) return claims().claim_free_port();
  const io::PortBook& book = claims().book();
  const bool gives_way = may_move(plan) && is_classic_port(*wanted) && !book.is_kept(*wanted) &&
                         another_lab_has_classic_ports(book);
  if (!gives_way && port_is_free(*wanted) && claims().claim(*wanted)) return *wanted;
  const bool is_foreign = gives_way || book.is_kept_by_another_lab(*wanted);
  const char* const by_whom = is_foreign ? " by another lab" : "";
  if (!may_move(plan)) {
    throw Refused(fmt::format(
        "Port {} is taken{}, so broker {} cannot listen on it. {}, or use {}.", *wanted, by_whom,
        plan.id, is_foreign ? "Take that lab down" : "End the program that has it",
        plan.port ? "another --port" : "`up --ports auto` or `start --port`"));
  }
  const std::int32_t port = claims().claim_free_port();
  context_.console.note(fmt::format("Port {} is taken{}, so broker {} gets port {}.", *wanted,
                                    by_whom, plan.id, port));
  return port;
}

void Launcher::configure(const BrokerPlan& plan) {
  const Lab& lab = context_.lab();
  const BrokerFolder folder(lab, plan.id);
  Properties settings = folder.read_settings();
  if (settings.empty()) settings = lab.settings().broker_settings();
  settings.merge(timing_settings(lab.settings().timing));  // An older release stored fewer.
  for (const auto& [key, value] : plan.changes) settings[key] = value;
  const std::int32_t port = choose_port(plan, listener_port(settings));
  // Set at every start, so that a lab that was moved or copied uses its own files.
  settings["broker.id"] = std::to_string(raw(plan.id));
  settings["listeners"] = fmt::format("PLAINTEXT://127.0.0.1:{}", port);
  settings["log.dirs"] = folder.data();
  settings["zookeeper.connect"] = lab.folder().path;
  folder.write_settings(settings);
}

void Launcher::launch(const BrokerPlan& plan, EventId cause) {
  const Event start{.kind = "start",
                    .cause = cause,
                    .broker = plan.id,
                    .text = fmt::format("Broker {} was started.", plan.id)};
  if (context_.stand_in() != nullptr) {
    context_.stand_in()->launch(plan, context_.record(start));
    return launched_.push_back({plan});
  }
  const LabLock lock(context_);
  Lab& lab = context_.lab();
  if (find_background(lab, actor_name(plan.id))) {
    throw Refused(fmt::format("Another command has just started broker {}.", plan.id));
  }
  configure(plan);
  Launched broker{.plan = plan, .post_before = last_post_number(lab, plan.id)};
  broker.event = lab.record(start);
  BrokerFolder(lab, plan.id).count_start();
  spawn(broker);
  launched_.push_back(std::move(broker));
}

void Launcher::spawn(Launched& broker) {
  const BrokerFolder folder(context_.lab(), broker.plan.id);
  ++broker.tries;
  std::vector<std::string> argv;
  if (context_.backend) argv = context_.backend->broker_command(context_, broker.plan.id);
  if (argv.empty()) argv = {sibling_program("brokerd"), folder.settings_file()};
  claims().hand_over(context_);
  broker.process =
      start_background(context_, actor_name(broker.plan.id),
                       {.argv = argv,
                        .environment = {fmt::format("BROKERLAB_CAUSE={}", raw(broker.event))},
                        .log = folder.log_file()});
}

void Launcher::retry_or_refuse(Launched& broker) {
  const BrokerId id = broker.plan.id;
  const std::int32_t port = port_of(context_.lab(), id);
  // Another program took the port after we had found it free.
  if (!port_is_free(port) && may_move(broker.plan) && broker.tries < kSpawnTriesMax) {
    const LabLock lock(context_);
    configure(broker.plan);
    spawn(broker);
    return;
  }
  refuse_dead(id);
}

void Launcher::refuse_dead(BrokerId id) {
  const auto fatal = fatal_message(context_, id);
  if (!fatal) {
    throw Refused(fmt::format("Broker {0} died while starting. See: ctl logs {0}", id));
  }
  throw Refused(*fatal, error_names_in(*fatal));
}

bool Launcher::is_ready(Launched& broker, const Snapshot& cluster, const Ready& ready) {
  const BrokerStatus& status = cluster.broker(broker.plan.id);
  if (context_.stand_in() != nullptr) {
    if (status.state == ProcessState::kStopped) refuse_dead(status.id);
    return ready(cluster, status);
  }
  if (state_of(broker.process) == ProcessState::kStopped) {
    retry_or_refuse(broker);
    return false;
  }
  return ready(cluster, status) &&
         (context_.backend || last_post_number(context_.lab(), status.id) != broker.post_before);
}

void Launcher::wait_until(const std::string& what, const Ready& ready) {
  const Wait wait{what, 2 * context_.units().session + kRecoveryWaitMax, false, Milliseconds(1)};
  BrokerList late;
  const bool in_time = context_.wait_until(wait, [&] {
    const Snapshot cluster = context_.snapshot();
    late.clear();
    for (Launched& broker : launched_) {
      if (!is_ready(broker, cluster, ready)) late.push_back(broker.plan.id);
    }
    return late.empty();
  });
  if (in_time) return;
  throw Refused(fmt::format("Gave up waiting for {} after {}. See: ctl logs {}", what,
                            format_duration(wait.timeout), late.front()));
}

}  // namespace brokerlab::lab
