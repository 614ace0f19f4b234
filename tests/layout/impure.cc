// One use of each thing that node code must not touch, for check_symbols.sh to find.
#include <fmt/core.h>
#include <sys/socket.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <random>
#include <string>
#include <thread>

namespace hotfire {

auto WallClock() { return std::chrono::system_clock::now(); }
auto MonotonicClock() { return std::chrono::steady_clock::now(); }
auto Seconds() { return std::time(nullptr); }
auto Entropy() { return std::random_device()(); }
auto SharedRandom() { return std::rand(); }
auto Environment() { return std::getenv("HOME"); }
auto Thread() { return std::thread(Seconds); }
auto Socket() { return socket(AF_INET, SOCK_STREAM, 0); }
auto File(const char* path) { return std::fopen(path, "r"); }
auto FileStream(const char* path) { return std::ifstream(path).get(); }
auto Complain(int number) { return std::fprintf(stderr, "%d", number); }
void Print(int number) { fmt::print("{}", number); }

// This one is allowed.
std::string Format(int number) { return fmt::format("{}", number); }

}  // namespace hotfire
