// Reports as JSON, in the form that docs/commands.md gives.
#pragma once

#include <span>
#include <string>

#include "hotfire/reports/report.h"

namespace hotfire::reports {

std::string ToJson(const Report& report);
std::string ToJson(std::span<const Glossary> glossaries);

}  // namespace hotfire::reports
