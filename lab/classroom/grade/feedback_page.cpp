#include "lab/classroom/grade/feedback_page.h"

#include <fmt/core.h>

#include <cctype>
#include <set>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/cluster/own_file.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kPageNameWidthMax = 60;  // A letter may take four of a name's 255 bytes.

// The page has students' text in it, so it may run no script and load nothing.
constexpr std::string_view kFeedbackPageStart = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="ctl grade">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; width: 100%; }
th, td { border-top: 1px solid #ccc; padding: .4rem .6rem; text-align: left; vertical-align: top; }
pre { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; }
.passed { color: #146c2e; } .failed, .rejected, .timeout { color: #b3261e; } .quiet { color: #555; }
</style>
)";

std::string checks_section(const Grade& grade) {
  if (grade.judgement.checks.empty()) return "";
  const bool has_points = grade.judgement.worth() > 0;
  std::string html = fmt::format(
      "<h2>What each check saw</h2>\n<table>\n<tr><th>Check<th>Result{}<th>What it saw\n",
      has_points ? "<th>Points" : "");
  for (const CheckResult& check : grade.judgement.checks) {
    const std::string points =
        fmt::format("<td>{} of {}", format_points(check.points()), format_points(check.worth));
    html += fmt::format("<tr><td><code>{0}</code><td class=\"{1}\">{1}{2}<td>{3}\n",
                        html_text(check.check), outcome_name(check.outcome),
                        has_points ? points : "", html_text(check.text()));
  }
  return html + "</table>\n";
}

std::string played_section(const Submission& each) {
  if (each.grade->played.empty()) return "<h2>What was run</h2>\n<p>Nothing was run.</p>\n";
  std::string html = "<h2>What was run</h2>\n<table>\n<tr><th>Line<th>Command and output\n";
  for (const auto& [number, text, output] : each.grade->played) {
    html += number == 0
                ? fmt::format("<tr class=\"quiet\"><td><td>The grader let the cluster settle. {}\n",
                              html_text(output))
                : fmt::format("<tr><td>{}<td><pre><b>{}</b>\n{}</pre>\n", number, html_text(text),
                              html_text(output));
  }
  return html + "</table>\n";
}

std::string passed_over_section(const Submission& each) {
  std::string items;
  for (const auto& [number, reason] : each.answer.skipped) {
    items += fmt::format("<li>Line {}: {}\n", number, html_text(reason));
  }
  for (const std::string& file : each.passed_over) items += "<li>" + html_text(file) + "\n";
  return items.empty() ? "" : "<h2>What was passed over</h2>\n<ul>\n" + items + "</ul>\n";
}

std::string feedback_page(const std::string& title, const Submission& each) {
  const Grade& grade = *each.grade;
  const std::string mark = grade.has_mark()
                               ? fmt::format("Points: {} of {}.", format_points(grade.points()),
                                             format_points(grade.worth()))
                               : "There is no mark yet.";
  std::string html = fmt::format(
      "{0}<title>{1}: {2}</title>\n<h1>{1}</h1>\n<p>{2}: <b class=\"{3}\">{3}</b>. "
      "{4}</p>\n<p>{5}</p>\n",
      kFeedbackPageStart, html_text(title), html_text(each.name), verdict_name(grade.verdict), mark,
      html_text(grade.reason));
  if (each.runs > 0) {
    html += fmt::format("<p class=\"quiet\">{}Played with --seed {} --mode {}.</p>\n",
                        each.file.empty() ? "" : "From " + html_text(each.file) + ". ",
                        each.variant.seed, mode_name(each.mode));
  }
  html += checks_section(grade) + played_section(each) + passed_over_section(each);
  if (grade.why.empty()) return html;
  return html + "<h2>What <code>ctl why</code> said at the end</h2>\n<pre>" + html_text(grade.why) +
         "</pre>\n";
}

// A student chooses a file's name, so the page's name keeps only letters, digits and a few marks.
std::string page_name(const std::string& name) {
  std::string plain(
      start_that_fits(printable(name), kPageNameWidthMax).substr(0, 4 * kPageNameWidthMax));
  for (char& letter : plain) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_inner_mark =
        &letter != plain.data() && (letter == '.' || letter == '-' || letter == ' ');
    if (byte < 0x80 && std::isalnum(byte) == 0 && !is_inner_mark) letter = '_';
  }
  return plain;
}

}  // namespace

void write_feedback_pages(const std::string& folder, const std::string& title,
                          const std::vector<Submission>& submissions) {
  make_folder(folder);
  std::set<std::string> taken;
  for (const Submission& each : submissions) {
    std::string name = page_name(each.name);
    for (int number = 2; !taken.insert(lower_case(name)).second; ++number) {
      name = fmt::format("{}-{}", page_name(each.name), number);
    }
    write_over_own_kind(fmt::format("{}/{}.html", folder, name), feedback_page(title, each),
                        [](std::string_view start) {
                          return start.find(R"(content="ctl grade")") != std::string_view::npos;
                        });
  }
}

std::string html_text(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    std::string& html = lines.emplace_back();
    for (const char letter : printable(line)) {
      html += letter == '<'   ? "&lt;"
              : letter == '>' ? "&gt;"
              : letter == '&' ? "&amp;"
                              : std::string(1, letter);
    }
  }
  return join(lines, "\n");
}

}  // namespace brokerlab::lab
