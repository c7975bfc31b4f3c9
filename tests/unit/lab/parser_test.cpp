// From words to a command with checked arguments.
#include "lab/command/parser.h"

#include "brokerd/base/text.h"
#include "lab/cluster/fact.h"
#include "lab/command/help.h"
#include "lab/command/table.h"
#include "lab/command/vocabulary.h"
#include "lab/script/source.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::lab {
namespace {

using Strings = std::vector<std::string>;

Invocation parse_line(const std::string& line) { return parse_command(read_words(line, {})); }

}  // namespace

TEST_CASE("Every command's example is a use of it, and its help fits a terminal", "[lab]") {
  std::string pages = overview_help("");
  for (const CommandGroup& group : command_groups()) {
    for (const Command& command : group.commands) {
      if (command.use == Command::Use::kInternal) continue;
      CAPTURE(command.example);
      CHECK(parse_line(command.example).command == &command);
      pages += "\n" + parse_line(command.words + " --help").help.value();
    }
  }
  for (const std::string_view line : split(pages, '\n')) {
    CAPTURE(line);
    CHECK((line.size() <= kLineWidth || line.starts_with("Example")));
  }
}

TEST_CASE("The common options may stand anywhere", "[lab]") {
  for (const char* line : {"--lab up --json registry ls", "registry --lab=up ls --json",
                           "REGISTRY Ls --JSON --Lab up"}) {
    CAPTURE(line);
    const Invocation invocation = parse_line(line);
    CHECK(invocation.command->words == "registry ls");
    CHECK(invocation.lab == "up");
    CHECK(invocation.json);
  }
}

TEST_CASE("Only the first words name the command", "[lab]") {
  CHECK(parse_line("produce status up").arguments.text("TOPIC") == "status");
  CHECK(parse_line("topic create topic").arguments.text("TOPIC") == "topic");
  CHECK(parse_line("--purge down").arguments.has("--purge"));
  CHECK(parse_line("expect live == ++ within 1s").command->words == "expect");
  CHECK(parse_line("HELP topic").help == overview_help("topic"));
  CHECK(mentions(complaint([] { return parse_line("please up"); }), "'please' is not a command"));
  CHECK(mentions(complaint([] { return parse_line("topic a list"); }), "must be followed by"));
}

TEST_CASE("Options take one value each, and fallbacks fill in for the rest", "[lab]") {
  const Arguments start =
      parse_line("start --set num.partitions=1 4 --set=num.partitions=2 5 --now").arguments;
  CHECK(start.all("BROKER") == Strings{"4", "5"});
  CHECK(start.all("--set") == Strings{"num.partitions=1", "num.partitions=2"});
  CHECK(start.has("--now"));

  const Arguments up = parse_line("up --timing FAST").arguments;
  CHECK(up.text("--timing") == "fast");
  CHECK(up.integer("--brokers") == 3);
  CHECK_FALSE(up.has("--brokers"));
}

TEST_CASE("A value reaches its command as it was typed", "[lab]") {
  for (const char* value : {"[1,2]", "{}", "-1", "", "a b", "++", "/x", "-"}) {
    CAPTURE(value);
    CHECK(parse_command({"expect", "live", "==", value}).arguments.all("VALUE") == Strings{value});
  }
  CHECK(parse_line("start 4 --rack [a]").arguments.text("--rack") == "[a]");
  CHECK(parse_line("expect live == -- --help").arguments.text("VALUE") == "--help");
}

TEST_CASE("A mistake is named, with what was probably meant", "[lab]") {
  const std::pair<const char*, const char*> mistakes[] = {
      {"stauts", "Did you mean 'status'?"},
      {"registry", "ls, get, watch, sessions, create"},
      {"registry sesions", "Did you mean 'sessions'?"},
      {"isolate 1 --inbund", "Did you mean '--inbound'?"},
      {"isolate 1 --from peer", "Did you mean 'peers'?"},
      {"kill", "BROKER is missing"},
      {"kill controler", "Did you mean 'controller'?"},
      {"kill leader:orders", "not a partition"},
      {"kill 255", "from 0 to 254"},
      {"cut 1 2 3", "'3' is one word too many"},
      {"up --brokers", "--brokers needs a value after it. Write --brokers N."},
      {"up --Timing=", "Write --timing class|fast|kafka."},
      {"up --brokers -- 3", "--brokers needs a value"},
      {"status --lab", "Write --lab DIR."},
      {"cut 1 2 --one-way=false", "--one-way takes no value. To turn it on, write only --one-way."},
      {"cut --One-Way=no 1 2 --lab", "--one-way takes no value"},
      {"--json=1 status", "--json takes no value"},
      {"up --brokers 0", "--brokers: '0' is not a whole number"},
      {"up --brokers 2 --brokers 3", "more than once"},
      {"up --brokers 2 --controller 3", "must be one of the brokers"},
      {"up --set min.insync.replicas=many", "min.insync.replicas"},
      {"up --set log.dirs=/x", "The lab sets log.dirs itself"},
      {"get leeder:t-0", "Did you mean 'leader'?"},
      {"get isr", "isr:TOPIC-P"},
      {"get live:t", "should be written live"},
      {"get leader:t-0@one", "not a whole number"},
      {"expect live = 1", "not a comparison"},
      {"expect live == 1 within", "needs a duration"},
      {"expect live == 1 within 5", "not a duration"},
      {"trap 1 Prodcue kill", "Did you mean 'Produce'?"},
      {"split 1,2", "two sides"},
      {"slow 1", "Give a delay"},
      {"disk 1 full --delay 1s", "only with a slow disk"},
      {"--json", "A command is missing"},
  };
  for (const auto& mistake : mistakes) {
    const std::string message = complaint([&] { return parse_line(mistake.first); });
    CAPTURE(mistake.first, message);
    CHECK(mentions(message, mistake.second));
  }
}

TEST_CASE("acks=-1 is all, for every command that takes acks", "[lab]") {
  for (const std::string command : {"produce t x", "load start t", "sim", "chaos"}) {
    CHECK(parse_line(command + " --acks -1").arguments.text("--acks") == "all");
    CHECK(parse_line(command + " --acks=-1").arguments.text("--acks") == "all");
  }
}

TEST_CASE("Nothing less safe is ever suggested", "[lab]") {
  for (const char* line :
       {"produce t x --acks 2", "chaos --acks -2", "chaos --nsafe", "elect nclean",
        "down --no-purge", "web --no-share", "start 1 --no", "produce t x --idempotence offf"}) {
    const std::string message = complaint([&] { return parse_line(line); });
    CAPTURE(line, message);
    CHECK_FALSE(message.empty());
    CHECK_FALSE(mentions(message, "Did you mean"));
  }
}

TEST_CASE("A message shows control characters and does not send them", "[lab]") {
  CHECK(mentions(complaint([] { return parse_command({"\x1b[2J"}); }), "'\\x1b[2j'"));
  CHECK(mentions(complaint([] { return parse_command({"kill", "\x01"}); }), "names no broker"));
}

}  // namespace brokerlab::lab
