#include "services/relay/xdp/headers.h"

#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>

namespace wilco::relay {
namespace {

constexpr std::uint8_t kHopLimit = 64;

// The Internet checksum comes out the same in either byte order and at any word size (RFC 1071).
std::uint64_t sum_of(Bytes bytes) {
  std::uint64_t sum = 0;
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    sum += (word & UINT32_MAX) + (word >> 32);
  }
  for (std::size_t i = 0; i < bytes.size(); ++i) sum += htons(i % 2 == 0 ? bytes[i] << 8 : bytes[i]);
  return sum;
}

std::uint16_t checksum_from(std::uint64_t sum) {
  while (sum > UINT16_MAX) sum = (sum & UINT16_MAX) + (sum >> 16);
  return static_cast<std::uint16_t>(~sum);
}

Bytes bytes_of(const auto& header) { return {reinterpret_cast<const std::uint8_t*>(&header), sizeof header}; }

MutableBytes prepend(const auto& header, MutableBytes packet) {
  std::memcpy(packet.data() - sizeof header, &header, sizeof header);
  return {packet.data() - sizeof header, packet.size() + sizeof header};
}

udphdr udp_header(const Envelope& envelope, Bytes payload) {
  udphdr header{};
  header.source = htons(envelope.source_port);
  header.dest = htons(envelope.destination_port);
  header.len = htons(static_cast<std::uint16_t>(sizeof header + payload.size()));
  const std::uint64_t pseudo_header = sum_of(envelope.flow.source.bytes()) +
                                      sum_of(envelope.flow.destination.bytes()) + htons(IPPROTO_UDP) +
                                      header.len;
  const std::uint16_t checksum = checksum_from(pseudo_header + sum_of(bytes_of(header)) + sum_of(payload));
  // Zero would mean that there is none.
  header.check = checksum == 0 ? UINT16_MAX : checksum;
  return header;
}

// Routers may fragment it, since nobody here learns of a path's MTU.
iphdr v4_header(const Envelope& envelope, std::size_t udp_bytes) {
  iphdr header{};
  header.version = IPVERSION;
  header.ihl = sizeof header / 4;
  header.tot_len = htons(static_cast<std::uint16_t>(sizeof header + udp_bytes));
  header.id = htons(envelope.serial);
  header.ttl = kHopLimit;
  header.protocol = IPPROTO_UDP;
  std::memcpy(&header.saddr, envelope.flow.source.bytes().data(), sizeof header.saddr);
  std::memcpy(&header.daddr, envelope.flow.destination.bytes().data(), sizeof header.daddr);
  header.check = checksum_from(sum_of(bytes_of(header)));
  return header;
}

ip6_hdr v6_header(const Envelope& envelope, std::size_t udp_bytes) {
  ip6_hdr header{};
  header.ip6_flow = htonl(6U << 28);
  header.ip6_plen = htons(static_cast<std::uint16_t>(udp_bytes));
  header.ip6_nxt = IPPROTO_UDP;
  header.ip6_hlim = kHopLimit;
  std::memcpy(&header.ip6_src, envelope.flow.source.bytes().data(), sizeof header.ip6_src);
  std::memcpy(&header.ip6_dst, envelope.flow.destination.bytes().data(), sizeof header.ip6_dst);
  return header;
}

ether_header ethernet_header(const Envelope& envelope, bool is_v4) {
  ether_header header{.ether_type = htons(is_v4 ? ETHERTYPE_IP : ETHERTYPE_IPV6)};
  std::memcpy(header.ether_dhost, envelope.next_hop.data(), ETHER_ADDR_LEN);
  std::memcpy(header.ether_shost, envelope.own_mac.data(), ETHER_ADDR_LEN);
  return header;
}

}  // namespace

Bytes prepend_headers(const Envelope& envelope, MutableBytes payload) {
  const bool is_v4 = envelope.flow.destination.is_v4();
  const MutableBytes udp = prepend(udp_header(envelope, payload), payload);
  const MutableBytes ip =
      is_v4 ? prepend(v4_header(envelope, udp.size()), udp) : prepend(v6_header(envelope, udp.size()), udp);
  return prepend(ethernet_header(envelope, is_v4), ip);
}

}  // namespace wilco::relay
