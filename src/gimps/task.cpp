#include "gimps/task.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "math/mersenne.h"

namespace nightjar {
namespace {

std::optional<Refusal> checkKnownFactors(const Task& task) {
  if (task.knownFactors.empty()) return std::nullopt;
  mpz_class product = 1;
  for (const mpz_class& factor : task.knownFactors) {
    if (factor < 2) return Refusal{"not-a-factor", "a known factor must be above 1"};
    product *= factor;
  }
  if (!dividesMersenne(product, task.exponent)) {
    return Refusal{"not-a-factor", fmt::format("the product of the known factors does not divide M{}", task.exponent)};
  }
  if (mpz_sizeinbase(product.get_mpz_t(), 2) == task.exponent) {
    return Refusal{"not-a-factor", fmt::format("the known factors leave nothing of M{} to test", task.exponent)};
  }
  return std::nullopt;
}

std::optional<Refusal> checkFactorRange(const Task& task) {
  if (task.exponent < minFactorExponent) {
    return Refusal{"exponent-range", fmt::format("trial factoring needs an exponent above {}", minFactorExponent)};
  }
  if (task.bitLow >= task.bitHigh) return Refusal{"bounds", "the first bit level must be below the second"};
  const u32 most = mostFactorBits(task.exponent);
  if (task.bitHigh > most) {
    return Refusal{"bounds", fmt::format("trial factoring of M{} goes up to {} bits", task.exponent, most)};
  }
  return std::nullopt;
}

std::optional<Refusal> checkCurves(const Task& task) {
  if (task.b2 > maxEcmB2) return Refusal{"bounds", fmt::format("ECM's B2 must be at most {}", maxEcmB2)};
  if (task.curves == 0 || task.curves > maxCurves) {
    return Refusal{"bounds", fmt::format("the number of curves must be from 1 to {}", maxCurves)};
  }
  if (task.sigma && (*task.sigma < minSigma || *task.sigma > maxSigma)) {
    return Refusal{"bounds", fmt::format("sigma must be from {} to {}", minSigma, maxSigma)};
  }
  return std::nullopt;
}

// The host holds products of two residues, and the exponent of stage 1 with its 1.44 B1 bits.
std::optional<Refusal> checkHostLimits(const Task& task) {
  constexpr u32 mostExponent = 2'100'000'000;
  constexpr u32 mostB1 = 2'900'000'000;
  if (mostBigBits >> 32 != 0) return std::nullopt;
  if (task.kind != Task::Kind::factor && task.exponent > mostExponent) {
    return Refusal{"exponent-range", fmt::format("on Windows, only trial factoring goes above M{}", mostExponent)};
  }
  if (task.b1 > mostB1) return Refusal{"bounds", fmt::format("on Windows, B1 must be at most {}", mostB1)};
  return std::nullopt;
}

}  // namespace

u32 mostFactorBits(u32 exponent) { return std::min(maxFactorBits, 64 + static_cast<u32>(std::bit_width(exponent))); }

std::optional<Refusal> checkExponent(u64 exponent) {
  if (exponent < 3 || exponent > std::numeric_limits<u32>::max()) {
    return Refusal{"exponent-range", "the exponent must be at least 3 and below 2^32"};
  }
  if (!isPrime(exponent)) {
    return Refusal{"exponent-not-prime", fmt::format("the exponent {} is not prime", exponent)};
  }
  return std::nullopt;
}

std::optional<Refusal> checkTask(const Task& task) {
  if (auto refusal = checkExponent(task.exponent)) return refusal;
  if (task.b1 && (*task.b1 < 2 || *task.b1 > maxB1)) {
    return Refusal{"bounds", fmt::format("B1 must be from 2 to {}", maxB1)};
  }
  if (std::max(task.b2, task.b2Start) > maxB2) return Refusal{"bounds", fmt::format("B2 must be at most {}", maxB2)};
  if (task.kind == Task::Kind::cert && task.squarings == 0) return Refusal{"bounds", "a CERT needs squarings"};
  if (task.b2Start > task.b1 && task.b2Start >= task.b2) return Refusal{"bounds", "B2_start must be below B2"};
  if (auto refusal = task.kind == Task::Kind::factor ? checkFactorRange(task) : std::nullopt) return refusal;
  if (auto refusal = task.kind == Task::Kind::ecm ? checkCurves(task) : std::nullopt) return refusal;
  if (auto refusal = checkHostLimits(task)) return refusal;
  return checkKnownFactors(task);
}

bool sameWork(const Task& a, const Task& b) {
  return a.kind == b.kind && a.exponent == b.exponent && a.knownFactors == b.knownFactors &&
         a.squarings == b.squarings && a.bitLow == b.bitLow && a.bitHigh == b.bitHigh && a.curves == b.curves &&
         a.sigma == b.sigma &&
         ((!a.isPm1() && a.kind != Task::Kind::ecm) || (a.b1 == b.b1 && a.b2 == b.b2 && a.b2Start == b.b2Start));
}

}  // namespace nightjar
