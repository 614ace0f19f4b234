#include "hotfire/reports/json_text.h"

#include <cstdint>
#include <nlohmann/json.hpp>

namespace hotfire::reports {

JsonText& JsonText::Value(std::string_view text) {
  // With no early exit, the compiler takes many letters at a time.
  uint8_t special = 0;
  for (const char letter : text) {
    special |= letter < ' ' || letter > '~' || letter == '"' || letter == '\\' ? 1 : 0;
  }
  if (special != 0) {
    return Raw(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
  Raw("\"");
  text_.append(text) += '"';
  return *this;
}

}  // namespace hotfire::reports
