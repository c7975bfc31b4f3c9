#include "lab/classroom/answers/document.h"

#include <fmt/core.h>
#include <libxml/HTMLparser.h>
#include <libxml/parser.h>

#include <algorithm>
#include <memory>
#include <set>

#include "brokerd/base/text.h"
#include "lab/classroom/answers/archive.h"
#include "lab/command/errors.h"
#include "lab/script/source.h"

namespace brokerlab::lab {
namespace {

constexpr int kMarkupDepthMax = 200;
// Without XML_PARSE_NOENT and XML_PARSE_DTDLOAD, a document cannot make the parser read a file.
constexpr int kMarkupOptions = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING;

struct UnreadableKind {
  std::string_view first_bytes;
  const char* name;
};
constexpr UnreadableKind kUnreadableKinds[] = {
    {"%PDF-", "a PDF"},
    {"{\\rtf", "rich text (RTF)"},
    {"\x89PNG", "a picture"},
    {"\xff\xd8\xff", "a picture"},
    {"GIF8", "a picture"},
    {"\xd0\xcf\x11\xe0", "a document of an old version of Word or Excel"},
    {"Rar!", "a RAR archive"},
    {"7z\xbc\xaf", "a 7z archive"},
    {"PK\x03\x04", "a packed document that is neither .docx nor .odt"},
};

[[noreturn]] void refuse_document(std::string_view kind) {
  throw BadUsage(fmt::format("It is {}, which cannot be read. Hand in plain text.", kind));
}

// HTML, Word and LibreOffice mark paragraphs in much the same way, so one walk reads all three.
void append_markup_text(const xmlNode* node, int depth, std::string& text) {
  using Names = std::set<std::string_view>;
  static const Names unseen = {"head",     "script",     "style",
                               "del",      "moveFrom",   "instrText",
                               "Fallback", "annotation", "tracked-changes"};
  static const Names line_breaks = {"br", "cr", "line-break"};
  static const Names blanks = {"tab", "ptab", "s", "td", "th"};
  static const Names paragraphs = {"p",  "h",  "div", "li", "tr", "pre",
                                   "h1", "h2", "h3",  "h4", "h5", "h6"};
  if (depth > kMarkupDepthMax) refuse_document("a document with too many levels");
  for (; node != nullptr && text.size() <= kAnswerBytesMax; node = node->next) {
    if (node->type == XML_TEXT_NODE) text += reinterpret_cast<const char*>(node->content);
    if (node->type != XML_ELEMENT_NODE) continue;
    const std::string_view name = reinterpret_cast<const char*>(node->name);
    if (unseen.contains(name)) continue;
    const auto end_paragraph = [&] {
      if (paragraphs.contains(name) && !text.empty() && !text.ends_with('\n')) text += '\n';
    };
    end_paragraph();
    if (line_breaks.contains(name)) text += '\n';
    if (blanks.contains(name)) text += ' ';
    if (name == "noBreakHyphen") text += '-';
    append_markup_text(node->children, depth + 1, text);
    end_paragraph();
  }
}

std::string text_of_markup(xmlDoc* parsed) {
  const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document(parsed, xmlFreeDoc);
  if (!document) refuse_document("a damaged document");
  std::string text;
  append_markup_text(xmlDocGetRootElement(document.get()), 0, text);
  return text;
}

// Such a document is a zip archive, in which one entry has the text.
std::string text_of_packed_document(const std::string& bytes, std::string_view entry_path) {
  std::string xml;
  try {
    read_archive(
        {.bytes = bytes}, kInnerArchiveLimits,
        [&](const std::string& path) { return path == entry_path; },
        [&](ArchiveEntry entry) { xml = entry.problem.empty() ? std::move(entry.bytes) : ""; });
  } catch (const BadUsage&) {
    xml.clear();
  }
  if (xml.empty()) refuse_document("a damaged, locked or huge document of Word or LibreOffice");
  return text_of_markup(
      xmlReadMemory(xml.data(), static_cast<int>(xml.size()), nullptr, nullptr, kMarkupOptions));
}

std::string unpacked_text(const std::string& name, const std::string& bytes) {
  if (bytes.empty()) return "";
  if (name.ends_with(".docx")) return text_of_packed_document(bytes, "word/document.xml");
  if (name.ends_with(".odt")) return text_of_packed_document(bytes, "content.xml");
  for (const UnreadableKind& kind : kUnreadableKinds) {
    if (bytes.starts_with(kind.first_bytes)) refuse_document(kind.name);
  }
  if (!name.ends_with(".html") && !name.ends_with(".htm")) return bytes;
  return text_of_markup(htmlReadMemory(bytes.data(), static_cast<int>(bytes.size()), nullptr,
                                       "UTF-8", kMarkupOptions));
}

// A word processor has hyphens and blanks of its own, which look like the plain ones.
std::string with_plain_marks(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> kMarks[] = {
      {"\u2010", "-"}, {"\u2011", "-"}, {"\u2212", "-"}, {"\u00ad", ""},  {"\u2060", ""},
      {"\u2002", " "}, {"\u2003", " "}, {"\u2009", " "}, {"\u3000", " "}, {"\u2028", "\n"}};
  std::string plain;
  while (!text.empty()) {
    const auto* const mark = std::ranges::find_if(
        kMarks, [&](const auto& each) { return text.starts_with(each.first); });
    const bool is_plain = mark == std::end(kMarks);
    plain += is_plain ? text.substr(0, 1) : mark->second;
    text.remove_prefix(is_plain ? 1 : mark->first.size());
  }
  return plain;
}

}  // namespace

std::string text_of_document(std::string_view name, const std::string& bytes) {
  const std::string unpacked = unpacked_text(lower_case(name), bytes);
  if (unpacked.size() > kAnswerBytesMax) {
    throw BadUsage(fmt::format("An answer may have at most {} bytes.", kAnswerBytesMax));
  }
  std::string text = with_plain_marks(plain_source(unpacked));
  if (text.find('\0') != std::string::npos) refuse_document("a binary file");
  return text;
}

}  // namespace brokerlab::lab
