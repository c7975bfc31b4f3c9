#include "lab/course/course_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/counted.h"
#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/command/shown_command.h"
#include "lab/command/table.h"
#include "lab/course/course.h"
#include "lab/course/course_folder.h"
#include "lab/course/review.h"
#include "lab/script/modes.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kPassedOverShownMax = 3;
constexpr std::size_t kTitleWidthMin = 20;  // With very long names, the table is wider than usual.

// `parts` has the part of each row below the first. A heading goes above each new part, and a long
// title goes on in its own column.
std::string table_in_parts(Console& console, const std::vector<Row>& rows,
                           const std::vector<std::string>& parts) {
  const std::string table = format_table(rows);
  const std::vector<std::string_view> lines = split(table, '\n');
  const std::size_t title_column = shown_width(lines[0]) - shown_width(rows[0].back());
  std::string text(lines[0]);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] != (i == 0 ? "" : parts[i - 1])) {
      text += "\n";
      if (!parts[i].empty()) text += "\n" + console.styled(Style::kStrong, printable(parts[i]));
    }
    text += "\n" +
            wrap(lines[i + 1], title_column, std::max(kLineWidth, title_column + kTitleWidthMin));
  }
  return text;
}

void note_passed_over(Console& console, const std::vector<std::string>& files) {
  if (files.empty()) return;
  std::vector<std::string> names;
  for (const std::string& file : files) {
    if (names.size() < kPassedOverShownMax) names.push_back(in_quotes(file));
  }
  if (files.size() > names.size())
    names.push_back(fmt::format("{} more", files.size() - names.size()));
  console.note(wrap(fmt::format(
      "The course leaves out {}. A file of the course begins with `lesson TITLE` or `challenge "
      "TITLE`.",
      listed(names, "and"))));
}

Output show_course(Console& console, const Course& course, std::optional<ClusterMode> mode) {
  std::map<std::string, CourseStage> progress = read_progress(console);
  const auto faint = [&](const char* text) { return console.styled(Style::kFaint, text); };
  std::vector<Row> rows = {
      {faint("NAME"), faint("KIND"), faint("MODE"), faint("PROGRESS"), faint("TITLE")}};
  std::vector<std::string> parts;
  std::vector<Json> items;
  std::vector<std::string> broken;
  for (const CourseItem& item : course.items) {
    if (!item.runs_in(mode)) continue;
    const Heading& heading = item.heading;
    std::vector<std::string> modes;
    for (const ClusterMode each : modes_of(heading)) modes.push_back(mode_name(each));
    const CourseStage stage = progress[item.script.name];
    const std::string mistakes = course.folder.empty() ? "" : item.mistakes();
    std::string shown_stage = stage == CourseStage::kNew ? "" : stage_name(stage);
    if (!mistakes.empty()) {
      broken.push_back(mistakes);
      shown_stage = console.styled(Style::kBad, "BROKEN");
    }
    rows.push_back({printable(item.name), item.kind(), modes.size() > 1 ? "both" : modes[0],
                    shown_stage, printable(heading.title)});
    parts.push_back(heading.part);
    items.push_back(Json::object({{"name", item.name},
                                  {"kind", item.kind()},
                                  {"modes", modes},
                                  {"title", heading.title},
                                  {"part", heading.part.empty() ? Json() : Json(heading.part)},
                                  {"progress", stage_name(stage)},
                                  {"file", course.folder.empty() ? Json() : Json(item.script.name)},
                                  {"error", mistakes.empty() ? Json() : Json(mistakes)}}));
  }
  std::string text = table_in_parts(console, rows, parts);
  if (!course.folder.empty()) {
    text +=
        fmt::format("\n\nThis is the course in {}.\nFor the built-in one: ctl course use built-in",
                    printable(course.folder));
  }
  if (const CourseItem* const next = course.next(progress, mode)) {
    text += "\n\nNext: ctl course start " + shown_command({next->name}) +
            (mode ? " --mode " + mode_name(*mode) : "");
  }
  if (const std::string offer = review_offer(console); !offer.empty()) text += "\n" + offer;
  console.emit({text, Json::array(items)});
  note_passed_over(console, course.passed_over);
  if (broken.empty()) return {.streamed = true};
  throw BadUsage(fmt::format("{}\n{} of the course cannot be played until that is corrected.",
                             join(broken, "\n"), counted(std::ssize(broken), "file")));
}

}  // namespace

Output list_course(Context& context, const Arguments& arguments) {
  return show_course(context.console, course_in_use(), chosen_mode(arguments));
}

Output choose_course(Context& context, const Arguments& arguments) {
  const std::string& folder = arguments.text("WORD");
  const bool is_misspelled = lower_case(folder) != "built-in" && !path_exists(folder) &&
                             closest(folder, {"built-in", "default"});
  if (is_misspelled) {
    throw BadUsage(fmt::format("There is no folder called {}.\nTry: ctl course use built-in",
                               in_quotes(folder)));
  }
  const Course course =
      lower_case(folder) == "built-in" ? built_in_course() : read_course_folder(folder);
  use_course(course);
  return show_course(context.console, course, chosen_mode(arguments));
}

}  // namespace brokerlab::lab
