#pragma once

#include <curl/curl.h>

#include <array>
#include <functional>
#include <memory>
#include <string>

#include "libs/model/basics.h"
#include "libs/model/result.h"

namespace wilco::stations {

// Starts libcurl on first use, and fails for anything but a well-formed http or https URL.
Status check_url(const std::string& url);

// One HTTP response, read like a file. It blocks, and asks `cancelled` at least ten times a second.
class Download {
 public:
  // `url` has passed check_url(). `nonce` is added to its query, to get past caches.
  Download(const std::string& url, std::uint64_t nonce, std::function<bool()> cancelled);
  ~Download();
  Download(const Download&) = delete;
  Download& operator=(const Download&) = delete;

  // The next `count` bytes, or as many as there will ever be. They stay unread.
  Bytes peek(std::size_t count);
  // At least one byte, or 0 at the end.
  std::size_t read(MutableBytes out);

  // Why it ended early, if it did.
  const std::string& error() const { return error_; }
  // These two need a peek() or read() first.
  std::string content_type() const;
  bool has_length() const;

 private:
  void receive();

  std::function<bool()> cancelled_;
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_;
  std::unique_ptr<CURL, void (*)(CURL*)> easy_;
  std::array<char, CURL_ERROR_SIZE> details_{};
  ByteVector received_;
  std::size_t read_ = 0;  // Of those.
  bool ended_ = false;
  std::string error_;
};

}  // namespace wilco::stations
