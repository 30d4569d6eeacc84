// Stage 2 by a polynomial (Montgomery and Silverman, 1990; Montgomery and Kruppa, 2008), scaled to need no inverse.
//
// With j running over the n offsets below D / 2,
//     F(X) = product of (x^j (X + 1/X) - x^(2j) - 1) = sum of f_|i| X^i, for i from -n to n,
// and F(x^(mD)) tests every mD +- j at once. With r = x^(D/2), Bluestein's 2mi = (m + i)^2 - m^2 - i^2 (1970) turns
// these values into a fixed filter that slides along one stream:
//     sum of h_|i| g_(m+i) = r^(m^2 + n^2) F(x^(mD)),  where h_i = f_i r^(n^2 - i^2) and g_t = r^(t^2).
// The power of r is a unit and does no harm. The filter runs on spectra, a batch of blocks m at a time.
#pragma once

#include "algo/pm1/stage2.h"
#include "engine/engine_source.h"

namespace nightjar {

struct PolyShape {
  static constexpr u32 leastBatch = 2;

  u32 d = 0;
  u32 batch = 0;
};

class PolyStage2 : public Stage2 {
 public:
  static Needs needs(const PolyShape& shape);

  // A step is a block.
  PolyStage2(Engine& engine, const mpz_class& x, u64 b2, const Snapshot& from, const PolyShape& shape);

 private:
  using Spectra = std::vector<Spectrum>;

  bool proceed() override;
  void buildPolynomial();
  Spectra multiplyLeaves(std::span<const u32> offsets, Spectrum minusOne);
  Spectra multiplyPolynomials(const Spectra& a, const Spectra& b);
  void scaleTaps();
  void beginSweep();
  void runBatch();
  void testOutput(u64 block, Spectrum output, Spectrum spare);

  void walkOffsets(u32 to, Spectrum xSquared);
  void stream(const Spectra& into);
  void carry(const Spectra& sums);
  Spectra take(u64 count);

  PolyShape shape_;
  std::vector<u32> offsets_;
  Spectra free_;
  Spectra taps_;
  Spectra window_;  // g_(m-n) and onwards, for the next block m
  Range sweep_;     // what is left of it
  u64 block_ = 0;   // the next one
  u32 walked_ = 0;  // the last offset of walkOffsets
  bool tested_ = false;
};

// What a PolyStage2 has left to do.
u64 countBlocks(Coverage coverage, u64 b2, u32 d);

}  // namespace nightjar
