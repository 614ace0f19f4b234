#include <hotfire/sim/sim.h>

using namespace hotfire::sim;
using namespace std::chrono_literals;

Task<> Server(Host& host) {
  const auto listener = host.network().Listen(80).value();
  const auto stream = co_await listener->Accept();
  stream.value()->Send("hello");
}

Task<> Client(Host& host, Address server) {
  while (true) {
    const auto stream = co_await host.network().Connect(server, 20s);
    if (stream.ok() && (co_await (*stream)->Receive(5)).ok()) {
      co_return host.Log("received", "text", (*stream)->received());
    }
    host.Log("retrying");
  }
}

int main() {
  const auto print = [](const LogRecord& record) { fmt::print("{}\n", ToString(record)); };
  World world({.seed = 1, .observers = {.log = print}});
  Node& server = world.AddNode("server", Server);
  world.AddNode("client", [&](Host& host) { return Client(host, server.address(80)); });
  world.network().Isolate(server);
  world.At(50s, [&] { world.network().HealAll(); });
  world.Run();
}
