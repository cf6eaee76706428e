#pragma once

// Big-endian fields. A structure lists its fields once, in `static void fields(auto& io, auto& self)`, and
// the same list is read, written and measured.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <string>
#include <type_traits>

#include "libs/model/address.h"
#include "libs/model/basics.h"
#include "libs/model/ids.h"

namespace wilco::wire {

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <std::size_t Size>
using UnsignedOfSize =
    std::conditional_t<Size == 1, std::uint8_t,
                       std::conditional_t<Size == 2, std::uint16_t,
                                          std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>>;

// All the bytes that are left, with no length before them.
struct Rest {
  Bytes bytes;
};

// Never writes past its buffer, but counts on: size() is what the fields need.
class Writer {
 public:
  explicit Writer(MutableBytes buffer = {}) : buffer_(buffer) {}

  void operator()(const auto&... values) { (put(values), ...); }
  void trailing(const auto& value) { put(value); }
  std::size_t size() const { return size_; }
  bool ok() const { return size_ <= buffer_.size(); }

 private:
  void put(Rest rest) {
    if (!rest.bytes.empty() && size_ + rest.bytes.size() <= buffer_.size()) {
      std::memcpy(buffer_.data() + size_, rest.bytes.data(), rest.bytes.size());
    }
    size_ += rest.bytes.size();
  }
  template <Scalar T>
  void put(T value) {
    const auto bits = std::bit_cast<UnsignedOfSize<sizeof(T)>>(value);
    std::array<std::uint8_t, sizeof(T)> bytes;
    for (std::size_t i = 0; i < sizeof(T); ++i)
      bytes[i] = static_cast<std::uint8_t>(bits >> 8 * (sizeof(T) - 1 - i));
    put(bytes);
  }
  template <std::size_t N>
  void put(const std::array<std::uint8_t, N>& bytes) {
    put(Rest{bytes});
  }
  void put(std::string_view text) { (*this)(static_cast<std::uint16_t>(text.size()), Rest{as_bytes(text)}); }
  void put(const model::SessionId& id) { put(id.bytes); }
  void put(const model::Address& address) { (*this)(address.host, address.port); }
  template <typename T>
  void put(const std::vector<T>& list) {
    put(static_cast<std::uint16_t>(list.size()));
    for (const T& item : list) put(item);
  }
  template <typename T>
    requires requires(Writer& io, const T& value) { T::fields(io, value); }
  void put(const T& value) {
    T::fields(*this, value);
  }

  MutableBytes buffer_;
  std::size_t size_ = 0;
};

// After a field that does not fit, ok() is false and the rest read as zero. Views point into the input.
class Reader {
 public:
  explicit Reader(Bytes input) : rest_(input) {}

  void operator()(auto&... values) { (get(values), ...); }
  // A field that an earlier version did not send. It keeps its default if nothing is left.
  void trailing(auto& value) {
    if (!rest_.empty()) get(value);
  }
  bool ok() const { return ok_; }
  Bytes rest() const { return rest_; }

  Bytes take(std::size_t size) {
    if (size > rest_.size()) {
      ok_ = false;
      return rest_ = {};
    }
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }
  template <typename T>
  T read() {
    T value{};
    get(value);
    return value;
  }

 private:
  void get(Rest& rest) { rest.bytes = take(rest_.size()); }
  void get(bool& value) { value = read<std::uint8_t>() != 0; }
  template <Scalar T>
  void get(T& value) {
    std::uint64_t bits = 0;
    for (const std::uint8_t byte : take(sizeof(T))) bits = bits << 8 | byte;
    value = std::bit_cast<T>(static_cast<UnsignedOfSize<sizeof(T)>>(bits));
  }
  template <std::size_t N>
  void get(std::array<std::uint8_t, N>& bytes) {
    std::ranges::copy(take(N), bytes.begin());
  }
  void get(std::string_view& text) { text = as_text(take(read<std::uint16_t>())); }
  void get(std::string& text) { text = read<std::string_view>(); }
  void get(model::SessionId& id) { get(id.bytes); }
  void get(model::Address& address) { (*this)(address.host, address.port); }
  template <typename T>
  void get(std::vector<T>& list) {
    for (auto left = read<std::uint16_t>(); left > 0 && ok_; --left) list.push_back(read<T>());
  }
  template <typename T>
    requires requires(Reader& io, T& value) { T::fields(io, value); }
  void get(T& value) {
    T::fields(*this, value);
  }

  Bytes rest_;
  bool ok_ = true;
};

std::size_t encoded_size(const auto&... values) {
  Writer measure;
  measure(values...);
  return measure.size();
}

ByteVector encode(const auto&... values) {
  ByteVector bytes(encoded_size(values...));
  Writer{bytes}(values...);
  return bytes;
}

// Bytes after the known fields are ignored, so that a structure can grow.
template <typename T>
std::optional<T> decode(Bytes bytes) {
  Reader reader(bytes);
  T value = reader.read<T>();
  if (!reader.ok()) return std::nullopt;
  return value;
}

}  // namespace wilco::wire
