#include "ibdwt/plan/capacity.h"

#include <cmath>

namespace nightjar {

namespace {

// How many bits a carry has beyond those of a word. It is about sqrt(words) times a word, and more with the factor 3 of
// P-1 or with sums of products.
double carryExcess(u32 words, double headroomBits) { return std::log2(words) / 2 + std::max(1.5, 2 * headroomBits); }

// The most bits a word whose carries fit the mail, up to 14 standard deviations.
double bitsThatCarriesAllow(u32 words, NumberType type, double headroomBits) {
  const NumberTraits& traits = traitsOf(type);
  return std::min<double>(traits.mostBits, traits.carryBits() - 3 - carryExcess(words, headroomBits));
}

double bitsPerWord(u32 words, NumberType type, const std::vector<Part>& parts) {
  if (parts.empty()) return 0;
  double sumBits = 0;  // of a convolution sum that the parts can tell apart
  for (const Part& part : parts) sumBits += part.traits().precision + std::log2(static_cast<double>(part.modulus));

  // A rounded part errs in proportion to the sums, so each bit of modulus beside it is worth one of its own. FP32's
  // measured round-off is a seventh more than that rule gives.
  const double rounded = (usesFp64(type) ? 18.12 : 18.02) - 0.272 * std::log2(words / 7864320.0) + (sumBits - 53) / 2;

  // With b bits a word, a sum has a standard deviation of at most 0.266 sqrt(words) 4^b. The modulus must be twenty of
  // them, so that Health's limit lies at nine.
  const double exact = (sumBits - std::log2(20 * 0.266 * std::sqrt(words))) / 2;
  return std::min(parts.back().traits().rounds() ? rounded : exact, bitsThatCarriesAllow(words, type, 0));
}

}  // namespace

double maxBitsPerWord(u32 words, NumberType type) { return bitsPerWord(words, type, partsOf(type, words)); }
double idealBitsPerWord(u32 words, NumberType type) { return bitsPerWord(words, type, idealPartsOf(type)); }

std::optional<CarryShape> carryShape(const Plan& plan, u32 exponent, double headroomBits) {
  const double excessBits = carryExcess(plan.words(), headroomBits);
  const double bits = static_cast<double>(exponent) / plan.words();
  const u32 widest = plan.columns.sequences == 1 ? 1 : 3;
  if (bits < traitsOf(plan.type()).leastBits || bits > bitsThatCarriesAllow(plan.words(), plan.type(), headroomBits) ||
      widest * bits < excessBits)
    return std::nullopt;
  return CarryShape{.spread = bits >= excessBits ? 1 : widest, .longWords = exponent / plan.words() >= 32};
}

}  // namespace nightjar
