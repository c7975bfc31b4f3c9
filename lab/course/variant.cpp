#include "lab/course/variant.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include <random>

#include "brokerd/base/crc32c.h"
#include "brokerd/base/text.h"

namespace brokerlab::lab {
namespace {

constexpr std::uint64_t kDrawnSeedMax = 9999;  // Short enough to read out in class.
constexpr std::size_t kStudentIdBytesMax = 200;

void check_student_id(const std::string& id) {
  if (!trim(id).empty() && id.size() <= kStudentIdBytesMax && printable(id) == id) return;
  throw BadUsage(
      fmt::format("{} is not a student's ID. Give a name, a number or an address, of at most {} "
                  "bytes.",
                  in_quotes(id), kStudentIdBytesMax));
}

}  // namespace

std::string folded_name(std::string_view name) {
  const std::string text(name);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> folded(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  // A file's name need not be UTF-8.
  if (!folded) return lower_case(trim(name));
  return std::string(trim(reinterpret_cast<const char*>(folded.get())));
}

Variant variant_of_student(std::string_view id) {
  const std::string student = folded_name(id);
  return {crc32c(student), student};
}

Variant drawn_variant() { return {1 + std::random_device()() % kDrawnSeedMax}; }

Parameter student_option(std::string summary) {
  return {"--student", {"ID", check_student_id}, std::move(summary)};
}

std::optional<Variant> chosen_variant(const Arguments& arguments) {
  if (arguments.has("--student") && arguments.has("--seed")) {
    throw BadUsage("--student and --seed both choose the variant. Give only one of them.");
  }
  if (arguments.has("--student")) return variant_of_student(arguments.text("--student"));
  if (!arguments.has("--seed")) return std::nullopt;
  return Variant{static_cast<std::uint64_t>(arguments.integer("--seed"))};
}

}  // namespace brokerlab::lab
