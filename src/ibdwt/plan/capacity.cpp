#include "ibdwt/plan/capacity.h"

#include <cmath>

namespace nightjar {

double maxBitsPerWord(u32 words, NumberType type) {
  if (!isExact(type)) return 18.12 - 0.272 * std::log2(words / 7864320.0);

  // With b bits a word, a convolution sum has a standard deviation of at most 0.266 sqrt(words) 4^b. The modulus must
  // be twenty of them, so that Health's limit lies at nine.
  const double modulusBits = type == NumberType::m61 ? 61 : 92;
  return (modulusBits - std::log2(20 * 0.266 * std::sqrt(words))) / 2;
}

std::optional<CarryShape> carryShape(const Plan& plan, u32 exponent, double headroomBits) {
  // A carry is about sqrt(words) times a word, more with the factor 3 of P-1 and with sums of products.
  const double excessBits = std::log2(plan.words()) / 2 + 1.5 + 2 * headroomBits;
  const double bits = static_cast<double>(exponent) / plan.words();
  const u32 widest = plan.columns.sequences == 1 ? 1 : 3;
  if (bits < 4 || widest * bits < excessBits) return std::nullopt;
  return CarryShape{.spread = bits >= excessBits ? 1 : widest, .longWords = exponent / plan.words() > 32};
}

}  // namespace nightjar
