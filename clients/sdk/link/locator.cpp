#include "clients/sdk/link/locator.h"

#include <fmt/format.h>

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

}  // namespace

Locator::Locator(wire::Token token, Network& network, crypto::Random& random)
    : token_(std::move(token)),
      network_(network),
      random_(random),
      instance_(random.next<std::uint64_t>()),
      entries_(token_.relays),
      home_{token_.relays.front()} {}

Locator::Motive Locator::motive(const Connection* current, Time now) const {
  if (current == nullptr || now >= current->doubtful_at()) return Motive::kNoAnswer;
  if (current->superseded_by > current->epoch()) return Motive::kMove;
  if (current->control_lost) return Motive::kSecondOpinion;
  return current->route().carrier == Carrier::kTcp ? Motive::kBackToUdp : Motive::kNone;
}

void Locator::poll(const Connection* current, Time now) {
  began_at_ = std::min(began_at_, now);
  const Motive wanted = motive(current, now);
  if (wanted != Motive::kNoAnswer) failed_rounds_ = 0;
  if (wanted == Motive::kNone) {
    search_.reset();
    motive_ = wanted;
    return;
  }
  if (search_ && search_->is_over(now)) rest(now);
  // A second opinion that has brought news is already on its way to the new relay.
  if (search_ && wanted == Motive::kMove) motive_ = wanted;
  if (wanted > motive_ || (!search_ && now >= rest_until_)) {
    start(wanted, current, now);
  } else if (!search_) {
    motive_ = wanted;
  }
  if (search_) search_->poll(now);
}

void Locator::start(Motive motive, const Connection* current, Time now) {
  Search::Plan plan{.length = 3s};
  if (motive == Motive::kBackToUdp) {
    plan = {.addresses = {current->route().address}, .with_tcp = false, .length = 1s};
  } else if (motive == Motive::kSecondOpinion) {
    // Every client of the relay does this for as long as control is away, so it asks little.
    plan.length = current->route().carrier == Carrier::kTcp ? 2s : 100ms + 2 * current->round_trip();
    add_others(plan.addresses, 2, &current->route().address);
  } else {
    plan.addresses = home_;
    if (!has_joined_ || motive == Motive::kMove) plan.stagger = 250ms;
    add_others(plan.addresses, has_joined_ ? 4 : wire::kMaxTokenAddresses, nullptr);
  }
  motive_ = motive;
  search_.emplace(Search::Identity{token_, instance_, has_joined_}, plan, network_, random_, now);
}

// Takes turns, so that a long list of dead relays cannot hide a live one.
void Locator::add_others(std::vector<model::Address>& addresses, std::size_t count,
                         const model::Address* except) {
  for (std::size_t tried = 0; tried < entries_.size() && count > 0; ++tried) {
    const model::Address& address = entries_[next_entry_++ % entries_.size()];
    if ((except != nullptr && address == *except) || std::ranges::count(addresses, address) > 0) continue;
    addresses.push_back(address);
    --count;
  }
}

void Locator::rest(Time now) {
  search_.reset();
  Duration pause = 100ms * (1 << std::min(failed_rounds_++, 5));
  if (motive_ == Motive::kBackToUdp) pause = kRetryUdpEvery;
  if (motive_ == Motive::kSecondOpinion) pause = 600ms;
  rest_until_ = now + jittered(pause, random_);
}

Time Locator::next_deadline(const Connection* current) const {
  if (began_at_ == kNever) return Time{};
  Time deadline = give_up_at();
  if (motive_ != Motive::kNone)
    deadline = std::min(deadline, search_ ? search_->next_deadline() : rest_until_);
  if (motive_ != Motive::kNoAnswer)
    deadline = std::min(deadline, current == nullptr ? Time{} : current->doubtful_at());
  return deadline;
}

void Locator::on_path(const Route& route, PathId path, Time now) {
  auto shared = std::make_shared<const Path>(network_, route, path);
  if (search_) search_->on_path(std::move(shared), now);
}

std::optional<wire::Answer> Locator::on_answer(Connection* current, PathId path, Bytes datagram, Time now) {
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
  if (current != nullptr && answer.epoch > std::max(current->epoch(), current->superseded_by) &&
      !answer.addresses.empty()) {
    current->superseded_by = answer.epoch;
    current->send_reliably(wire::Superseded{answer.epoch, answer.addresses, answer.proof});
  }
  if (answer.kind == kRedirect && !answer.addresses.empty()) {
    const bool is_news = answer.epoch > epoch_;
    epoch_ = answer.epoch;
    if (is_news) home_ = answer.addresses;
    if (motive_ >= Motive::kMove || current == nullptr || answer.epoch > current->epoch()) {
      search_->follow(answer.addresses, now);
    }
  } else if (answer.kind == kCookie || answer.kind == kConnected) {
    on_offer(current, *reply, now);
  }
  return std::nullopt;
}

void Locator::on_offer(Connection* current, const Search::Reply& offer, Time now) {
  const bool is_same_relay = current != nullptr && offer.answer.kind == wire::Answer::Kind::kConnected &&
                             offer.answer.epoch == current->epoch();
  if (!is_same_relay || now - current->heard_at() >= kRekeyAfter) {
    search_->accept(offer, now);
  } else if (motive_ == Motive::kBackToUdp || now >= current->doubtful_at()) {
    current->probe(offer.path, now);
  }
}

std::optional<Search::Handshake> Locator::on_welcome(PathId path, Bytes datagram, Time now) {
  auto handshake = search_ ? search_->read_welcome(path, datagram) : std::nullopt;
  if (!handshake || handshake->welcome.epoch < epoch_) return std::nullopt;
  epoch_ = handshake->welcome.epoch;
  home_ = {handshake->path->route().address};
  search_.reset();
  const bool over_tcp = handshake->path->route().carrier == Carrier::kTcp;
  motive_ = over_tcp ? Motive::kBackToUdp : Motive::kNone;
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

void Locator::on_fleet(const wire::Fleet& fleet) {
  entries_ = fleet.entry_addresses;
  entries_.resize(std::min(entries_.size(), kMaxFleetAddresses));
  for (const model::Address& address : token_.relays) {
    if (std::ranges::count(entries_, address) == 0) entries_.push_back(address);
  }
  next_entry_ = 0;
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
  return fmt::format("{}: {} {}", describe(model::CloseReason::kUnreachable),
                     answered_
                         ? "a relay answered, but the room could not be joined at"
                         : "no answer over UDP or TCP (is it down, blocked, or of another cluster?) from",
                     fmt::join(asked, ", "));
}

}  // namespace wilco::link
