#include "hotfire/scenarios/plan/slips.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace hotfire::scenarios {
namespace {

struct Slip {
  std::string_view typed;
  std::string_view advice;
};

constexpr auto kSlips = std::to_array<Slip>({
    {"\uff1a", "has a full-width colon, where YAML needs ': '"},
    {"\uff0c", "has a full-width comma, where YAML needs ','"},
    {"\u00a0", "has a no-break space, where YAML needs a plain one"},
    {"\u3000", "has a full-width space, where YAML needs a plain one"},
    {"\u201c", "has curly quotes, where YAML needs straight ones"},
    {"\u2018", "has curly quotes, where YAML needs straight ones"},
    {"\u2013", "has a long dash, where YAML needs '-'"},
    {": >", "has a bare '>'; put a comparison in quotes, as in \">1000\""},
    {"filter: *", "has a bare '*'; write \"*\""},
    {"```", "is a Markdown fence; remove it"},
});

bool Has(std::string_view text, std::string_view part) { return text.find(part) < text.size(); }

// Removes the first line, and returns it without its comment.
std::string_view TakeLine(std::string_view& yaml) {
  const std::string_view line = yaml.substr(0, yaml.find('\n'));
  yaml.remove_prefix(std::min(line.size() + 1, yaml.size()));
  return line.substr(0, line.find('#'));
}

// Empty if the line is sound.
std::string_view AdviceOn(std::string_view text) {
  if (text.find('\t') < text.find_first_not_of(" \t")) {
    return "is indented with a tab, where YAML needs spaces";
  }
  for (const Slip& slip : kSlips) {
    if (Has(text, slip.typed)) return slip.advice;
  }
  if (text.find(": ") != text.rfind(": ") && text.find_first_of("{[\"'") >= text.size()) {
    return "has a second ': '; put text that holds one in quotes";
  }
  return "";
}

bool LeavesQuoteOpen(std::string_view text) {
  return (Has(text, ": \"") && std::ranges::count(text, '"') % 2 == 1) ||
         (Has(text, ": '") && std::ranges::count(text, '\'') % 2 == 1);
}

}  // namespace

std::string SlipOn(std::string_view yaml, int line) {
  if (Has(yaml, "\r") && !Has(yaml, "\n")) {
    return " (the file's lines end in CR alone; save it with LF or CRLF)";
  }
  std::string_view text;
  for (int number = 1; number <= line; ++number) text = TakeLine(yaml);
  const std::string_view advice = AdviceOn(text);
  return advice.empty() ? "" : fmt::format(" (this line {})", advice);
}

std::string EarlierSlip(std::string_view yaml, int line) {
  if (!SlipOn(yaml, line).empty()) return "";
  for (int number = 1; number < line; ++number) {
    const std::string_view text = TakeLine(yaml);
    std::string_view advice;
    if (LeavesQuoteOpen(text)) {
      advice = "opens a quote and does not close it";
    } else if (!Has(text, ": ")) {  // After a sound key, the rest may be anyone's prose.
      advice = AdviceOn(text);
    }
    if (!advice.empty()) return fmt::format(" (line {} {})", number, advice);
  }
  return "";
}

}  // namespace hotfire::scenarios
