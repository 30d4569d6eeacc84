// How a device searches a level, and the kernel source that follows from it.
#pragma once

#include "device/device.h"
#include "tf/level.h"

namespace nightjar {

enum class Arithmetic {
  integer,  // cl/tf/montgomery.cl, which computes 2^-p
  mixed,    // cl/tf/barrett.cl, which computes 2^p; a level that it cannot take runs on integers
};

// From x = 2^start, `steps` squarings, of which those marked in `doublings` also double; the first is the highest bit.
struct PowerChain {
  u32 start = 0;
  u32 steps = 0;
  u32 doublings = 0;
};

struct TfMethod {
  static constexpr u32 maxHits = 1024;  // between two collections
  static constexpr u32 batch = 4;       // loads that a sieving thread makes at once
  static constexpr u32 bundle = 8;      // the most stretches in one launch
  static constexpr u32 counters = 4;    // that hand out a segment's words

  Arithmetic arithmetic = Arithmetic::integer;
  u32 groupSize = 0;  // a multiple of 32
  u32 segmentWords = 0;
  u32 sieveLimit = 0;  // at most 2^24
  u32 maxRegisters = 0;
  bool unrolled = false;  // the kernel is built for one exponent, and somewhat faster
  bool byFours = false;   // a general kernel below 2^77 branches once in four squarings, and is longer to compile

  static TfMethod on(const Capabilities& device, Arithmetic arithmetic);

  u32 segmentBits() const { return 32 * segmentWords; }
  bool isMixedAt(const Level& level) const;
  PowerChain chain(const Level& level) const;
  Source source(const Level& level) const;

  // What the kernel computes for that candidate: 1 if it is a factor.
  mpz_class power(const Level& level, const mpz_class& q) const;
};

}  // namespace nightjar
