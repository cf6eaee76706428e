#include "clients/sdk/link/locator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "libs/model/text.h"

namespace wilco::link {
namespace {

using namespace std::chrono_literals;

constexpr Duration kGiveUpUnanswered = 6s;
constexpr Duration kGiveUpAnswered = 30s;
// A relay that knows this connection and still does not answer on it is asked for new keys.
constexpr Duration kRekeyAfter = 3s;
constexpr Duration kRetryUdpEvery = 5s;
constexpr std::size_t kMaxFleetAddresses = 32;

void append_new(std::vector<model::Address>& list, const std::vector<model::Address>& more,
                std::size_t most) {
  for (const model::Address& address : more) {
    if (list.size() < most && std::ranges::count(list, address) == 0) list.push_back(address);
  }
}

}  // namespace

Locator::Locator(wire::Token token, Network& network, crypto::Random& random)
    : token_(std::move(token)),
      network_(network),
      random_(random),
      instance_(random.next<std::uint64_t>()),
      entries_(token_.relays),
      recent_entries_(entries_.size()),
      home_{token_.relays.front()} {}

Locator::SearchReason Locator::reason(const RelayConnection* current, Time now) const {
  if (current == nullptr || now >= current->doubtful_at()) return SearchReason::kNoAnswer;
  if (current->latest_epoch() > current->epoch()) return SearchReason::kMove;
  if (current->has_lost_control()) return SearchReason::kSecondOpinion;
  return current->route().carrier == Carrier::kTcp ? SearchReason::kBackToUdp : SearchReason::kNone;
}

void Locator::poll(const RelayConnection* current, Time now) {
  began_at_ = std::min(began_at_, now);
  const SearchReason wanted = reason(current, now);
  if (wanted != SearchReason::kNoAnswer) failed_rounds_ = 0;
  if (wanted == SearchReason::kNone) {
    search_.reset();
    reason_ = wanted;
    return;
  }
  if (search_ && search_->is_over(now)) rest(now);
  // A second opinion that has brought news is already on its way to the new relay.
  if (search_ && wanted == SearchReason::kMove) reason_ = wanted;
  if (wanted > reason_ || (!search_ && now >= rest_until_)) {
    start(wanted, current, now);
  } else if (!search_) {
    reason_ = wanted;
  }
  if (search_) search_->poll(now);
}

void Locator::start(SearchReason reason, const RelayConnection* current, Time now) {
  Search::Plan plan{.length = 3s};
  if (reason == SearchReason::kBackToUdp) {
    plan = {.addresses = {current->route().address}, .with_tcp = false, .length = 1s};
  } else if (reason == SearchReason::kSecondOpinion) {
    // Every client of the relay does this for as long as control is away, so it asks little.
    plan.length = current->route().carrier == Carrier::kTcp ? 2s : 100ms + 2 * current->round_trip();
    add_others(plan.addresses, 2, &current->route().address);
  } else {
    plan.addresses = home_;
    if (!has_joined_ || reason == SearchReason::kMove) plan.stagger = 250ms;
    add_others(plan.addresses, has_joined_ ? 4 : wire::kMaxTokenAddresses, nullptr);
  }
  reason_ = reason;
  search_.emplace(Search::Identity{token_, instance_, has_joined_}, plan, network_, random_, now);
}

// Takes turns, so that a long list of dead relays cannot hide a live one.
void Locator::add_others(std::vector<model::Address>& addresses, std::size_t count,
                         const model::Address* except) {
  // A second opinion is wanted within a second, so it is not spent on relays that have left the fleet.
  const std::size_t among = except != nullptr ? recent_entries_ : entries_.size();
  for (std::size_t tried = 0; tried < among && count > 0; ++tried) {
    const model::Address& address = entries_[next_entry_++ % among];
    if ((except != nullptr && address == *except) || std::ranges::count(addresses, address) > 0) continue;
    addresses.push_back(address);
    --count;
  }
}

void Locator::rest(Time now) {
  search_.reset();
  Duration pause = 100ms * (1 << std::min(failed_rounds_++, 5));
  if (reason_ == SearchReason::kBackToUdp) pause = kRetryUdpEvery;
  if (reason_ == SearchReason::kSecondOpinion) pause = 600ms;
  rest_until_ = now + jittered(pause, random_);
}

Time Locator::next_deadline(const RelayConnection* current) const {
  if (began_at_ == kNever) return Time{};
  Time deadline = give_up_at();
  if (reason_ != SearchReason::kNone)
    deadline = std::min(deadline, search_ ? search_->next_deadline() : rest_until_);
  if (reason_ != SearchReason::kNoAnswer)
    deadline = std::min(deadline, current == nullptr ? Time{} : current->doubtful_at());
  return deadline;
}

void Locator::on_path(const Route& route, PathId path, Time now) {
  auto shared = std::make_shared<const OpenPath>(network_, route, path);
  if (search_) search_->on_path(std::move(shared), now);
}

std::optional<wire::Answer> Locator::on_answer(RelayConnection* current, PathId path, Bytes datagram,
                                               Time now) {
  auto reply = search_ ? search_->read_answer(path, datagram) : std::nullopt;
  if (!reply) return std::nullopt;
  answered_ = true;
  const wire::Answer& answer = reply->answer;
  using enum wire::Answer::Kind;
  // A relay's word on a room counts only if it knows of the room's latest placement. One that knows of none,
  // or does not speak this version, has no epoch to give.
  const bool is_outdated = answer.epoch != model::Epoch{} && answer.epoch < epoch_;
  if (is_outdated) return std::nullopt;
  if (answer.kind == kRefused) {
    const bool is_served = current != nullptr && now < current->doubtful_at();
    if (answer.reason == model::CloseReason::kWrongVersion && is_served) return std::nullopt;
    return answer;
  }
  if (current != nullptr && answer.epoch > current->latest_epoch() && !answer.addresses.empty())
    current->supersede({answer.epoch, answer.addresses, answer.proof});
  if (answer.kind == kRedirect && !answer.addresses.empty()) {
    const bool is_news = answer.epoch > epoch_;
    epoch_ = answer.epoch;
    if (is_news) home_ = answer.addresses;
    if (reason_ >= SearchReason::kMove || current == nullptr || answer.epoch > current->epoch()) {
      search_->follow(answer.addresses, now);
    }
  } else if (answer.kind == kCookie || answer.kind == kConnected) {
    on_offer(current, *reply, now);
  }
  return std::nullopt;
}

void Locator::on_offer(RelayConnection* current, const Search::Reply& offer, Time now) {
  const bool is_same_relay = current != nullptr && offer.answer.kind == wire::Answer::Kind::kConnected &&
                             offer.answer.epoch == current->epoch();
  if (!is_same_relay || now - current->heard_at() >= kRekeyAfter) {
    search_->accept(offer, now);
  } else if (reason_ == SearchReason::kBackToUdp || now >= current->doubtful_at()) {
    current->probe(offer.path, now);
  }
}

std::optional<Search::Handshake> Locator::on_welcome(PathId path, Bytes datagram, Time now) {
  auto handshake = search_ ? search_->read_welcome(path, datagram) : std::nullopt;
  if (!handshake || handshake->welcome.epoch < epoch_) return std::nullopt;
  epoch_ = handshake->welcome.epoch;
  home_ = {handshake->path->route().address};
  search_.reset();
  reason_ =
      handshake->path->route().carrier == Carrier::kTcp ? SearchReason::kBackToUdp : SearchReason::kNone;
  rest_until_ = now + jittered(kRetryUdpEvery, random_);
  return handshake;
}

void Locator::on_move(const wire::Move& move) {
  if (move.epoch < epoch_ || move.addresses.empty()) return;
  const bool is_news = std::exchange(epoch_, move.epoch) < move.epoch;
  home_ = move.addresses;
  if (is_news) search_.reset();
  rest_until_ = Time{};
}

// Earlier addresses are kept behind the new ones: a relay that is cut off may know of none but itself.
void Locator::on_fleet(const wire::FleetStatus& fleet) {
  std::vector<model::Address> entries;
  append_new(entries, fleet.entry_addresses, kMaxFleetAddresses);
  append_new(entries, token_.relays, SIZE_MAX);
  recent_entries_ = entries.size();
  append_new(entries, entries_, kMaxFleetAddresses);
  entries_ = std::move(entries);
  current_entries_ = std::min(entries_.size(), fleet.entry_addresses.size());
  next_entry_ = 0;
}

wire::Token Locator::refreshed_token() const {
  wire::Token token = token_;
  token.relays.clear();
  // Control puts its lasting entry addresses last, so the fleet's own list must fit whole.
  const std::size_t spare = wire::kMaxTokenAddresses - std::min(current_entries_, wire::kMaxTokenAddresses);
  append_new(token.relays, home_, spare);
  append_new(token.relays, entries_, wire::kMaxTokenAddresses);
  return token;
}

Time Locator::give_up_at() const {
  if (has_joined_ || began_at_ == kNever) return kNever;
  return began_at_ + (answered_ ? kGiveUpAnswered : kGiveUpUnanswered);
}

std::optional<std::string> Locator::gave_up(Time now) const {
  if (now < give_up_at()) return std::nullopt;
  std::vector<std::string> asked;
  for (const model::Address& address : answered_ ? home_ : token_.relays) {
    asked.push_back(model::printable(to_string(address)));
  }
  const std::string diagnosis = network_.diagnosis();
  return fmt::format("{}: {} {}{}{}", describe(model::CloseReason::kUnreachable),
                     answered_
                         ? "a relay answered, but the room could not be joined at"
                         : "no answer over UDP or TCP (is it down, blocked, or of another cluster?) from",
                     fmt::join(asked, ", "), diagnosis.empty() ? "" : "; ", diagnosis);
}

}  // namespace wilco::link
