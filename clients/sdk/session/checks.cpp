#include "clients/sdk/session/checks.h"

#include <fmt/format.h>

#include "libs/model/text.h"

namespace wilco::sdk {
namespace {

Status as_public(const wilco::Status& status) {
  return status.ok() ? Status{} : bad_argument(status.error().message);
}

}  // namespace

Status check_range(std::string_view what, double value, double low, double high) {
  if (value >= low && value <= high) return {};
  return bad_argument(fmt::format("{} must be from {:g} to {:g}, not {:g}", what, low, high, value));
}

Status check_finite(std::string_view what, const Vec3& vector) {
  return to_model(vector).is_finite() ? Status{} : bad_argument(fmt::format("{} must be finite", what));
}

Status check_id(std::string_view what, std::string_view id) {
  return as_public(model::validate_id(what, id));
}

Status check_text(std::string_view what, std::string_view text, std::size_t max_bytes) {
  return as_public(model::validate_text(what, text, max_bytes));
}

Status check_format(std::string_view what, Format format) {
  WILCO_TRY(check_range(fmt::format("the {} rate", what), format.rate, 8'000, 192'000));
  return check_range(fmt::format("the {} channel count", what), format.channels, 1, 255);
}

}  // namespace wilco::sdk
