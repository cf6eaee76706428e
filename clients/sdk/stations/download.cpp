#include "clients/sdk/stations/download.h"

#include <fmt/format.h>

#include <algorithm>

#include "libs/model/text.h"

namespace wilco::stations {
namespace {

constexpr long kPatienceSeconds = 10;
constexpr int kPollMilliseconds = 100;

using Url = std::unique_ptr<CURLU, void (*)(CURLU*)>;

Url parse_url(const std::string& text) {
  Url url(curl_url(), curl_url_cleanup);
  if (text.find('\0') != std::string::npos ||
      curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) {
    url.reset();
  }
  return url;
}

std::string url_part(const Url& url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, 0);
  const std::unique_ptr<char, void (*)(void*)> owner(text, curl_free);
  return text != nullptr ? text : "";
}

std::size_t keep_bytes(char* data, std::size_t /*one*/, std::size_t size, void* received) {
  auto& bytes = *static_cast<ByteVector*>(received);
  bytes.insert(bytes.end(), data, data + size);
  return size;
}

}  // namespace

Status check_url(const std::string& url) {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (kStarted != CURLE_OK) return Error{ErrorCode::kInternal, curl_easy_strerror(kStarted)};
  const Url parsed = parse_url(url);
  const std::string scheme = parsed ? url_part(parsed, CURLUPART_SCHEME) : "";
  if (scheme == "http" || scheme == "https") return {};
  return invalid_argument(fmt::format("a station needs an http or https URL, not {}", model::quoted(url)));
}

Download::Download(const std::string& url, std::uint64_t nonce, std::function<bool()> cancelled)
    : cancelled_(std::move(cancelled)),
      multi_(curl_multi_init(), curl_multi_cleanup),
      easy_(curl_easy_init(), curl_easy_cleanup) {
  const Url fresh = parse_url(url);
  curl_url_set(fresh.get(), CURLUPART_QUERY, fmt::format("_={:x}", nonce).c_str(), CURLU_APPENDQUERY);
  CURL* easy = easy_.get();
  curl_easy_setopt(easy, CURLOPT_URL, url_part(fresh, CURLUPART_URL).c_str());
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
    if (result != CURLE_OK)
      error_ = model::printable(details_[0] != 0 ? details_.data() : curl_easy_strerror(result));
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

bool Download::has_length() const {
  curl_off_t length = -1;
  curl_easy_getinfo(easy_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
  return length >= 0;
}

}  // namespace wilco::stations
