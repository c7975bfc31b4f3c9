// Reading and checking scripts.
#include "lab/script/script.h"

#include "lab/command/table.h"
#include "lab/course/completion.h"
#include "lab/course/lessons.h"
#include "lab/script/outcome.h"
#include "lab/ui/terminal/screen.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"
#include "tests/unit/shm/support.h"

namespace brokerlab::lab {
namespace {

// Each line's number and meaning.
std::string understood(std::string_view source) {
  std::string summary;
  for (const auto& [number, text] : source_lines(source)) {
    summary += std::to_string(number) + " " + parse_step(text, {}).text + "\n";
  }
  return summary;
}

std::string mistakes_in(std::string_view source) {
  return complaint([&] { check_script({"s.lab", source_lines(source)}, true); });
}

}  // namespace

TEST_CASE("A script means the same however it was saved or pasted", "[lab]") {
  const std::string clean = "say Hi\n\nstart 4 --rack \"a b\"\n";
  std::string utf16 = "\xff\xfe";
  for (const char letter : clean) utf16 += {letter, '\0'};
  for (const std::string& source : std::vector<std::string>{
           clean, utf16, "\ufeffsay Hi\r\n\r\nstart 4 --rack \"a b\"\r\n",
           "say Hi\r\rstart 4 --rack 'a b'", "\tSAY\tHi \n \t\nStart\t4\t--rack\t\"a b\"\t\n\n",
           "say \u201cHi\u201d\n# a comment\nstart 4 --rack \u201ca b\u201d # another",
           "say\u00a0Hi\n\nstart\u00a04 \u2013rack \u2018a b\u2019",
           "say Hi\n\n$ ctl start 4 --rack \"a b\"",
           "say Hi\n\nbuild/bin/ctl start 4 --rack 'a b'"}) {
    CAPTURE(source);
    CHECK(understood(source) == "1 Hi\n3 start 4 --rack 'a b'\n");
  }
}

TEST_CASE("Variables are filled in but never split, and prose keeps its punctuation", "[lab]") {
  const Variables variables = {{"who", "a b"}, {"n", "2"}};
  CHECK(read_words(R"(x $who "$N!" '$n' t-${n}x $$n $5 "a\"b" a#b "")", variables) ==
        std::vector<std::string>{"x", "a b", "2!", "$n", "t-2x", "$n", "$5", "a\"b", "a#b", ""});
  CHECK(read_words("\"it\u2019s\"", {}) == std::vector<std::string>{"it\u2019s"});
  CHECK(read_prose("Broker $n's \"ISR\" is #1: $(date)", variables) ==
        "Broker 2's \"ISR\" is #1: $(date)");
  CHECK(read_prose("\"a\" or \"b\"", {}) == "\"a\" or \"b\"");
}

TEST_CASE("`fails` may name the error that it wants", "[lab]") {
  CHECK(parse_step("fails NodeExists start 1 --now", {}).name == "NodeExists");
  CHECK(parse_step("FAILS KILL 9", {}).name.empty());
  CHECK(parse_step("fails ctl kill 9", {}).text == "kill 9");
}

TEST_CASE("Every mistake in a script is placed before anything runs", "[lab]") {
  const std::pair<const char*, const char*> mistakes[] = {
      {"up\n\nwiat 1s", "s.lab:3: 'wiat' is not a command. Did you mean 'wait'?"},
      {"up\nkil 1\nwait 5", "\ns.lab:3: '5' is not a duration"},
      {"up\nlet victim = 1\nkill $victm", "s.lab:3: No `let` has given $victm a value. Did you"},
      {"up\nlet v = banana\nkill $v", "s.lab:3: 'banana' names no broker"},
      {"up\nlet v = get leeder:t-0", "s.lab:2: 'leeder:t-0' is not a fact"},
      {"up\nlet v = get controller\nslow $v soon", "s.lab:3: 'soon' is not a duration"},
      {"let 1x = 2", "s.lab:1: Write `let"},
      {"up\nfails", "s.lab:2: A command is missing"},
      {"up\nstatus 'x", "s.lab:2: A quotation is not closed"},
      {"up\nrun other.lab", "s.lab:2: `run` cannot be used in a script"},
      {"up --lab /x", "s.lab:1: A script has one lab"},
      {"say Hi\nkill 1", "s.lab:2: There is no cluster yet"},
      {"say caf\xe9", "s.lab:1: 'caf\\xe9' has a control character, or is not UTF-8"},
      {"up\nask Who leads? live", "s.lab:2: Write `ask \"QUESTION\" FACT`"},
      {"up\nask \"Who?\" lve\nexpect live == 1", "s.lab:2: 'lve' is not a fact. Did you mean"},
      {"up\nask \"Who?\" live", "s.lab:2: A question is marked after the next `expect`"},
      {"let acks = 1\nwhen ack=1 up", "s.lab:2: No `let` has given $ack a value. Did you"},
      {"let acks = 1\nup\nwhen acks=all kil 1", "s.lab:3: 'kil' is not a command"},
      {"let acks = 1\nwhen acks 1 up", "s.lab:2: Write `when NAME=VALUE`"},
      {"section A\nsection a", "s.lab:2: Line 1 already begins a section"},
      {"up\nlesson Late", "s.lab:2: `lesson` must be the script's first line"},
      {"say a \\\n b\nsecton c", "s.lab:3: 'secton' is not a command. Did you mean 'section'?"},
      {"# nothing\n", "no lines"},
  };
  for (const auto& [source, expected] : mistakes) {
    const std::string message = mistakes_in(source);
    CAPTURE(source, message);
    CHECK(mentions(message, expected));
  }
  CHECK(mistakes_in("up\nlet v = get controller\nkill $v\nexpect leader:t-$v == $v").empty());
  CHECK_FALSE(mentions(mistakes_in("up\nlet v = get leeder\nkill $v"), "s.lab:3"));
}

TEST_CASE("`when` guards any line, however it is spaced", "[lab]") {
  const Variables variables = {{"acks", "all"}, {"n", "2"}};
  for (const char* line : {"when acks=all say Hi", "WHEN Acks = ALL\tsay Hi",
                           "when $acks == all say Hi", "when acks!=1 when n=2 say Hi"}) {
    CHECK(parse_step(line, variables).text == "Hi");
  }
  CHECK(parse_step("when acks=1 kill $unset", variables).kind == Step::Kind::kSkipped);
}

TEST_CASE("A lesson has a heading, and sections that are found by name or number", "[lab]") {
  const Script script{"s.lab",
                      source_lines("lesson \u201cA, b\u201d --order 20 \\\r\n --part Crashes\n"
                                   "section The cut\nsection The result\n")};
  const Heading heading = heading_of(script).value();
  CHECK((heading.title == "A, b" && heading.order == 20 && heading.part == "Crashes"));
  for (const char* name : {"the RESULT", "the-result", "res", "2"})
    CHECK(find_section(script, name).line == 4);
  CHECK(mentions(complaint([&] { return find_section(script, "the"); }), "more than one"));
}

TEST_CASE("The shell completes commands, options, brokers, topics and facts", "[lab]") {
  const std::pair<const char*, const char*> rows[] = {
      {"ki", "kill"},
      {"ctl topic cr", "create"},
      {"isolate 1 --in", "--inbound"},
      {"kill 1 ", "1 2 3 all controller coordinator: follower: leader: rack:a rack:b"},
      {"fails KILL leader:", "leader:t-0"},
      {"produce --acks all ", "t"},
      {"up --timing f", "fast"},
      {"expect is", "isr-size: isr:"},
      {"let v = get lost:", "lost:t"},
      {"expect live == 1 w", "within"},
      {"course ne", "next"},
      {"thaw ", ""}};
  for (const auto& [line, words] : rows) {
    CAPTURE(line);
    CHECK(join(completions(line, resting_cluster(), {}), " ") == words);
  }
}

TEST_CASE("A line that is too wide is broken at a blank, and keeps its style", "[lab]") {
  CHECK(fit_lines("a \x1b[1mbcdef gh\x1b[0m\n\u00e9\u00e9", 8) ==
        Lines{"a \x1b[1mbcdef\x1b[0m", "  \x1b[1mgh\x1b[0m", "\u00e9\u00e9"});
}

TEST_CASE("Wide characters keep to their side of a slide", "[lab]") {
  CHECK(fit_lines("東京東京東", 7) == Lines{"東京東", "  京東"});
  CHECK(fit_lines("東京東京", 1) == Lines{"東京", "  東", "  京"});
  CHECK(beside({"東京", "abcd"}, 5, "|", {"1", "2"}) == Lines{"東京 |1", "abcd |2"});
}

TEST_CASE("A JUnit report holds only what XML allows", "[lab]") {
  const Check check{1, "a<b", Check::Result::kFailed, "\x01\xff\uffff & 東\nmore"};
  const std::string xml = junit_xml({{.script = "s.lab", .checks = {check}}});
  CHECK(mentions(xml, "name=\"line 1: a&lt;b\""));
  CHECK(mentions(xml, ">\\x01\\xff\ufffd &amp; 東\nmore</failure>"));
}

TEST_CASE("A list with no blanks is broken after a comma", "[lab]") {
  CHECK(fit_lines("retention.ms=1,min.insync.replicas=2", 24) ==
        Lines{"retention.ms=1,", "  min.insync.replicas=2"});
}

TEST_CASE("Variables cannot double a line without end", "[lab]") {
  std::string source = "let a = x\n";
  for (int i = 0; i < 17; ++i) source += "let a = $a$a\n";
  CHECK(mentions(mistakes_in(source), "s.lab:18: With its variables filled in"));
}

TEST_CASE("Any run of words is a step or a usage error", "[lab]") {
  const auto word = rc::gen::element<std::string>(
      "let", "fails", "say", "wait", "get", "pick", "expect", "kill", "registry", "ls", "ctl", "$",
      "$v", "${", "=", "--", "--json", "--lab", "-", "\"", "'", "\u201c", "\u2013", "#", "1", "1s",
      "live", "isr:", "@", ",", "\xff", " ", " ", " ", " ", " ", " ", " ", " ");
  shm::test::require_property(2000, [&] {
    std::string line;
    for (const std::string& each :
         *rc::gen::scale(0.1, rc::gen::container<std::vector<std::string>>(word))) {
      line += each;
    }
    const std::string message = mistakes_in("up\nlet v = 1\n" + line);
    RC_ASSERT(message.empty() || message.starts_with("s.lab:3: "));
  });
}

TEST_CASE("Every built-in lesson is a sound script", "[lab]") {
  REQUIRE_FALSE(lesson_names().empty());
  for (const std::string& name : lesson_names())
    CHECK_NOTHROW(check_script(load_script(name), true));
}

}  // namespace brokerlab::lab
