#include "libs/telemetry/http_server.h"

#include <fmt/core.h>
#include <microhttpd.h>
#include <prometheus/text_serializer.h>
#include <sys/socket.h>

#include "libs/posix/listen.h"
#include "libs/telemetry/metrics.h"

namespace wilco::telemetry {
namespace {

// A probe or a scrape is over in milliseconds, so the oldest connections are idle ones, and make way for new.
constexpr std::size_t kConnectionsKept = 48;
constexpr unsigned kMostConnections = 64;
constexpr unsigned kIdleSeconds = 10;

constexpr int kLongestWaitMs = 100;
// Keeps a flood, or a socket that cannot accept for want of descriptors, from taking a core.
constexpr std::chrono::milliseconds kPauseBetweenRounds{1};

MHD_Result respond(MHD_Connection* connection, unsigned code, std::string body) {
  MHD_Response* response = MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_MUST_COPY);
  if (response == nullptr) return MHD_NO;
  MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8");
  MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
  const MHD_Result queued = MHD_queue_response(connection, code, response);
  MHD_destroy_response(response);
  return queued;
}

MHD_Result respond(MHD_Connection* connection, const Status& status) {
  return status.ok() ? respond(connection, MHD_HTTP_OK, "ok\n")
                     : respond(connection, MHD_HTTP_SERVICE_UNAVAILABLE, status.error().message + "\n");
}

std::string scrape(const Endpoints& endpoints) {
  const prometheus::TextSerializer serializer;
  std::string text = serializer.Serialize(process_metrics());
  for (const auto& source : endpoints.metrics) text += serializer.Serialize(source->Collect());
  return text;
}

MHD_Result handle_request(void* data, MHD_Connection* connection, const char* url, const char* /*method*/,
                          const char* /*version*/, const char* /*body*/, std::size_t* /*body_size*/,
                          void** /*context*/) {
  const auto& endpoints = *static_cast<const Endpoints*>(data);
  const std::string_view path = url;
  if (path == "/metrics") return respond(connection, MHD_HTTP_OK, scrape(endpoints));
  if (path == "/healthz") return respond(connection, endpoints.health());
  if (path == "/readyz") return respond(connection, endpoints.readiness());
  return respond(connection, MHD_HTTP_NOT_FOUND, "try /metrics, /healthz or /readyz\n");
}

void track_connection(void* data, MHD_Connection* connection, void** /*context*/,
                      MHD_ConnectionNotificationCode change) {
  auto& open = *static_cast<std::deque<MHD_Connection*>*>(data);
  if (change == MHD_CONNECTION_NOTIFY_CLOSED) {
    std::erase(open, connection);
    return;
  }
  open.push_back(connection);
  if (open.size() <= kConnectionsKept) return;
  shutdown(MHD_get_connection_info(open.front(), MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd, SHUT_RDWR);
  open.pop_front();
}

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::start(const model::Address& address, Endpoints endpoints) {
  const auto failure = [&](std::string_view cause) {
    return Error{ErrorCode::kUnavailable,
                 fmt::format("cannot serve metrics on {}: {}", model::to_string(address), cause)};
  };
  auto listening = posix::listen_on(address);
  if (!listening.ok()) return failure(listening.error().message);
  auto server = std::make_unique<HttpServer>(std::move(endpoints));
  server->port_ = listening->port;
  server->daemon_ =
      MHD_start_daemon(MHD_USE_EPOLL, 0, nullptr, nullptr, handle_request, &server->endpoints_,  //
                       MHD_OPTION_LISTEN_SOCKET, listening->sockets.front().release(),           //
                       MHD_OPTION_CONNECTION_LIMIT, kMostConnections,                            //
                       MHD_OPTION_CONNECTION_TIMEOUT, kIdleSeconds,                              //
                       MHD_OPTION_NOTIFY_CONNECTION, track_connection, &server->connections_, MHD_OPTION_END);
  if (server->daemon_ == nullptr) return failure("libmicrohttpd did not start");
  server->thread_ = std::jthread([daemon = server->daemon_](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(kPauseBetweenRounds))
      MHD_run_wait(daemon, kLongestWaitMs);
  });
  return server;
}

HttpServer::~HttpServer() {
  thread_ = {};
  if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
}

}  // namespace wilco::telemetry
