// Runs the program from a shell, in an empty folder of the test's own.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/reports/text.h"

namespace hotfire::cli {

using Json = nlohmann::json;

struct Exit {
  // Throws unless standard output holds JSON and nothing else.
  Json json() const { return Json::parse(out); }
  Json scenario() const { return json().at("scenarios").at(0); }

  int status;
  std::string out;
  std::string err;
};

class Cli : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path PathOf(std::string_view file) const {
    return std::filesystem::path(folder_) / file;
  }

  void Write(std::string_view file, std::string_view text) const {
    std::filesystem::create_directories(PathOf(file).parent_path());
    std::ofstream(PathOf(file)) << text;
  }

  std::string Read(std::string_view file) const {
    std::ifstream stream(PathOf(file));
    return {std::istreambuf_iterator<char>(stream), {}};
  }

  Exit Shell(const std::string& command) const {
    const std::string line = "cd " + Quoted(folder_) + " && " + command + " >.out 2>.err";
    // NOLINTNEXTLINE(bugprone-command-processor): the line is for a shell.
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, Read(".out"), Read(".err")};
  }

  // `arguments` are as typed in a shell.
  Exit Hotfire(const std::string& arguments, const char* program = HOTFIRE_PROGRAM) const {
    return Shell(Quoted(program) + " " + arguments);
  }

  static std::string Quoted(const std::string& word) { return reports::ShellCommand({&word, 1}); }

 private:
  std::string folder_ = testing::TempDir() + "hotfire-cli-XXXXXX";
};

}  // namespace hotfire::cli
