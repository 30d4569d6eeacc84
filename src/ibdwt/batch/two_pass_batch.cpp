#include "ibdwt/batch/two_pass_batch.h"

#include <stdexcept>

namespace nightjar {
namespace {

constexpr u32 mostTogether = 4;  // products in a launch

ColumnPass::Room roomFor(const BatchNeeds& needs, TwoPassBatch::Way way) {
  const u32 residues = mostTogether * std::min(way.launchLanes, needs.lanes);
  return way.fused ? ColumnPass::Room{.fused = residues} : ColumnPass::Room{.words = residues};
}

u64 wordBytes(const Plan& plan) { return u64{traitsOf(plan.type()).wordBytes()} * plan.words(); }

}  // namespace

TwoPassBatch::TwoPassBatch(Device& device, const TransformKernels& kernels, u32 exponent, const BatchNeeds& needs,
                           Way way)
    : exponent_(exponent),
      words_(kernels.plan.words()),
      needs_(needs),
      way_(way),
      arrays_(device.allocate(blockBytes(kernels.plan, needs))),
      scratchWords_(device.allocate(wordBytes(kernels.plan) * roomFor(needs, way).words)),
      limbs_(device.allocate(kernels.plan.arrayBytes())),
      columns_(device, kernels, *arrays_, roomFor(needs, way)),
      rows_(device, kernels, *arrays_),
      packer_(device, kernels.plan, exponent, *limbs_, columns_.carries()) {
  const Weights weights(kernels.plan, exponent);
  steps_ = weights.steps(1);
  readingSteps_ = weights.steps(kernels.plan.width());
  plain_ = weights.locate({});
  positions_ = device.upload(weights.positions());
}

u64 TwoPassBatch::blockBytes(const Plan& plan, const BatchNeeds& needs) {
  return plan.arrayBytes() * needs.registers * needs.lanes;
}

u64 TwoPassBatch::bytes(const Plan& plan, const BatchNeeds& needs, Way way) {
  const ColumnPass::Room room = roomFor(needs, way);
  return blockBytes(plan, needs) + wordBytes(plan) * room.words + plan.arrayBytes() + ColumnPass::bytes(plan, room);
}

void TwoPassBatch::write(Reg x, std::span<const mpz_class> values) {
  for (u32 lane = 0; lane < lanes(); ++lane) {
    packer_.write(*scratchWords_, values[lane]);
    columns_.fromWords(*scratchWords_, {*positions_, Argument(steps_)}, batchOf(x, lane));
  }
}

std::vector<mpz_class> TwoPassBatch::read(Reg x) {
  std::vector<mpz_class> values;
  for (u32 lane = 0; lane < lanes(); ++lane) {
    columns_.toWords(*scratchWords_, {*positions_, Argument(readingSteps_)}, Argument(plain_), batchOf(x, lane));
    values.push_back(packer_.read(*scratchWords_));
  }
  return values;
}

// The lanes go through the whole program in equal shares, so that a large cache can hold the registers of one.
void TwoPassBatch::run(std::span<const Product> program) {
  const auto share = static_cast<u32>(ceilDiv(lanes(), ceilDiv(lanes(), way_.launchLanes)));
  for (u32 first = 0; first < lanes(); first += share) {
    for (std::span<const Product> rest = program; !rest.empty();) {
      const std::size_t count = independentProducts(rest, mostTogether);
      runTogether(rest.first(count), first, std::min(share, lanes() - first));
      rest = rest.subspan(count);
    }
  }
}

u32 TwoPassBatch::arrayOf(Reg x, u32 lane) const {
  if (static_cast<u32>(x) >= needs_.registers) throw std::out_of_range("a register that was not asked for");
  return static_cast<u32>(x) * lanes() + lane;
}

Batch TwoPassBatch::batchOf(Reg x, u32 lane) const {
  Batch batch;
  batch.add(arrayOf(x, lane));
  return batch;
}

void TwoPassBatch::runTogether(std::span<const Product> products, u32 firstLane, u32 lanes) {
  const auto sumOf = [&](const Operand& operand) {
    return ArraySum{arrayOf(operand.first, firstLane), arrayOf(operand.second, firstLane), operand.sign};
  };
  Batch all{.lanes = lanes};
  BatchProducts squares{all};
  BatchProducts others{all};
  for (const Product& product : products) {
    const u32 to = arrayOf(product.out, firstLane);
    (product.isSquare() ? squares : others).add(to, sumOf(product.left), sumOf(product.right));
    all.add(to);
  }
  rows_.square(squares);
  rows_.multiply(others);

  const ColumnPass::Exponent exponent{*positions_, Argument(steps_)};
  if (way_.fused) return columns_.carry(exponent, Argument(plain_), all);
  columns_.toWords(*scratchWords_, exponent, Argument(plain_), all);
  columns_.fromWords(*scratchWords_, exponent, all);
}

}  // namespace nightjar
