// Runs `hotfire serve` beside a test, on a free port, and talks to it over real sockets.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "hotfire/broker/client/producer.h"
#include "hotfire/broker/client/push_consumer.h"
#include "hotfire/sim/live/live.h"
#include "hotfire/tests/cli/harness.h"

namespace hotfire::serve {

using cli::Json;
using sim::Host;
using sim::Task;
using namespace std::chrono_literals;

// Only a test that fails waits this long.
inline constexpr sim::Duration kLongWait = 60s;

template <typename Done>
Task<bool> Eventually(Host& host, Done done) {
  const sim::Instant deadline = host.DeadlineIn(kLongWait);
  while (!done() && host.Now() < deadline) co_await host.Sleep(2ms);
  co_return done();
}

inline Task<std::unique_ptr<sim::Stream>> Connect(Host& host, sim::Address to) {
  co_return (co_await host.network().Connect(to, kLongWait)).value();
}

// All that comes until the connection ends.
inline Task<std::string> Exchange(Host& host, sim::Address to, std::string bytes) {
  const auto stream = co_await Connect(host, to);
  stream->Send(bytes);
  const sim::Status end = co_await stream->Receive(SIZE_MAX, host.DeadlineIn(kLongWait));
  EXPECT_FALSE(absl::IsDeadlineExceeded(end));
  co_return std::string(stream->received());
}

class Served : public cli::Cli {
 protected:
  void TearDown() override {
    if (pid_ != 0) Stop();
    Cli::TearDown();
  }

  // `arguments` are as typed in a shell. Returns once it is ready.
  void Start(const std::string& arguments = "") {
    const std::string line =
        fmt::format("cd {} && echo $$ && exec {} serve --port 0 2>served.err {}",
                    Quoted(PathOf("")), Quoted(HOTFIRE_PROGRAM), arguments);
    // NOLINTNEXTLINE(bugprone-command-processor): the arguments are for a shell.
    output_ = ::popen(line.c_str(), "re");
    pid_ = std::stoi(ReadLine());
    const std::string ready = ReadLine();
    ASSERT_THAT(ready, testing::StartsWith("ready namesrv=127.0.0.1:")) << Read("served.err");
    namesrv_ = sim::Address::Parse(ready.substr(ready.find('=') + 1)).value();
  }

  std::string ReadLine() {
    std::string line;
    for (int letter = 0; (letter = std::fgetc(output_)) != EOF && letter != '\n';) {
      line += static_cast<char>(letter);
    }
    return line;
  }

  // Waits until all that hold its standard output have ended, and yields its exit status.
  int Stop(int signal = SIGTERM) {
    ::kill(std::exchange(pid_, 0), signal);
    while (std::fgetc(output_) != EOF) {
    }
    const int status = ::pclose(output_);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }

  cli::Exit Ctl(const std::string& arguments) const {
    return Hotfire(fmt::format("ctl --port {} {}", namesrv_.port, arguments));
  }

  // Over HTTP, so that the test's clients keep running meanwhile.
  Task<Json> Order(Host& host, std::string order) const {
    const std::string reply = co_await Exchange(
        host, namesrv_,
        fmt::format("POST /ctl HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{}",
                    order.size(), order));
    EXPECT_THAT(reply, testing::StartsWith("HTTP/1.1 200 ")) << order;
    co_return Json::parse(reply.substr(reply.find("\r\n\r\n")));
  }

  // No client of a test runs out of this patience, however slow the machine.
  Task<> Advance(Host& host, std::string span) const {
    co_await Order(host, "advance " + span + " --patience 50s");
  }

  // `test` is a lambda, which outlives its task.
  template <typename Test>
  void Live(Test test) const {
    EXPECT_EQ(sim::RunLive({.root = PathOf("client"), .log = nullptr}, test), absl::OkStatus());
  }

  broker::Client NewClient(Host& host) const {
    return broker::Client(host, {.send_msg_timeout = 50s}, {namesrv_});
  }

  // Of the entry with that name in a list of the status, or null.
  static Json Entry(const Json& status, const char* list, std::string_view name) {
    for (const Json& entry : status.at(list)) {
      if (entry.at("name") == name) return entry;
    }
    return nullptr;
  }

  sim::Address AddressOf(std::string_view node) const {
    const Json entry = Entry(Ctl("status --json").json(), "nodes", node);
    return sim::Address::Parse(entry.at("address").get<std::string>()).value();
  }

  sim::Address namesrv_;

 private:
  std::FILE* output_ = nullptr;
  pid_t pid_ = 0;
};

}  // namespace hotfire::serve
