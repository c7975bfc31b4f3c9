// Reading and checking scripts.
#include "lab/script/script.h"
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
