#include "clients/sdk/capture/speaker_model.h"

namespace wilco::capture {
namespace {

constexpr std::array<float, 5> kKnees{0.02F, 0.05F, 0.11F, 0.24F, 0.5F};
constexpr float kCurveMemory = 0.98F;  // A block.
constexpr float kCurveStiffness = 3;   // Damps the steps while little is known.
// Toward a straight line, or the curve and the room could trade gain without end.
constexpr float kCurveLeak = 0.01F;

dsp::Block shaped(dsp::Block block, std::size_t term) {
  if (term == 0) return block;
  if (term > kKnees.size()) {
    for (float& x : block) x = std::sqrt(x * x + 0.01F) - 0.1F;
    return block;
  }
  const float sharpness = 1 / (kKnees[term - 1] * kKnees[term - 1]);
  for (float& x : block) x /= std::sqrt(1 + sharpness * x * x);
  return block;
}

}  // namespace

SpeakerModel::SpeakerModel() { static_assert(kTerms == kKnees.size() + 2); }

dsp::Block SpeakerModel::play(const dsp::Block& reference) {
  dsp::Block sum{};
  for (std::size_t t = 0; t < kTerms; ++t) {
    dsp::Block block = shaped(reference, t);
    terms_[t].emphasis.process(block);
    terms_[t].history.push(block);
    const auto weight = static_cast<float>(weights_[t]);
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += weight * block[i];
  }
  return sum;
}

void SpeakerModel::adapt(const EchoFilter& room, const dsp::Block& error) {
  std::array<dsp::Block, kTerms> echoes;
  for (std::size_t t = 0; t < kTerms; ++t) echoes[t] = room.predict(terms_[t].history);
  // A block counts for less the more is left in it, so a near voice teaches nothing.
  const double trust = 1 / (dsp::dot(error, error) + 1e-4 * dsp::dot(echoes[0], echoes[0]) + 1e-9);
  Vector gradient{};
  Matrix damped{};
  for (std::size_t row = 0; row < kTerms; ++row) {
    gradient[row] = trust * dsp::dot(echoes[row], error) - kCurveLeak * (weights_[row] - (row == 0 ? 1 : 0));
    for (std::size_t column = 0; column <= row; ++column) {
      double& information = information_[row][column];
      information = kCurveMemory * information + trust * dsp::dot(echoes[row], echoes[column]) + 1e-30;
      damped[row][column] = damped[column][row] = information;
    }
    damped[row][row] = damped[row][row] * 1.0001 + kCurveStiffness;
  }
  const Vector step = solve(damped, gradient);
  for (std::size_t t = 0; t < kTerms; ++t) weights_[t] += step[t];
}

// Gaussian elimination. The matrix is positive definite, so it needs no pivoting.
SpeakerModel::Vector SpeakerModel::solve(Matrix matrix, Vector right) {
  for (std::size_t pivot = 0; pivot < kTerms; ++pivot) {
    for (std::size_t row = 0; row < kTerms; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t column = pivot; column < kTerms; ++column)
        matrix[row][column] -= factor * matrix[pivot][column];
      right[row] -= factor * right[pivot];
    }
  }
  for (std::size_t row = 0; row < kTerms; ++row) right[row] /= matrix[row][row];
  return right;
}

}  // namespace wilco::capture
