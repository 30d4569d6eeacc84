#include "ibdwt/gpu/transform.h"

#include <bit>

#include "ibdwt/plan/shapes.h"
#include "ibdwt/tables/twiddles.h"

namespace nightjar {
namespace {

u64 carryBytes(const Plan& plan) { return sizeof(i64) * plan.tiles() * plan.height(); }
u64 boxBytes(const Plan& plan) { return sizeof(u32) * CarryLayout(plan.columns).letters * plan.columns.innerThreads(); }

}  // namespace

Transform::Transform(Device& device, const TransformKernels& kernels, u32 exponent, const Needs& needs)
    : device_(device),
      plan_(kernels.plan),
      weights_(plan_, exponent),
      array_(device.allocate(plan_.arrayBytes())),
      rows_(device, kernels, needs, *array_) {
  for (const u32 gain : {1U, plan_.rows.length(), plan_.width()}) steps_[gain] = weights_.steps(gain);
  const PassPrograms& programs = kernels.columns;
  const u32 groupSize = plan_.columns.groupSize();
  const u32 localBytes = columnMemory(plan_.columns, kernels.columnLanes.points).bytes;
  carry_ = programs.first->kernel("carryColumns", groupSize, localBytes);
  toWords_ = programs.others->kernel("toWords", groupSize, localBytes);
  applyCarries_ = programs.others->kernel("applyCarries", groupSize, 0);
  fromWords_ = programs.others->kernel("fromWords", groupSize, localBytes);

  carries_ = device.allocate(carryBytes(plan_));
  const MailShape mail = mailShape(plan_, DeviceProfile(device.capabilities()));
  ticketCount_ = plan_.tiles() + mail.chains;
  boxes_ = device.allocate(boxBytes(plan_) * (mail.boxes + 1));
  receipts_ = device.allocate(sizeof(u32) * ticketCount_);
  tickets_ = device.allocate(sizeof(u32));
  health_ = device.allocate(sizeof(HealthFlags));
  positions_ = device.upload(weights_.positions());

  const ColumnTables tables = makeColumnTables(plan_, kernels.columnLanes);
  lanes_ = device.upload(tables.lanes);
  twiddles_ = device.upload(tables.twiddles);
}

u64 Transform::bytes(const Plan& plan, const Needs& needs) {
  const u64 positions = u64{CarryLayout(plan.columns).positionBytes} * (plan.columns.innerThreads() + plan.tiles());
  u64 bytes = plan.arrayBytes() + carryBytes(plan) + (boxBytes(plan) + sizeof(u64)) * (plan.tiles() + 1) + positions +
              twiddleBytes(plan);
  for (const Field field : fieldsOf(plan.type()))
    bytes +=
        traitsOf(field).bytes() * plan.spectrumPoints(field) * needs.spectra + Correlator::bytes(needs.correlation);
  return bytes;
}

void Transform::fromWords(const Memory& words) {
  device_.launch(*fromWords_, plan_.tiles(), *array_, *twiddles_, *lanes_, *positions_, steps_.at(1), words);
  rows_.arrayRewritten();
}

void Transform::carry(const Affine& affine) {
  device_.launch(*carry_, ticketCount_, *array_, *twiddles_, *lanes_, *positions_, steps_.at(1),
                 weights_.locate(affine), *health_, *boxes_, *receipts_, *tickets_);
}

void Transform::rows(RowOperation operation, Spectrum y, Spectrum w) { rows_.run(operation, y, w); }

void Transform::productToWords(Memory& words, const Affine& affine) { toWords(words, affine, 1); }

// The weights divide by all the points, so they must make up for the passes that have not run.
void Transform::forwardToWords(Memory& words) { toWords(words, {}, plan_.width() / rows_.joinRows()); }

Health Transform::health() {
  const HealthFlags flags = device_.download<HealthFlags>(*health_, 1).front();
  const HealthFlags none;
  device_.write(*health_, std::as_bytes(std::span(&none, 1)));
  const double roundoff =
      usesFp64(plan_.type()) ? std::bit_cast<double>(u64{flags.roundoff} << 32) : std::bit_cast<float>(flags.roundoff);
  // An overflow or a NaN counts as the worst round-off there is.
  return {.roundoff = roundoff >= 0 && roundoff < 0.5 ? roundoff : 0.5, .stalled = flags.stalled != 0};
}

void Transform::toWords(Memory& words, const Affine& affine, u32 gain) {
  const std::vector<std::byte>& steps = steps_.at(gain);
  device_.launch(*toWords_, plan_.tiles(), *array_, *twiddles_, *lanes_, *positions_, steps, weights_.locate(affine),
                 *health_, words, *carries_);
  device_.launch(*applyCarries_, plan_.tiles(), *positions_, steps, words, *carries_);
}

}  // namespace nightjar
