#pragma once

// What the API checks of its arguments, and how the project's errors become its own.

#include "libs/model/position.h"
#include "libs/model/result.h"
#include "wilco/audio.h"

namespace wilco::sdk {

inline Error bad_argument(std::string message) { return {ErrorCode::kInvalidArgument, std::move(message)}; }

inline model::Vec3 to_model(const Vec3& v) { return {v.x, v.y, v.z}; }

// NaN is out of every range.
Status check_range(std::string_view what, double value, double low, double high);
Status check_finite(std::string_view what, const Vec3& vector);
Status check_id(std::string_view what, std::string_view id);
Status check_text(std::string_view what, std::string_view text, std::size_t max_bytes);
Status check_format(std::string_view what, Format format);

}  // namespace wilco::sdk
