#include "lab/course/course_export.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/course/challenges.h"
#include "lab/course/lessons.h"

namespace brokerlab::lab {

Output export_item(Context& /*context*/, const Arguments& arguments) {
  const std::string& name = arguments.text("WORD");
  std::vector<std::string> names;
  for (const std::vector<Lesson>& files : {lessons(), challenges()}) {
    for (const Lesson& file : files) {
      names.emplace_back(file.name);
      if (lower_case(name) != file.name && lower_case(name) != names.back() + ".lab") continue;
      return {std::string(trim(file.text)),
              Json::object({{"name", file.name}, {"text", file.text}})};
    }
  }
  throw BadUsage(
      fmt::format("There is no built-in lesson or challenge called {}.{} See: ctl course",
                  in_quotes(name), did_you_mean(name, names)));
}

}  // namespace brokerlab::lab
