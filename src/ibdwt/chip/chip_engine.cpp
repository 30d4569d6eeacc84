#include "ibdwt/chip/chip_engine.h"

#include "ibdwt/chip/chip_source.h"
#include "ibdwt/chip/chip_tables.h"
#include "ibdwt/gpu/health_flags.h"

namespace nightjar {
namespace {

// By the model, which may then be a hundred times out before a display's watchdog notices.
constexpr double launchSeconds = 0.015;
constexpr std::size_t longestLaunch = 4096;  // instructions

// Of one group.
u64 spectrumBytes(const ChipPlan& plan) { return u64{elemBytes(plan.type())} * plan.spectrumPoints(); }
u64 wordBytes(const ChipPlan& plan) { return u64{traitsOf(plan.type()).wordBytes()} * plan.words() * plan.residues; }

std::size_t launchLength(double secondsEach) {
  return std::clamp<std::size_t>(static_cast<std::size_t>(launchSeconds / secondsEach), 1, longestLaunch);
}

}  // namespace

ChipEngine::ChipEngine(Device& device, const ChipChoice& choice, u32 exponent, const BatchNeeds& needs)
    : device_(device),
      plan_(choice.plan),
      exponent_(exponent),
      needs_(needs),
      groups_(static_cast<u32>(ceilDiv(needs.lanes, plan_.residues))),
      launchLength_(launchLength(choice.secondsFor(needs.lanes, DeviceProfile(device.capabilities()).units))),
      hostWords_(exponent, plan_.words(), traitsOf(plan_.type()).wordBytes()),
      instructions_(device.allocate(longestLaunch * sizeof(Instruction))),
      spectra_(device.allocate(spectrumBytes(plan_) * needs.registers * groups_)),
      words_(device.allocate(wordBytes(plan_) * groups_)),
      health_(device.allocate(sizeof(HealthFlags))) {
  const Seating seating = seatButterflies(plan_);
  const CarryShape carry = carryShape(plan_.asMatrix(), exponent, sumHeadroomBits).value();
  kernel_ = device.compile(chipSource(plan_, seating, carry))
                ->kernel("interpret", plan_.groupSize(), plan_.localMemory(seating.points).bytes);
  ChipTables tables(plan_, seating, exponent);
  twiddles_ = device.upload(tables.twiddles);
  lanes_ = device.upload(tables.lanes);
  seats_ = device.upload(tables.seats);
  positions_ = device.upload(tables.positions);
  steps_ = std::move(tables.steps);
}

u64 ChipEngine::mostLanes(const Device& device, const ChipPlan& plan, u32 registers) {
  const u64 fixed = ChipTables::bytes(plan) + longestLaunch * sizeof(Instruction) + 1024;
  const u64 left = device.availableBytes() - std::min(device.availableBytes(), fixed);
  const u64 spectra = spectrumBytes(plan) * registers;
  return plan.residues *
         std::min(left / (spectra + wordBytes(plan)), device.capabilities().maxAllocationBytes / spectra);
}

void ChipEngine::write(Reg x, std::span<const mpz_class> values) {
  const std::size_t size = hostWords_.residueBytes();
  std::vector<std::byte> bytes(size * needs_.lanes);
  for (u32 lane = 0; lane < needs_.lanes; ++lane) hostWords_.cut(std::span(bytes).subspan(lane * size), values[lane]);
  device_.write(*words_, bytes);
  launch({{.out = x, .flags = Instruction::fromWords | Instruction::stores}});
}

std::vector<mpz_class> ChipEngine::read(Reg x) {
  launch({{.a = x, .flags = Instruction::loadsA | Instruction::toWords}});
  const std::size_t size = hostWords_.residueBytes();
  const std::vector<std::byte> bytes = device_.download<std::byte>(*words_, size * needs_.lanes);
  std::vector<mpz_class> values(needs_.lanes);
  for (u32 lane = 0; lane < needs_.lanes; ++lane) values[lane] = hostWords_.join(std::span(bytes).subspan(lane * size));
  return values;
}

void ChipEngine::run(std::span<const Product> program) {
  for (std::size_t at = 0; at < program.size(); at += launchLength_)
    launch(instructionsFor(program.subspan(at, std::min(launchLength_, program.size() - at)), needs_.registers));
}

Health ChipEngine::health() { return takeHealth(device_, *health_, 1, plan_.type()).front(); }

void ChipEngine::launch(const std::vector<Instruction>& instructions) {
  device_.write(*instructions_, std::as_bytes(std::span(instructions)));
  device_.launch(*kernel_, groups_, *instructions_, static_cast<u32>(instructions.size()), *spectra_, needs_.registers,
                 *words_, *twiddles_, *lanes_, *seats_, *positions_, steps_, *health_);
}

}  // namespace nightjar
