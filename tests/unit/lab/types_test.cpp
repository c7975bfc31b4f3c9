// Durations, sizes and names as they are typed, and text as it is laid out.
#include "lab/command/types.h"

#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::lab {

TEST_CASE("A duration has a unit, which may follow the timing profile", "[lab]") {
  const TimeUnits units{Milliseconds(600), Milliseconds(1000)};
  const std::pair<const char*, int> good[] = {
      {"250ms", 250}, {"6s", 6000},       {"2m", 120'000},  {"1h", 3'600'000},   {".5s", 500},
      {"0s", 0},      {"2session", 1200}, {"1.5lag", 1500}, {"2 Sessions", 1200}};
  for (const auto& [text, milliseconds] : good) {
    CAPTURE(text);
    CHECK(parse_duration(text, units) == Milliseconds(milliseconds));
  }
  for (const char* text : {"", "6", "s", "-1s", "1,5s", "1.2.3s", "1e3s", "infs", "6 parsecs"}) {
    CAPTURE(text);
    CHECK(mentions(complaint([&] { return parse_duration(text, units); }), "not a duration"));
  }
  CHECK(
      mentions(complaint([&] { return parse_duration("99999999999999999999h", units); }), "year"));
}

TEST_CASE("A decimal number is all of its text, in one plain form", "[lab]") {
  CHECK(parse_decimal("-1.5e2") == -150);
  CHECK(parse_decimal("1e+2") == 100);
  CHECK(parse_decimal(std::string_view("2.55", 3)) == 2.5);
  for (const char* text : {"", " 1", "1 ", "+1", "0x10", "1,5", "1e999", "."}) {
    CAPTURE(text);
    CHECK(!parse_decimal(text));
  }
}

TEST_CASE("Sizes count in thousands, unless they say KiB, and a rate is per second", "[lab]") {
  CHECK(parse_size("512") == 512);
  CHECK(parse_size("1.5kb") == 1500);
  CHECK(parse_size("1MB") == 1'000'000);
  CHECK(parse_size("2MiB") == 2'097'152);
  CHECK(parse_rate("1MB/s") == 1'000'000);
  CHECK_THROWS_AS(parse_size("99999999999999999999GB"), BadUsage);
  CHECK_THROWS_AS(parse_rate("1MB"), BadUsage);
  CHECK_THROWS_AS(parse_rate("0B/s"), BadUsage);
  CHECK(format_size(999) == "999 B");
  CHECK(format_size(1500) == "1.5 KB");
  CHECK(format_size(999'999) == "1 MB");
}

TEST_CASE("A partition's number follows the last dash", "[lab]") {
  CHECK(parse_partition("eu-orders-12") == TopicPartition{"eu-orders", 12});
  for (const char* text : {"orders", "orders-", "-0", "orders-x", "orders-2147483648"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_partition(text), BadUsage);
  }
}

TEST_CASE("A setting is split at its first equals sign, and the last of a key counts", "[lab]") {
  CHECK(parse_settings({"A.b=1", "c=x=y", "a.b = 2", "d="}) ==
        Properties{{"a.b", "2"}, {"c", "x=y"}, {"d", ""}});
  CHECK_THROWS_AS(parse_settings({"=1"}), BadUsage);
}

TEST_CASE("Columns line up whatever the style or the alphabet", "[lab]") {
  CHECK(format_table({{"\x1b[1;31mab\x1b[0m", "1", ""}, {"\u00e9", "22", "x"}}) ==
        "\x1b[1;31mab\x1b[0m  1\n\u00e9   22  x");
}

TEST_CASE("A wide character fills two columns, and an accent fills none", "[lab]") {
  CHECK(shown_width("東京") == 4);
  CHECK(shown_width("\U0001F600") == 2);
  CHECK(shown_width("e\u0301") == 1);
  CHECK(format_table({{"東京", "1"}, {"e\u0301", "2"}, {"abcd", "3"}}) ==
        "東京  1\ne\u0301     2\nabcd  3");
  CHECK(wrap("東京 東京", 0, 8) == "東京\n東京");
  CHECK(start_that_fits("a東京", 4) == "a東");
}

TEST_CASE("Text wraps at blanks and keeps those that it starts with", "[lab]") {
  const std::string filler(kLineWidth - 4, 'x');
  CHECK(wrap(filler + " abc de", 2) == filler + " abc\n  de");
  CHECK(wrap("  ctl up") == "  ctl up");
}

TEST_CASE("JSON keeps control characters and broken UTF-8 from a terminal", "[lab]") {
  const Json json = Json::object({{"text", "\x1b\"\xc2\x9b\xff"},
                                  {"isr", ids({2, 1})},
                                  {"rack", std::optional<std::string>()},
                                  {"up", true}});
  CHECK(json.text() == R"({"text":"\u001b\"\u009b\ufffd","isr":[2,1],"rack":null,"up":true})");
}

}  // namespace brokerlab::lab
