// Moves residues between the host and their words on the device. The kernels are in cl/pass/words.cl.
#pragma once

#include "device/device.h"
#include "ibdwt/gpu/prelude.h"
#include "ibdwt/gpu/spectrum_store.h"
#include "ibdwt/plan/plan.h"
#include "math/big.h"

namespace nightjar {

class Packer {
 public:
  // It works in two borrowed blocks: `limbs` holds a residue and a little more, `scratch` a sixteenth of that.
  Packer(Device& device, const Plan& plan, u32 exponent, Memory& limbs, Memory& scratch);

  void write(Memory& words, const mpz_class& value);
  mpz_class read(const Memory& words);

  u64 checksum(const SpectrumStore& spectra, Spectrum spectrum);

 private:
  Device& device_;
  WordLayout shape_;
  Memory& limbs_;
  Memory& scratch_;
  std::unique_ptr<Kernel> pack_, unpack_, hash_;
};

}  // namespace nightjar
