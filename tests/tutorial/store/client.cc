#include "store.h"

// Asks again until the replica answers.
static Task<std::string> Call(Host& host, Address replica, std::string request) {
  while (true) {
    const auto stream = co_await host.network().Connect(replica, 1s);
    if (stream.ok()) {
      (*stream)->Send(request + "\n");
      const auto answer = co_await ReadLine(**stream, host.Now() + 1s);
      if (answer.ok()) co_return *answer;
    }
    co_await host.Sleep(100ms);
  }
}

Task<> Put(Host& host, Replicas replicas, std::string key, std::string value) {
  const std::string request = key + " " + value;
  for (const Address replica : replicas) co_await Call(host, replica, request);
}

Task<std::string> Get(Host& host, Replicas replicas, std::string key) {
  for (const Address replica : replicas) {
    std::string value = co_await Call(host, replica, key);
    if (!value.empty()) co_return value;
  }
  co_return "";
}
