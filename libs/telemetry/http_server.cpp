#include "libs/telemetry/http_server.h"

#include <civetweb.h>
#include <fmt/core.h>
#include <prometheus/text_serializer.h>

#include <array>
#include <thread>

#include "libs/telemetry/metrics.h"

namespace wilco::telemetry {
namespace {

int respond(mg_connection* connection, int code, const std::string& body) {
  mg_printf(connection,
            "HTTP/1.1 %d %s\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
            "Content-Length: %zu\r\nConnection: close\r\n\r\n",
            code, mg_get_response_code_text(connection, code), body.size());
  mg_write(connection, body.data(), body.size());
  return code;
}

int respond(mg_connection* connection, const Status& status) {
  return status.ok() ? respond(connection, 200, "ok\n")
                     : respond(connection, 503, status.error().message + "\n");
}

std::string scrape(const Endpoints& endpoints) {
  const prometheus::TextSerializer serializer;
  std::string text = serializer.Serialize(process_metrics());
  for (const auto& source : endpoints.metrics) text += serializer.Serialize(source->Collect());
  return text;
}

int handle_request(mg_connection* connection, void* data) {
  const auto& endpoints = *static_cast<const Endpoints*>(data);
  const std::string_view path = mg_get_request_info(connection)->local_uri;
  if (path == "/metrics") return respond(connection, 200, scrape(endpoints));
  if (path == "/healthz") return respond(connection, endpoints.health());
  if (path == "/readyz") return respond(connection, endpoints.readiness());
  return respond(connection, 404, "try /metrics, /healthz or /readyz\n");
}

// CivetWeb says why it cannot start only through its log, on the thread that starts it.
thread_local std::string first_complaint;

int keep_complaint(const mg_connection* /*connection*/, const char* message) {
  if (first_complaint.empty()) first_complaint = message;
  return 1;
}

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::start(const model::Address& address, Endpoints endpoints) {
  auto server = std::make_unique<HttpServer>(std::move(endpoints));
  server->host_ = address.host;
  const std::string listen = model::to_string(address);
  std::array<const char*, 7> options{"listening_ports",    listen.c_str(), "num_threads", "4",
                                     "request_timeout_ms", "5000",         nullptr};
  mg_callbacks callbacks{};
  callbacks.log_message = keep_complaint;
  first_complaint.clear();
  server->context_ = mg_start(&callbacks, nullptr, options.data());
  if (server->context_ == nullptr) {
    return Error{ErrorCode::kUnavailable,
                 fmt::format("cannot serve metrics on {}: {}", listen, first_complaint)};
  }
  mg_set_request_handler(server->context_, "/", handle_request, &server->endpoints_);
  return server;
}

// CivetWeb notices a stop only when a connection comes, or after 2 s, and holds the port until then.
HttpServer::~HttpServer() {
  if (context_ == nullptr) return;
  const std::jthread knocker([this, port = port()](const std::stop_token& stop) {
    for (std::array<char, 256> error{}; !stop.stop_requested();
         std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
      if (mg_connection* knock = mg_connect_client(host_.c_str(), port, 0, error.data(), error.size()))
        mg_close_connection(knock);
    }
  });
  mg_stop(context_);
}

std::uint16_t HttpServer::port() const {
  mg_server_port listening{};
  mg_get_server_ports(context_, 1, &listening);
  return static_cast<std::uint16_t>(listening.port);
}

}  // namespace wilco::telemetry
