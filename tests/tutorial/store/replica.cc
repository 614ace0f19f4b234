#include <map>
#include <sstream>

#include "store.h"

static Task<Status> Serve(Host& host, Listener& listener) {
  const auto log = co_await host.disk().Open("log", OpenMode::kCreate);
  HOTFIRE_CO_TRY(log.status());
  HOTFIRE_CO_TRY(co_await host.disk().SyncDirectory(""));
  auto text = co_await ReadFile(host.disk(), "log");
  HOTFIRE_CO_TRY(text.status());

  // A power loss can leave zeros or half a record at the end. Keep the whole lines before that.
  uint64_t end = text->rfind('\n', text->find('\0')) + 1;
  HOTFIRE_CO_TRY(co_await (*log)->Resize(end));
  std::map<std::string, std::string> values;
  std::istringstream records(text->substr(0, end));
  for (std::string key, value; records >> key >> value;) values[key] = value;
  host.Log("recovered", "keys", values.size());

  while (true) {
    const auto stream = co_await listener.Accept();
    HOTFIRE_CO_TRY(stream.status());
    const auto request = co_await ReadLine(**stream, host.Now() + 100ms);
    if (!request.ok()) continue;
    std::string key, value;
    if (std::istringstream(*request) >> key >> value) {
      const std::string record = fmt::format("{} {}\n", key, value);
      HOTFIRE_CO_TRY(co_await Append(**log, end, record));
      end += record.size();
      values[key] = value;
      (*stream)->Send("ok\n");
    } else {
      (*stream)->Send((values.contains(key) ? values[key] : "") + "\n");
    }
  }
}

static Task<> KeepServing(Host& host, uint16_t port) {
  const auto listener = host.network().Listen(port).value();
  host.Log("listening", "address", listener->address());
  while (true) {
    const Status failure = co_await Serve(host, *listener);
    host.Log("disk-failed", "error", failure.ToString());
    co_await host.Sleep(100ms);
  }
}

Task<> Replica(Host& host, uint16_t port) {
  TaskGroup tasks(host);
  tasks.Spawn(KeepServing(host, port));
  co_await host.stopping().Wait();
}
