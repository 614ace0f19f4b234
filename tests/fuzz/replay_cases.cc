// Stands in for libFuzzer: gives the target each file of a folder, once.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <vector>

#include "hotfire/tests/fuzz/target.h"

int main(int argc, char** argv) {
  namespace fs = std::filesystem;
  HOTFIRE_ASSERT(argc == 2);
  const std::set<fs::path> cases(fs::directory_iterator(argv[1]), {});
  HOTFIRE_ASSERT(!cases.empty());
  for (const fs::path& path : cases) {
    fmt::print(stderr, "{}\n", path.filename().string());
    std::ifstream file(path, std::ios::binary);
    std::vector<char> input(std::istreambuf_iterator<char>(file), {});
    HOTFIRE_ASSERT(input.size() == fs::file_size(path));
    input.shrink_to_fit();  // So that AddressSanitizer sees a read past the end.
    hotfire::fuzz::Try({input.data(), input.size()});
  }
}
