// The BatchEngine for residues that fit one work-group. docs/internals/on-chip.md has the design.
#pragma once

#include "ibdwt/chip/chip_planner.h"
#include "ibdwt/chip/host_words.h"
#include "ibdwt/chip/instructions.h"

namespace nightjar {

class ChipEngine final : public BatchEngine {
 public:
  ChipEngine(Device& device, const ChipChoice& choice, u32 exponent, const BatchNeeds& needs);

  // That fit what is left of the device's memory.
  static u64 mostLanes(const Device& device, const ChipPlan& plan, u32 registers);

  u32 exponent() const override { return exponent_; }
  u32 words() const override { return plan_.words(); }
  u32 lanes() const override { return needs_.lanes; }

  void write(Reg x, std::span<const mpz_class> values) override;
  std::vector<mpz_class> read(Reg x) override;
  void run(std::span<const Product> program) override;
  Health health() override;

 private:
  void launch(const std::vector<Instruction>& instructions);

  Device& device_;
  ChipPlan plan_;
  u32 exponent_;
  BatchNeeds needs_;
  u32 groups_;
  std::size_t launchLength_;  // instructions
  HostWords hostWords_;

  std::unique_ptr<Kernel> kernel_;
  std::unique_ptr<Memory> instructions_, spectra_, words_, twiddles_, lanes_, seats_, positions_, health_;
  std::vector<std::byte> steps_;
};

}  // namespace nightjar
