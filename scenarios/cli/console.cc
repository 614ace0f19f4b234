#include "hotfire/scenarios/cli/console.h"

#include "hotfire/reports/text.h"

namespace hotfire::cli {

void Print(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

std::FILE* ProseStream(const Arguments& arguments) { return arguments.json ? stderr : stdout; }

void Complain(std::string_view message) {
  Print(stderr, "hotfire: " + reports::Printable(message) + '\n');
}

ExitStatus BadInput(const sim::Status& status) {
  Complain(sim::MessageOf(status));
  return ExitStatus::kBadInput;
}

ExitStatus Unfinished(const sim::Status& status) {
  Complain(sim::MessageOf(status));
  return ExitStatus::kUnfinished;
}

ExitStatus ExitStatusOf(const reports::Report& report) {
  if (!report.finished) return ExitStatus::kUnfinished;
  return report.Passed() ? ExitStatus::kHeld : ExitStatus::kViolation;
}

}  // namespace hotfire::cli
