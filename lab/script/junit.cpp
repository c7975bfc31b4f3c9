// Writes the JUnit report of `run` and `drill`, with the library pugixml.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <pugixml.hpp>
#include <sstream>

#include "brokerd/base/text.h"
#include "brokerd/base/unicode.h"
#include "lab/cluster/files.h"
#include "lab/command/types.h"
#include "lab/script/outcome.h"

namespace brokerlab::lab {
namespace {

// XML forbids most control characters, U+FFFE and U+FFFF, and pugixml does not remove them.
std::string allowed_in_xml(std::string_view text) {
  std::string allowed;
  while (!text.empty()) {
    const Character character = take_character(text);
    if (character.code == U'\xfffe' || character.code == U'\xffff') {
      allowed += to_utf8(kReplacementCharacter);
    } else {
      allowed += character.code == U'\n' ? "\n" : printable(character.bytes);
    }
  }
  return allowed;
}

void add_xml_attribute(pugi::xml_node element, const char* name, std::string_view text) {
  element.append_attribute(name) = allowed_in_xml(text).c_str();
}

std::string junit_suite_name(const ScriptOutcome& outcome) {
  return outcome.script + (outcome.variant.empty() ? "" : " with " + outcome.variant);
}

void add_junit_case(pugi::xml_node suite, const ScriptOutcome& outcome, const Check& check) {
  pugi::xml_node test = suite.append_child("testcase");
  add_xml_attribute(test, "classname", junit_suite_name(outcome));
  add_xml_attribute(
      test, "name",
      check.line == 0 ? check.text : fmt::format("line {}: {}", check.line, check.text));
  add_xml_attribute(test, "file", outcome.script);
  test.append_attribute("line") = check.line;
  add_xml_attribute(test, "time", fmt::format("{:.3f}", in_seconds(check.took)));
  if (check.result == Check::Result::kPassed) return;
  if (check.result == Check::Result::kUnreached) {
    test.append_child("skipped");
    return;
  }
  const pugi::xml_node problem =
      test.append_child(check.result == Check::Result::kFailed ? "failure" : "error");
  add_xml_attribute(problem, "message", check.message.substr(0, check.message.find('\n')));
  problem.text() = allowed_in_xml(check.message).c_str();
}

void add_junit_suite(pugi::xml_node suites, const ScriptOutcome& outcome) {
  std::vector<Check> checks = outcome.checks;
  // Some readers treat a report that has no test as broken.
  if (checks.empty()) {
    checks.push_back({.text = "the script runs", .result = Check::Result::kPassed});
  }
  const auto count = [&](Check::Result result) {
    return std::ranges::count(checks, result, &Check::result);
  };
  pugi::xml_node suite = suites.append_child("testsuite");
  add_xml_attribute(suite, "name", junit_suite_name(outcome));
  suite.append_attribute("tests") = checks.size();
  suite.append_attribute("failures") = count(Check::Result::kFailed);
  suite.append_attribute("errors") = count(Check::Result::kError);
  suite.append_attribute("skipped") = count(Check::Result::kUnreached);
  for (const Check& check : checks) add_junit_case(suite, outcome, check);
  if (!outcome.output.empty()) {
    suite.append_child("system-out").text() = allowed_in_xml(outcome.output).c_str();
  }
}

}  // namespace

std::string junit_xml(const std::vector<ScriptOutcome>& outcomes) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  const pugi::xml_node suites = document.append_child("testsuites");
  for (const ScriptOutcome& outcome : outcomes) add_junit_suite(suites, outcome);
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

// The file is written in place, because it may be a pipe or a device.
void write_junit_report(const std::string& path, const std::vector<ScriptOutcome>& outcomes) {
  const std::string text = junit_xml(outcomes);
  std::FILE* const file = std::fopen(path.c_str(), "we");
  if (file == nullptr) throw_system_error("write", path);
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (std::fclose(file) != 0 || !written) throw_system_error("write", path);
}

}  // namespace brokerlab::lab
