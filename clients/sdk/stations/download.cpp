#include "clients/sdk/stations/download.h"

#include <algorithm>

#include "clients/sdk/stations/url.h"
#include "libs/model/text.h"

namespace wilco::stations {
namespace {

constexpr long kPatienceSeconds = 10;
constexpr int kPollMilliseconds = 100;

std::size_t keep_bytes(char* data, std::size_t /*one*/, std::size_t size, void* received) {
  auto& bytes = *static_cast<ByteVector*>(received);
  bytes.insert(bytes.end(), data, data + size);
  return size;
}

std::string explain(CURLcode result, std::string_view details) {
  if (details.contains("HTTP/0.9"))
    return "the server answered with neither HTTP nor \"ICY 200 OK\"; it may be full, or off the air";
  return model::printable(details.empty() ? curl_easy_strerror(result) : details);
}

}  // namespace

Download::Download(const std::string& url, bool from_internet, std::function<bool()> cancelled)
    : cancelled_(std::move(cancelled)),
      from_internet_(from_internet),
      headers_(curl_slist_append(nullptr, "Cache-Control: no-cache"), curl_slist_free_all),
      status_aliases_(curl_slist_append(nullptr, "ICY 200"), curl_slist_free_all),
      multi_(curl_multi_init(), curl_multi_cleanup),
      easy_(curl_easy_init(), curl_easy_cleanup) {
  CURL* easy = easy_.get();
  curl_easy_setopt(easy, CURLOPT_URL, url.c_str());
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers_.get());
  curl_easy_setopt(easy, CURLOPT_HTTP200ALIASES, status_aliases_.get());  // SHOUTcast's.
#if LIBCURL_VERSION_NUM >= 0x075700
  // Or closing waits for a look-up of the name. The resolver's thread cleans up after itself.
  curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
  curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_request);
  curl_easy_setopt(easy, CURLOPT_PREREQDATA, this);
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy, CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(easy, CURLOPT_MAXREDIRS, 8L);
  curl_easy_setopt(easy, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, kPatienceSeconds);
  curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 100L);
  curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, kPatienceSeconds);
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "Wilco/" WILCO_VERSION);
  curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, details_.data());
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, keep_bytes);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &received_);
  curl_multi_add_handle(multi_.get(), easy);
}

Download::~Download() { curl_multi_remove_handle(multi_.get(), easy_.get()); }

int Download::before_request(void* self, char* peer_ip, char* /*own_ip*/, int /*peer_port*/,
                             int /*own_port*/) {
  auto& download = *static_cast<Download*>(self);
  const bool local = is_local_address(peer_ip);
  if (local && download.from_internet_) {
    download.error_ = "a station on the internet may not lead to the local network";
    return CURL_PREREQFUNC_ABORT;
  }
  download.from_internet_ = !local;
  return CURL_PREREQFUNC_OK;
}

void Download::receive() {
  const std::size_t before = received_.size();
  int count = 0;
  const CURLMcode trouble = curl_multi_perform(multi_.get(), &count);
  if (trouble != CURLM_OK) {
    ended_ = true;
    error_ = curl_multi_strerror(trouble);
  } else if (const CURLMsg* done = curl_multi_info_read(multi_.get(), &count)) {
    ended_ = true;
    const CURLcode result = done->data.result;
    // An ICY error is an unknown protocol to libcurl.
    refused_ = result == CURLE_HTTP_RETURNED_ERROR || result == CURLE_UNSUPPORTED_PROTOCOL ||
               result == CURLE_GOT_NOTHING;
    if (result != CURLE_OK && error_.empty()) error_ = explain(result, details_.data());
  } else if (received_.size() == before) {
    curl_multi_poll(multi_.get(), nullptr, 0, kPollMilliseconds, nullptr);
  }
}

Bytes Download::peek(std::size_t count) {
  if (received_.size() - read_ < count) {
    received_.erase(received_.begin(), received_.begin() + static_cast<std::ptrdiff_t>(read_));
    read_ = 0;
    while (!cancelled_() && received_.size() < count && !ended_) receive();
  }
  return Bytes(received_).subspan(read_, cancelled_() ? 0 : std::min(count, received_.size() - read_));
}

std::size_t Download::read(MutableBytes out) {
  if (peek(1).empty()) return 0;
  const std::size_t count = std::min(out.size(), received_.size() - read_);
  std::copy_n(&received_[read_], count, out.begin());
  read_ += count;
  return count;
}

std::string Download::content_type() const {
  const char* type = nullptr;
  curl_easy_getinfo(easy_.get(), CURLINFO_CONTENT_TYPE, &type);
  return type != nullptr ? type : "";
}

std::string Download::final_url() const {
  const char* url = nullptr;
  curl_easy_getinfo(easy_.get(), CURLINFO_EFFECTIVE_URL, &url);
  return url != nullptr ? url : "";
}

bool Download::has_length() const {
  curl_off_t length = -1;
  curl_easy_getinfo(easy_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
  return length >= 0;
}

}  // namespace wilco::stations
