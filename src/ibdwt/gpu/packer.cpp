#include "ibdwt/gpu/packer.h"

#include <numeric>

#include "math/mersenne.h"

namespace nightjar {

Packer::Packer(Device& device, const Plan& plan, u32 exponent, Memory& limbs, Memory& scratch)
    : device_(device),
      shape_{exponent, plan.words(), plan.height(), 2 * plan.columns.sequences},
      limbs_(limbs),
      scratch_(scratch) {
  const auto program = device.compile(wordSource(plan.type()));
  pack_ = program->kernel("pack", plainGroupSize, 0);
  unpack_ = program->kernel("unpack", plainGroupSize, 0);
  hash_ = program->kernel("hashItems", plainGroupSize, 0);
}

void Packer::write(Memory& words, const mpz_class& value) {
  std::vector<mp_limb_t> limbs(shape_.exponent / GMP_NUMB_BITS + 2);
  std::copy_n(mpz_limbs_read(value.get_mpz_t()), std::min(mpz_size(value.get_mpz_t()), limbs.size()), limbs.begin());
  device_.write(limbs_, std::as_bytes(std::span(limbs)));
  device_.launch(*unpack_, plainGroups(shape_.words), words, limbs_, shape_);
}

mpz_class Packer::read(const Memory& words) {
  constexpr u32 chunkBits = 32 * chunkLimbs;
  constexpr u32 chunkSize = chunkBits / GMP_NUMB_BITS;
  const auto chunks = static_cast<u32>(ceilDiv(shape_.exponent, chunkBits));
  const std::size_t size = std::size_t{chunks} * chunkSize;
  device_.launch(*pack_, plainGroups(chunks), limbs_, scratch_, words, shape_, chunks);

  mpz_class value;
  mp_limb_t* const limbs = mpz_limbs_write(value.get_mpz_t(), static_cast<mp_size_t>(size + 2));
  device_.read(std::as_writable_bytes(std::span(limbs, size)), limbs_);
  mp_limb_t* chunk = limbs;
  i64 carry = 0;
  for (const i64 overflow : device_.download<i64>(scratch_, chunks)) {
    const auto amount = static_cast<mp_limb_t>(std::abs(carry));
    carry = overflow + (carry < 0 ? -static_cast<i64>(mpn_sub_1(chunk, chunk, chunkSize, amount))
                                  : static_cast<i64>(mpn_add_1(chunk, chunk, chunkSize, amount)));
    chunk += chunkSize;
  }
  mpz_limbs_finish(value.get_mpz_t(), static_cast<mp_size_t>(size));
  value += signedBig(carry) << static_cast<u32>(u64{chunks} * chunkBits - shape_.exponent);  // 2^exponent = 1
  return reduce(std::move(value), shape_.exponent);
}

u64 Packer::checksum(const SpectrumStore& spectra, Spectrum spectrum) {
  const u32 items = spectra.part().traits().slices;  // to a point
  const SpectrumPlace place = spectra[spectrum];
  const u32 groups = std::clamp(shape_.words / (64 * plainGroupSize), 1U, 512U);
  const u32 threads = groups * plainGroupSize;
  device_.launch(*hash_, groups, limbs_, place.slab, items * place.offset, items * spectra.piece(),
                 items * place.stride, items * spectra.points(), threads);
  const auto sums = device_.download<u64>(limbs_, threads);
  return std::accumulate(sums.begin(), sums.end(), u64{0}, [](u64 all, u64 sum) { return 3 * all + sum; });
}

}  // namespace nightjar
