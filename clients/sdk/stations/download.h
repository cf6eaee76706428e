#pragma once

#include <curl/curl.h>

#include <array>
#include <functional>
#include <memory>
#include <string>

#include "libs/model/basics.h"
#include "libs/model/result.h"

namespace wilco::stations {

// One HTTP response, read like a file. It blocks, and asks `cancelled` at least ten times a second.
class Download {
 public:
  // `url` has passed check_url(). `from_internet` is as is_from_internet() of the playlist that named it.
  Download(const std::string& url, bool from_internet, std::function<bool()> cancelled);
  ~Download();
  Download(const Download&) = delete;
  Download& operator=(const Download&) = delete;

  // The next `count` bytes, or as many as there will ever be. They stay unread.
  Bytes peek(std::size_t count);
  // At least one byte, or 0 at the end.
  std::size_t read(MutableBytes out);

  // Why it ended early, if it did.
  const std::string& error() const { return error_; }
  // The rest need a peek() or read() first.
  std::string content_type() const;
  bool has_length() const;
  // Whether the server answered, and with an error.
  bool was_refused() const { return refused_; }
  std::string final_url() const;  // After redirects.
  // Whether a server outside the local network has had a say. It may not send the player's machine inside.
  bool is_from_internet() const { return from_internet_; }

 private:
  void receive();
  static int before_request(void* self, char* peer_ip, char* own_ip, int peer_port, int own_port);

  std::function<bool()> cancelled_;
  bool from_internet_;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> status_aliases_;
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_;
  std::unique_ptr<CURL, void (*)(CURL*)> easy_;
  std::array<char, CURL_ERROR_SIZE> details_{};
  ByteVector received_;
  std::size_t read_ = 0;  // Of those.
  bool ended_ = false;
  bool refused_ = false;
  std::string error_;
};

}  // namespace wilco::stations
