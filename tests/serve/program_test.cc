// The two commands as a user types them, and the guards of the ports.
#include <filesystem>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/tests/serve/served.h"

namespace hotfire::serve {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

using ServeProgram = Served;

TEST_F(ServeProgram, GivesTheCommandItsAddressAndPassesItsStatusOn) {
  const cli::Exit exit = Hotfire(
      "serve --port 0 -- sh -c 'echo $NAMESRV_ADDR $ROCKETMQ_NAME_SERVER $HOTFIRE_URL; exit 42'");
  EXPECT_EQ(exit.status, 42);
  const size_t begin = exit.out.find('=') + 1;
  const std::string address = exit.out.substr(begin, exit.out.find('\n') - begin);
  EXPECT_THAT(exit.out,
              StartsWith(fmt::format("ready namesrv={0}\n{0} {0} http://{0}\n", address)));
  EXPECT_TRUE(std::filesystem::exists(PathOf("hotfire-out/summary.json")));

  EXPECT_EQ(Hotfire("serve --port 0 -- " + Quoted(HOTFIRE_PROGRAM) + " ctl status").status, 0);
  EXPECT_EQ(Hotfire("serve --port 0 -- sh -c 'kill -USR1 $$'").status, 128 + SIGUSR1);
  EXPECT_EQ(Hotfire("serve --port 0 --json -- echo words").scenario().at("failed"), 0);
  const cli::Exit missing = Hotfire("serve --port 0 -- ./missing");
  EXPECT_EQ(missing.status, 127);
  EXPECT_THAT(missing.err, HasSubstr("cannot run ./missing"));
}

TEST_F(ServeProgram, PassesSignalsOnAndLeavesNoOrphan) {
  // Stop returns only once the sleep, which holds standard output and ignores SIGTERM, has ended.
  Start("-- sh -c 'trap \"exit 7\" TERM; (trap \"\" TERM; echo up; exec sleep 900) & wait'");
  ASSERT_EQ(ReadLine(), "up");
  EXPECT_EQ(Stop(), 7);

  Start("-- sh -c 'sleep 900 & sleep 0.1; echo up; exec sleep 900'");
  ASSERT_EQ(ReadLine(), "up");
  EXPECT_EQ(Stop(SIGKILL), -SIGKILL);
}

TEST_F(ServeProgram, RefusesBadInput) {
  Start();
  const auto refuses = [&](const std::string& arguments, const std::string& cause) {
    const cli::Exit exit = Hotfire("serve " + arguments);
    EXPECT_EQ(exit.status, 2) << arguments;
    EXPECT_THAT(exit.err, HasSubstr(cause));
    EXPECT_EQ(exit.out, "");
  };
  refuses("--port 0 --require progress -- echo ran", "serve cannot judge progress");
  refuses("--port 65536", "0 to 65535");
  refuses("--port 0 --listen everywhere", "not an IPv4 address");
  refuses("--port 0 missing.conf", "missing.conf: cannot read it");
  refuses("--port 0 mvn test", "a command goes after --");
  refuses("--port 0 --out served.err/below", "cannot write");
  refuses("--port 0 --", "a command must follow");
  refuses("--port 0 --set flushDiskType=never", "flushDiskType");
  const cli::Exit taken = Hotfire(fmt::format("serve --port {}", namesrv_.port));
  EXPECT_EQ(taken.status, 3);
  EXPECT_THAT(taken.err, HasSubstr("--port 0"));
  EXPECT_EQ(Stop(), 0);
}

TEST_F(ServeProgram, DoesNotPassARequirementThatItCouldNotJudge) {
  for (const std::string invariant : {"order", "no-loss"}) {
    const cli::Exit exit = Hotfire("serve --port 0 --require " + invariant + " -- true");
    EXPECT_EQ(exit.status, 3);
    EXPECT_THAT(exit.err, HasSubstr(invariant + " is required, but could not be judged"));
  }
}

TEST_F(ServeProgram, SaysWhatItDoesNotEnforce) {
  Write("acl.conf", "brokerName=a\naclEnable = true\ntls.server.mode=enforcing\n");
  Write("acl.yaml",
        "cluster: {conf: [acl.conf], config: {useTLS: true}}\ntopics: [orders]\n"
        "require: [progress]\nexpect: {acked: '>1'}\n");
  const auto notes = [&](const std::string& arguments) {
    const cli::Exit exit = Hotfire("serve --port 0 " + arguments + " -- true");
    EXPECT_EQ(exit.status, 0) << exit.err;
    return exit.err;
  };
  const auto acl = HasSubstr("aclEnable is not enforced");
  EXPECT_THAT(notes("acl.conf"), AllOf(acl, HasSubstr("tls.server.mode is not enforced")));
  EXPECT_THAT(notes("--set aclEnable=true"), acl);
  EXPECT_THAT(notes("acl.conf --set aclEnable=false"), Not(acl));
  EXPECT_THAT(notes("acl.yaml"),
              AllOf(acl, HasSubstr("useTLS is not enforced"), HasSubstr("'expect' is ignored"),
                    HasSubstr("requires progress, which serve cannot judge")));
}

TEST_F(ServeProgram, CtlHelpNeedsNoServer) {
  const cli::Exit exit = Hotfire("ctl help");
  EXPECT_EQ(exit.status, 0);
  EXPECT_EQ(exit.out, Hotfire("ctl --help").out);
}

TEST_F(ServeProgram, ReadsStepsAsPeopleTypeThem) {
  Write("two.yaml", "cluster: {replicas: 2}\ntopics: [orders]\n");
  Start("two.yaml");
  const auto says = [&](const std::string& step, const std::string& answer) {
    const cli::Exit exit = Ctl(step);
    EXPECT_EQ(exit.status, 0) << exit.err;
    EXPECT_EQ(exit.out, answer + '\n');
  };
  says("kill broker-a-0 --for 1h", "kill broker-a-0 for 3600s");
  says("'kill: broker-a-0'", "kill broker-a-0");
  says("'{pause: broker-a.slave, for: 1h}'", "pause broker-a-1 for 3600s");
  says("isolate: app, for: 1h", "isolate app-0 for 3600s");
  says("partition app,namesrv-0 broker-a-0 --one-way", "partition app-0 namesrv-0 broker-a-0");
  says("partition '[[app], [broker-a-0]]' for=2s", "partition app-0 broker-a-0 for 2s");
  says("slow-link app broker-a-0 by 2s", "slow-link app-0 broker-a-0");
  says("clock broker-a-0 --by -5m", "clock broker-a-0");
  says(R"('{"lose-reply": "send", "count": 2}')", "lose-reply send");
  says("heal", "heal");
  const Json status = Ctl("status --json").json();
  EXPECT_EQ(Entry(status, "nodes", "broker-a-0").at("state"), "down");
  EXPECT_EQ(Entry(status, "nodes", "broker-a-1").at("state"), "paused");

  const auto refuses = [&](const std::string& step, const std::string& cause) {
    const cli::Exit exit = Ctl(step);
    EXPECT_EQ(exit.status, 2) << step;
    EXPECT_THAT(exit.err, HasSubstr(cause));
  };
  refuses("", "needs a step");
  refuses("advnace 2h", "did you mean 'advance'");
  refuses("advance", "needs a time");
  refuses("advance 31d", "at most 30 days");
  refuses("kill broker-b-0", "unknown node or role 'broker-b-0'");
  refuses("kill broker-a-0 --fro 5s", "did you mean 'for'");
  refuses("'{at: 5s, kill: app}'", "takes no 'at'");
  refuses("wipe-disk app", "their own disks");
  refuses("redeliver --group nobody", "'nobody'");
  refuses("partition '[[app'", "");
}

TEST_F(ServeProgram, CtlFindsItsServer) {
  Start();
  const std::string ctl = Quoted(HOTFIRE_PROGRAM) + " ctl status";
  const std::string unset = "env -u HOTFIRE_URL ";
  EXPECT_EQ(Shell(fmt::format("{}NAMESRV_ADDR=localhost:{} {}", unset, namesrv_.port, ctl)).status,
            0);
  const cli::Exit foreign = Shell(unset + "NAMESRV_ADDR=mq.invalid:9876 " + ctl);
  EXPECT_EQ(foreign.status, 2);
  EXPECT_THAT(foreign.err, HasSubstr("no loopback address"));
  const cli::Exit broker =
      Hotfire(fmt::format("ctl --port {} status", AddressOf("broker-a-0").port));
  EXPECT_EQ(broker.status, 3);
  EXPECT_THAT(broker.err, HasSubstr("is not 'hotfire serve'"));
}

TEST_F(ServeProgram, KeepsItsApiOnLoopbackWhereverItListens) {
  const cli::Exit exit =
      Hotfire("serve --port 0 --listen 127.0.0.2 -- " + Quoted(HOTFIRE_PROGRAM) + " ctl status");
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_THAT(exit.out, StartsWith("ready namesrv=127.0.0.2:"));
  EXPECT_THAT(exit.out, HasSubstr("broker-a-0  running  127.0.0.2:"));
}

TEST_F(ServeProgram, FiresAScenariosSteps) {
  Write("steps.yaml", R"(
topics: {orders: {queues: 3}}
consumers: {billing: {topic: orders}}
duration: 10h
steps:
  - {at: 1h, power-loss: broker-a-0, for: 2h}
  - {at: 1h, stop: billing-0}
  - {at: 4h, resize-topic: orders, to: 5}
)");
  Start("steps.yaml");
  EXPECT_THAT(Read("served.err"), HasSubstr("real clients take the place"));
  EXPECT_THAT(Read("served.err"), HasSubstr("'stop' at 3600s is left out"));
  EXPECT_EQ(Entry(Ctl("status --json").json(), "topics", "orders").at("queues"), 3);
  Ctl("advance 2h");
  EXPECT_EQ(Entry(Ctl("status --json").json(), "nodes", "broker-a-0").at("state"), "down");
  Ctl("advance 3h");
  const Json status = Ctl("status --json").json();
  EXPECT_EQ(Entry(status, "topics", "orders").at("queues"), 5);
  EXPECT_EQ(status.at("ahead_ms"), 5 * 3'600'000);
  EXPECT_EQ(Stop(), 0);
  EXPECT_THAT(Read("hotfire-out/history.jsonl"),
              HasSubstr(R"("until":10800000.000,"at":3600000.000)"));
}

Task<> CheckNames(Host& host, sim::Address namesrv, sim::Address master) {
  broker::Caller caller(host, 479, false);
  auto reply = co_await caller.Call({namesrv, broker::request::kRoute, kLongWait},
                                    broker::RouteHeader{"TBW102"});
  const broker::Route route = DecodeRoute(reply.value().ReadBody()).value();
  const broker::BrokerGroup& group = route.brokers.at("east.1");
  EXPECT_EQ(group.cluster, "shop");
  EXPECT_EQ(group.members.at(0), master);
  EXPECT_EQ(group.members.size(), 2);
}

TEST_F(ServeProgram, TakesNamesFromAConfButNoPathOrAddress) {
  const std::string shared =
      "brokerClusterName=shop\nbrokerName=east.1\nbrokerIP1=mq.invalid\n"
      "namesrvAddr=mq.invalid:9876\nstorePathRootDir=store\n";
  Write("m.conf", shared);
  Write("s.conf", shared + "brokerRole=SLAVE\nbrokerId=1\n");
  Start("m.conf s.conf");
  Live([&](Host& host) { return CheckNames(host, namesrv_, AddressOf("east_1-0")); });
  EXPECT_EQ(Stop(), 0);
  EXPECT_FALSE(std::filesystem::exists(PathOf("store")));
}

Task<> CheckHttp(Host& host, sim::Address server) {
  const std::vector<std::pair<std::string, int>> cases = {
      {"GET /status HTTP/1.1\r\nHost: 127.0.0.1:1\r\n", 200},
      {"GET /status HTTP/1.0\r\n", 200},
      {"GET /status HTTP/1.1\r\nHost: localhost\r\norigin: null\r\n", 403},
      {"GET /status HTTP/1.1\r\nHost: localhost\r\nSec-Fetch-Site: none\r\n", 403},
      {"GET /status HTTP/1.1\r\nHost: 127.0.0.1.page.invalid\r\n", 403},
      {"GET /ctl HTTP/1.1\r\n", 405},
      {"GET /other HTTP/1.1\r\n", 404},
      {"POST /ctl HTTP/1.1\r\n", 400},
      {"POST /ctl HTTP/1.1\r\nContent-Length: 999999\r\n", 400},
      {"NONSENSE\r\n", 400}};
  for (const auto& [head, status] : cases) {
    const std::string reply = co_await Exchange(host, server, head + "\r\n");
    EXPECT_THAT(reply, StartsWith(fmt::format("HTTP/1.1 {} ", status))) << head;
  }
}

TEST_F(ServeProgram, AnswersHttpButNotABrowserEvenWithItsNameserverDown) {
  Start();
  Ctl("kill namesrv-0");
  Ctl("kill app");
  Live([&](Host& host) { return CheckHttp(host, namesrv_); });
}

Task<> CheckBadFrames(Host& host, sim::Address server) {
  const auto stalled = co_await Connect(host, server);
  stalled->Send(std::string("\0\0\1\0half", 8));
  broker::Caller caller(host, 479, false);
  for (const std::string& bytes :
       {std::string("\x7f\xff\xff\xff"), std::string("\0\0\0\0", 4),
        std::string("\0\0\0\6\0\0\0\2{x", 10), std::string("\0\0\0\5\1\0\0\7x", 9)}) {
    const std::string answer = co_await Exchange(host, server, bytes);
    EXPECT_EQ(answer, "");
    const auto reply = co_await caller.Call({server, 12345, kLongWait});
    EXPECT_EQ(reply.value().code(), broker::response::kUnsupported);
  }
  // Those that the bridge reads itself, with none of their fields.
  for (const int32_t code : {10, 11, 12, 34, 35, 36, 37, 41, 42, 105, 310, 200'050}) {
    const auto reply = co_await caller.Call({server, code, kLongWait}, broker::NoFields{}, "{");
    EXPECT_NE(reply.value().code(), broker::response::kSuccess) << code;
  }
}

TEST_F(ServeProgram, ABadFrameCostsOnlyItsConnection) {
  Start();
  Ctl("advance 1s");
  for (const char* node : {"namesrv-0", "broker-a-0"}) {
    Live([&](Host& host) { return CheckBadFrames(host, AddressOf(node)); });
  }
  EXPECT_EQ(Stop(), 0);
}

}  // namespace
}  // namespace hotfire::serve
