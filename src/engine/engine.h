// Arithmetic modulo 2^p - 1 on numbered registers: all that an algorithm knows about the hardware.
//
// Calls only queue work; read, checksum and health wait for it. An engine may put off the last carry of a register
// until it sees the next call, so any unbroken run of squarings and multiplications of one register costs two passes
// over memory each, however it is cut into calls. Turning to another register costs about one squaring more.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "base/error.h"
#include "base/types.h"
#include "math/big.h"

namespace nightjar {

enum class Reg : u32 {};       // a residue
enum class Spectrum : u32 {};  // a residue transformed once, to be multiplied by many times

constexpr Spectrum zeroSpectrum{~u32{0}};  // for the inputs of `correlate`
constexpr u32 longestCorrelation = 1728;   // inputs

// What rides on the carry of a squaring for free: x = x^2 * times - 2^minusBit.
struct Affine {
  u32 times = 1;                // 1 or 3
  std::optional<u32> minusBit;  // below p; Lucas-Lehmer with a shift s subtracts 2^(s + 1)
};

// What an engine noticed about its own work. Either sign of trouble means that no register can be trusted.
struct Health {
  static constexpr double roundoffLimit = 0.45;

  // The largest distance of an output from an integer. For an integer transform it is the largest output over the
  // modulus, which also goes wrong at a half. 0 where nothing can go wrong.
  double roundoff = 0;
  bool stalled = false;  // a fused carry gave up waiting for its neighbour

  bool sound() const { return roundoff < roundoffLimit && !stalled; }
  std::string fault() const { return stalled ? "a kernel stalled" : fmt::format("the round-off is {:.3f}", roundoff); }
  Health worst(const Health& other) const {
    return {std::isnan(other.roundoff) ? other.roundoff : std::max(roundoff, other.roundoff), stalled || other.stalled};
  }
};

// Thrown in place of a value that the engine knows it cannot trust. It stands for a call of health(), and the work
// can go on from values that are written anew.
class UnsoundEngine : public Error {
 public:
  explicit UnsoundEngine(const Health& health) : Error(Status::hardware, "{}", health.fault()), health(health) {}

  Health health;
};

class Engine {
 public:
  virtual ~Engine() = default;

  virtual u32 exponent() const = 0;
  virtual u32 words() const = 0;  // the transform length; 0 where there is no transform

  // Every equation holds modulo 2^p - 1.
  virtual void write(Reg x, const mpz_class& value) = 0;  // x = value, which is in [0, 2^p)
  virtual mpz_class read(Reg x) = 0;                      // x, in [0, 2^p - 1); may throw UnsoundEngine
  virtual void copy(Reg to, Reg from) = 0;                // to = from

  virtual void square(Reg x, u64 count, Affine then) = 0;      // `count` times x = x^2 * times - 2^minusBit
  void square(Reg x, u64 count = 1) { square(x, count, {}); }  // x = x^(2^count)

  virtual void transform(Spectrum to, Reg from) = 0;                            // to = from
  virtual void untransform(Reg to, Spectrum from) = 0;                          // to = from
  virtual void multiply(Reg x, Spectrum y) = 0;                                 // x = x * y
  virtual void multiplyByDifference(Reg x, Spectrum plus, Spectrum minus) = 0;  // x = x * (plus - minus)

  // out[m] = the sum of taps[|i|] * in[m + n + i] for i from -n to n, with n + 1 taps and 2n more inputs than outputs.
  // Handles may repeat and `out` may overlap the others. An output is good for nothing but `untransform`.
  virtual void correlate(std::span<const Spectrum> out, std::span<const Spectrum> taps,
                         std::span<const Spectrum> in) = 0;

  // Changes whenever the stored bytes do. Comparable only between calls on one engine.
  virtual u64 checksum(Spectrum y) = 0;

  // Covers everything since the previous call. Also the way to wait for queued work.
  virtual Health health() = 0;
};

}  // namespace nightjar
