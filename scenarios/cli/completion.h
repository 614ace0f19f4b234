// Shell completion. The scripts in shells/ know no command or option: at each Tab they call
// `hotfire __complete WORD...`, which answers from the command line's own definition.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hotfire/scenarios/cli/commands.h"

namespace hotfire::cli {

inline constexpr std::string_view kCompleteCommand = "__complete";

// The program, or one of its commands. Values go by the names that --help gives them, such as DIR.
struct Syntax {
  struct Option {
    std::string name;  // With its dashes.
    std::string meaning;
    std::string value;  // Empty for a flag.
  };

  std::string name;
  std::string meaning;
  std::string operand;
  bool operand_repeats = false;
  std::vector<Option> options;
  std::vector<Syntax> commands;
};

// `words` follow the program's name, and the last, which may be empty, is being typed. The first
// line says what the shell should add: "files", "folders" or "none". Each other is a word that may
// replace the last, a tab and its meaning. A word that ends in '=' wants no space after it.
std::string Complete(const Syntax& program, const std::vector<std::string_view>& words);

struct ShellScript {
  std::string_view name;
  std::string_view text;
};
std::vector<ShellScript> ShellScripts();

ExitStatus PrintCompletionScript(const Arguments& arguments);

}  // namespace hotfire::cli
