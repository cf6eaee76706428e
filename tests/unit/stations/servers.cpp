#include "tests/unit/stations/servers.h"

#include <fmt/format.h>
#include <sndfile.h>
#include <sys/socket.h>

#include <fstream>
#include <sstream>

#include "clients/bench/common/scratch_folder.h"

namespace wilco::testing {
namespace {

constexpr int kProgrammeSeconds = 40;

void send_text(const bench::Descriptor& socket, std::string_view text) {
  send(socket.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

std::string receive_text(const bench::Descriptor& socket) {
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(0, recv(socket.get(), text.data(), text.size(), 0)));
  return text;
}

}  // namespace

const std::array<Encoding, 3> kEncodings{{
    {"mp3", "audio/mpeg", SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III, 44'100},
    {"vorbis", "application/ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS, 32'000},
    {"opus", "audio/ogg", SF_FORMAT_OGG | SF_FORMAT_OPUS, 48'000},
}};

std::string encode_programme(const Encoding& encoding, int seconds) {
  const bench::ScratchFolder folder;
  const auto path = folder.path() / "programme";
  SF_INFO info{0, encoding.rate, 2, encoding.format};
  SNDFILE* file = sf_open(path.c_str(), SFM_WRITE, &info);
  for (int second = 0; second < seconds; ++second) {
    // The noise keeps the bitrate steady, so that bytes can stand for time.
    const Pcm tones = interleaved(sine(600, 1000, 0.3F, encoding.rate),
                                  sine(1000 + 200 * second, 1000, 0.3F, encoding.rate));
    const Pcm pcm = mixed(white_noise(2000, 0.01F, second), tones);
    sf_write_float(file, pcm.data(), std::ssize(tones));
  }
  sf_close(file);
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

Icecast::Icecast() {
  std::ofstream(folder_.path() / "icecast.xml") << fmt::format(
      R"(<icecast>
  <limits><burst-size>200000</burst-size><queue-size>2000000</queue-size></limits>
  <authentication><source-password>test</source-password></authentication>
  <listen-socket><port>{}</port><bind-address>127.0.0.1</bind-address></listen-socket>
  <paths><webroot>/usr/share/icecast2/web</webroot><adminroot>/usr/share/icecast2/admin</adminroot></paths>
  <logging><accesslog>-</accesslog><errorlog>-</errorlog></logging>
  <security>{}</security>
</icecast>)",
      port_, getuid() == 0 ? "<changeowner><user>nobody</user><group>nogroup</group></changeowner>" : "");
  start();
}

// Icecast 2.4.4 often crashes if a request is waiting as it starts, and a retrying station may send one.
void Icecast::start() {
  const std::vector<std::string> command{"icecast2", "-c", folder_.path() / "icecast.xml"};
  for (int attempts_left = 10;; --attempts_left) {
    process_.emplace(command, folder_.path() / "log");
    try {
      process_->wait_until([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        return bench::http_get(bench::Site().address(port_), "/status-json.xsl").has_value();
      });
      return;
    } catch (const std::runtime_error&) {
      if (attempts_left == 0) throw;
    }
  }
}

void Icecast::stop() {
  source_ = {};
  process_.reset();
}

void Icecast::broadcast(const Encoding& encoding, int head_start) {
  if (programme_.empty()) programme_ = encode_programme(encoding, kProgrammeSeconds);
  auto socket = bench::connect_to(bench::Site().address(port_), SOCK_STREAM).value();
  send_text(
      socket,
      fmt::format("PUT /live HTTP/1.0\r\nAuthorization: Basic c291cmNlOnRlc3Q=\r\nContent-Type: {}\r\n\r\n",
                  encoding.content_type));
  if (!receive_text(socket).contains(" 200 ")) throw std::runtime_error("Icecast refused the source");
  source_ = std::jthread([this, head_start, socket = std::move(socket)](const std::stop_token& stop) {
    const std::size_t tenth = programme_.size() / kProgrammeSeconds / 10;
    const auto start = std::chrono::steady_clock::now() - std::chrono::seconds(head_start);
    for (int sent = 0; sent < 10 * kProgrammeSeconds && !stop.stop_requested(); ++sent) {
      std::this_thread::sleep_until(start + sent * std::chrono::milliseconds(100));
      send_text(socket, std::string_view(programme_).substr(sent * tenth, tenth));
      seconds_sent_ = (sent + 1) / 10.0;
    }
  });
  process_->wait_until([&] { return listeners() >= 0; });
}

int Icecast::listeners() const {
  const std::string status = bench::http_get(bench::Site().address(port_), "/status-json.xsl").value_or("");
  const std::string_view key = "\"listeners\":";
  const std::size_t at = status.find(key);
  return at == std::string::npos ? -1 : std::stoi(status.substr(at + key.size()));
}

std::string Icecast::url(const std::string& path) const {
  return fmt::format("http://127.0.0.1:{}{}", port_, path);
}

CannedServer::CannedServer(std::string response) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
  const loop::SocketAddress address = bench::Site().address(port_);
  if (bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(socket_.get(), 8) != 0) {
    throw std::runtime_error("cannot listen");
  }
  thread_ = std::jthread([this, response = std::move(response)] {
    while (true) {
      const bench::Descriptor peer(accept(socket_.get(), nullptr, nullptr));
      if (peer.get() < 0) return;
      const std::string request = receive_text(peer);
      {
        const std::scoped_lock lock(mutex_);
        requests_.push_back(request.substr(0, request.find('\r')));
      }
      send_text(peer, response);
    }
  });
}

CannedServer::~CannedServer() { shutdown(socket_.get(), SHUT_RDWR); }

std::string CannedServer::url(const std::string& path) const {
  return fmt::format("http://127.0.0.1:{}{}", port_, path);
}

std::vector<std::string> CannedServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

}  // namespace wilco::testing
