#include "hotfire/scenarios/serve/http.h"

#include <fmt/core.h>
#include <boost/beast/http/write.hpp>
#include <sstream>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "hotfire/broker/protocol/json.h"

namespace hotfire::serve {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Request = http::request<http::string_body>;

constexpr unsigned kHttpVersion = 11;
constexpr size_t kLargestOrder = 64 << 10;
constexpr sim::Duration kReadTimeout = std::chrono::seconds(30);

template <typename Message>
std::string BytesOf(Message message) {
  message.prepare_payload();
  return (std::ostringstream() << message).str();
}

Answer Say(bool ok, std::string_view key, std::string_view message) {
  sim::Buffer json;
  broker::JsonWriter(json).Begin('{').Key("ok").Boolean(ok).Key(key).String(message).End('}');
  return {std::string(message) + '\n', std::string(json.view()) + '\n'};
}

struct Response {
  http::status status;
  Answer answer;
};

Response Refuse(http::status status, std::string_view why) {
  return {status, Say(false, "error", why)};
}

// A page that has had its own name resolve to this machine still sends that name.
bool NamesLoopback(std::string_view host) {
  host =
      host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
  error_code error;
  return boost::beast::iequals(host, "localhost") ||
         asio::ip::make_address(host, error).is_loopback();
}

bool IsFromBrowser(const Request& request) {
  const auto host = request.find(http::field::host);
  return request.count(http::field::origin) > 0 || request.count("Sec-Fetch-Site") > 0 ||
         (host != request.end() && !NamesLoopback(host->value()));
}

sim::Task<Response> Respond(const Request& request, const Handler& handler) {
  if (IsFromBrowser(request)) {
    co_return Refuse(http::status::forbidden, "requests from a browser page are refused");
  }
  const std::string_view target = request.target();
  const std::string_view path = target.substr(0, target.find('?'));
  const bool is_status = path == "/status";
  constexpr std::string_view kUsage = "POST a step to /ctl, or GET /status";
  if (!is_status && path != "/ctl") co_return Refuse(http::status::not_found, kUsage);
  if (request.method() != (is_status ? http::verb::get : http::verb::post)) {
    co_return Refuse(http::status::method_not_allowed, kUsage);
  }
  const std::string order = is_status ? "status" : request.body();
  sim::StatusOr<Answer> answer = co_await handler(order);
  if (answer.ok()) co_return Response{http::status::ok, *std::move(answer)};
  const bool is_mistake = absl::IsInvalidArgument(answer.status());
  co_return Refuse(is_mistake ? http::status::bad_request : http::status::service_unavailable,
                   sim::MessageOf(answer.status()));
}

// False if the connection ends or stalls first.
sim::Task<bool> Read(sim::Host& host, sim::Bridge::Socket& socket,
                     http::request_parser<http::string_body>& parser, error_code& error) {
  const sim::Instant deadline = sim::Bridge::Now() + kReadTimeout;
  parser.body_limit(kLargestOrder);
  while (true) {
    socket.Consume(parser.put(asio::buffer(socket.received()), error));
    if (parser.is_done() || (error && error != http::error::need_more)) co_return true;
    if (!error && !socket.received().empty()) continue;
    if (!co_await socket.ReceiveMore(host, deadline)) co_return false;
  }
}

}  // namespace

Answer Done(std::string_view message) { return Say(true, "message", message); }

sim::Task<> ServeHttp(sim::Host& host, sim::Bridge::Socket& socket, Handler handler) {
  if (!socket.is_local()) co_return;
  http::request_parser<http::string_body> parser;
  error_code error;
  if (!co_await Read(host, socket, parser, error)) co_return;
  Response response = Refuse(http::status::bad_request, error.message());
  if (!error) response = co_await Respond(parser.get(), handler);
  const bool as_text = parser.get()[http::field::accept] == "text/plain";
  http::response<http::string_body> reply(response.status, kHttpVersion,
                                          as_text ? response.answer.text : response.answer.json);
  reply.set(http::field::server, "hotfire");
  reply.set(http::field::content_type, as_text ? "text/plain; charset=utf-8" : "application/json");
  reply.keep_alive(false);
  const std::string bytes = BytesOf(std::move(reply));
  if (co_await socket.Write(host, bytes)) socket.Close();
}

sim::StatusOr<HttpReply> PostOrder(sim::Address server, std::string_view order, bool wants_json) {
  const std::string where = ToString(server);
  asio::io_context context(1);
  asio::ip::tcp::socket socket(context);
  error_code error;
  if (socket.connect({asio::ip::address_v4(server.ip), server.port}, error)) {
    return absl::UnavailableError(fmt::format(
        "no 'hotfire serve' at {}: {}; --port names another port", where, error.message()));
  }
  Request request(http::verb::post, "/ctl", kHttpVersion, std::string(order));
  request.set(http::field::host, where);
  request.set(http::field::accept, wants_json ? "application/json" : "text/plain");
  asio::write(socket, asio::buffer(BytesOf(std::move(request))), error);
  std::string bytes;
  asio::read(socket, asio::dynamic_buffer(bytes), error);
  http::response_parser<http::string_body> parser;
  parser.eager(true);
  parser.body_limit(bytes.size());
  parser.put(asio::buffer(bytes), error);
  if (!parser.is_done() || parser.get()[http::field::server] != "hotfire") {
    return absl::UnavailableError(
        fmt::format("what listens at {} is not 'hotfire serve', or it has just ended", where));
  }
  return HttpReply{parser.get().result_int(), std::move(parser.get().body())};
}

}  // namespace hotfire::serve
