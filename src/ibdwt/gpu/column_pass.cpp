#include "ibdwt/gpu/column_pass.h"

#include "ibdwt/plan/carry_layout.h"
#include "ibdwt/tables/twiddles.h"

namespace nightjar {
namespace {

u64 carryBytes(const Plan& plan) { return sizeof(i64) * plan.tiles() * plan.height(); }
u64 boxBytes(const Plan& plan) { return sizeof(u32) * CarryLayout(plan.columns).letters * plan.columns.innerThreads(); }

}  // namespace

u64 positionBytes(const Plan& plan) {
  return u64{CarryLayout(plan.columns).positionBytes} * (plan.columns.innerThreads() + plan.tiles());
}

ColumnPass::ColumnPass(Device& device, const TransformKernels& kernels, Memory& arrays, Room room)
    : device_(device), plan_(kernels.plan), serving_(kernels.serving), arrays_(arrays), exponents_(room.exponents) {
  const PassPrograms& programs = kernels.columns;
  const u32 groupSize = plan_.columns.groupSize();
  const u32 localBytes = columnLocalBytes(plan_, kernels.columnLanes, serving_);
  carry_ = programs.first->kernel("carryColumns", groupSize, localBytes);
  if (room.words != 0) {
    toWords_ = programs.others->kernel("toWords", groupSize, localBytes);
    applyCarries_ = programs.others->kernel("applyCarries", groupSize, 0);
    fromWords_ = programs.others->kernel("fromWords", groupSize, localBytes);
    carries_ = device.allocate(carryBytes(plan_) * room.words);
  }

  const MailShape mail = mailShape(plan_, DeviceProfile(device.capabilities()), serving_);
  ticketCount_ = plan_.tiles() + mail.chains;
  boxes_ = device.allocate(boxBytes(plan_) * (mail.boxes + 1) * room.fused);
  receipts_ = device.allocate(sizeof(u32) * ticketCount_ * room.fused);
  tickets_ = device.allocate(sizeof(u32));
  health_ = device.allocate(sizeof(HealthFlags) * exponents_);

  const ColumnTables tables = makeColumnTables(plan_, kernels.columnLanes);
  lanes_ = device.upload(tables.lanes);
  twiddles_ = device.upload(tables.twiddles);
}

u64 ColumnPass::bytes(const Plan& plan, Room room) {
  return carryBytes(plan) * room.words + (boxBytes(plan) + sizeof(u64)) * (plan.tiles() + 1) * room.fused +
         positionBytes(plan) * room.exponents + twiddleBytes(plan);
}

void ColumnPass::carry(const Exponent& exponent, const Argument& affine, const Batch& batch) {
  device_.launch(*carry_, ticketCount_ * batch.residues(), arrays_, *twiddles_, *lanes_, exponent.positions,
                 exponent.steps, affine, *health_, *boxes_, *receipts_, *tickets_, argumentOf(batch));
}

void ColumnPass::toWords(Memory& words, const Exponent& exponent, const Argument& affine, const Batch& batch) {
  const u32 groups = plan_.tiles() * batch.residues();
  device_.launch(*toWords_, groups, arrays_, *twiddles_, *lanes_, exponent.positions, exponent.steps, affine, *health_,
                 words, *carries_, argumentOf(batch));
  device_.launch(*applyCarries_, groups, exponent.positions, exponent.steps, words, *carries_);
}

void ColumnPass::fromWords(const Memory& words, const Exponent& exponent, const Batch& batch) {
  device_.launch(*fromWords_, plan_.tiles() * batch.residues(), arrays_, *twiddles_, *lanes_, exponent.positions,
                 exponent.steps, words, argumentOf(batch));
}

std::vector<Health> ColumnPass::health() { return takeHealth(device_, *health_, exponents_, plan_.type()); }

Argument ColumnPass::argumentOf(const Batch& batch) const {
  Argument argument(batch);
  argument.size = Batch::bytesFor(serving_);
  return argument;
}

}  // namespace nightjar
