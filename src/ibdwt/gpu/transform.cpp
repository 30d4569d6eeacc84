#include "ibdwt/gpu/transform.h"

#include <bit>
#include <functional>
#include <future>

#include "ibdwt/gpu/prelude.h"
#include "ibdwt/plan/shapes.h"
#include "ibdwt/tables/twiddles.h"

namespace nightjar {
namespace {

struct Trouble {
  u32 roundoff = 0;  // the high half of a double, or for an integer transform in units of 2^-31
  u32 stalled = 0;
};

u64 carryBytes(const Plan& plan) { return sizeof(i64) * plan.tiles() * plan.height(); }

u64 boxBytes(const Plan& plan) {
  const u64 letters = plan.columns.inner + ceilDiv(plan.columns.inner, carriesSharing(plan.type()));
  return sizeof(u32) * letters * plan.columns.innerThreads();
}

}  // namespace

TransformKernels::TransformKernels(Device& device, const Plan& plan, CarryShape carry, bool spectra)
    : plan(plan),
      columnSchedule(scheduleColumns(plan.columns)),
      rowSchedule(scheduleRows(plan.rows, plan.rowColumns())) {
  const DeviceProfile profile(device.capabilities());
  // Integer kernels are several times longer, so a GPU gets a program for each, and they are built side by side.
  const bool apart = isExact(plan.type()) && profile.gpu;
  const auto start = [&](u32 count, const std::function<Source(u32 wanted)>& source) {
    std::vector<std::shared_future<std::shared_ptr<Program>>> programs;
    for (u32 i = 0; i < count; ++i) {
      const auto build = [&device, source, wanted = apart ? 1U << i : 255]() -> std::shared_ptr<Program> {
        return device.compile(source(wanted));
      };
      programs.push_back(apart || i == 0 ? std::async(std::launch::async, build).share() : programs.front());
    }
    return programs;
  };
  const auto laterRows =
      start(spectra ? 6 : 1, [&](u32 wanted) { return rowSource(plan, rowSchedule, profile, wanted); });
  const auto laterColumns =
      start(2, [&](u32 wanted) { return columnSource(plan, columnSchedule, carry, profile, wanted); });
  if (plan.middle > 1) middle = device.compile(middleSource(plan, profile));
  for (const auto& program : laterColumns) columns.push_back(program.get());
  for (const auto& program : laterRows) rows.push_back(program.get());
}

Transform::Transform(Device& device, const TransformKernels& kernels, u32 exponent)
    : device_(device),
      plan_(kernels.plan),
      weights_(plan_, exponent),
      steps_(weights_.steps(1)),
      stepsWithoutRows_(weights_.steps(plan_.rows.length())) {
  const u32 columnBytes = groupLocalBytes(plan_.columns, false, kernels.columnSchedule.points);
  const u32 rowBytes = groupLocalBytes(plan_.rows, true, kernels.rowSchedule.points);
  const auto column = [&](std::size_t program, const char* name, u32 localBytes) {
    return kernels.columns[program]->kernel(name, plan_.columns.groupSize(), localBytes);
  };
  const auto row = [&](std::size_t program, const char* name) {
    return program < kernels.rows.size() ? kernels.rows[program]->kernel(name, plan_.rows.groupSize(), rowBytes)
                                         : nullptr;
  };
  carry_ = column(0, "carryColumns", columnBytes);
  enter_ = column(1, "enter", columnBytes);
  leave_ = column(1, "leave", columnBytes);
  settle_ = column(1, "settle", 0);
  square_ = row(0, "squareRows");
  multiply_ = row(1, "multiplyRows");
  multiplyByDifference_ = row(2, "multiplyRowsByDifference");
  transform_ = row(3, "transformRows");
  untransform_ = row(4, "untransformRows");
  transformAndMultiply_ = row(5, "transformAndMultiplyRows");

  data_ = device.allocate(plan_.arrayBytes());
  carries_ = device.allocate(carryBytes(plan_));
  const MailShape mail = mailShape(plan_, DeviceProfile(device.capabilities()));
  ticketCount_ = plan_.tiles() + mail.chains;
  boxes_ = device.allocate(boxBytes(plan_) * (mail.boxes + 1));
  receipts_ = device.allocate(sizeof(u32) * ticketCount_);
  tickets_ = device.allocate(sizeof(u32));
  trouble_ = device.allocate(sizeof(Trouble));
  positions_ = device.upload(weights_.positions());

  const Twiddles twiddles = makeTwiddles(plan_, kernels.columnSchedule, kernels.rowSchedule);
  columnLanes_ = device.upload(twiddles.columnLanes);
  columnTwiddles_ = device.upload(twiddles.columns);
  rowLanes_ = device.upload(twiddles.rowLanes);
  rowCommon_ = device.upload(twiddles.rowCommon);
  rowOwn_ = device.upload(twiddles.rowOwn);
  irregular_ = device.upload(twiddles.irregular);
  if (kernels.middle) {
    forwardMiddle_ = kernels.middle->kernel("forwardMiddle", middleGroupSize, plan_.middleLocalBytes());
    inverseMiddle_ = kernels.middle->kernel("inverseMiddle", middleGroupSize, plan_.middleLocalBytes());
    middleTwiddles_ = device.upload(twiddles.middle);
  }
}

u64 Transform::bytes(const Plan& plan) {
  const u64 positions = sizeof(Weights::Position) * (plan.columns.innerThreads() + plan.tiles());
  return plan.arrayBytes() + carryBytes(plan) + (boxBytes(plan) + sizeof(u64)) * (plan.tiles() + 1) + positions +
         twiddleBytes(plan);
}

void Transform::enter(const Memory& words) {
  device_.launch(*enter_, plan_.tiles(), *data_, *columnTwiddles_, *columnLanes_, *positions_, steps_, words);
  runMiddle(forwardMiddle_.get());
}

void Transform::carry(const Affine& affine) {
  runMiddle(inverseMiddle_.get());
  device_.launch(*carry_, ticketCount_, *data_, *columnTwiddles_, *columnLanes_, *positions_, steps_,
                 weights_.locate(affine), *trouble_, *boxes_, *receipts_, *tickets_);
  runMiddle(forwardMiddle_.get());
}

void Transform::square() { runRows(*square_, {*data_, 0}, {*data_, 0}); }
void Transform::multiply(SpectrumPlace y) { runRows(*multiply_, y, y); }
void Transform::multiplyByDifference(SpectrumPlace plus, SpectrumPlace minus) {
  runRows(*multiplyByDifference_, plus, minus);
}
void Transform::transform(SpectrumPlace to) { runRows(*transform_, to, to); }
void Transform::transformAndMultiply(SpectrumPlace to, SpectrumPlace y) { runRows(*transformAndMultiply_, y, to); }
void Transform::untransform(SpectrumPlace from) { runRows(*untransform_, from, from); }

void Transform::leave(Memory& words, const Affine& affine) { leaveWith(words, affine, steps_); }
void Transform::leaveEntered(Memory& words) { leaveWith(words, {}, stepsWithoutRows_); }

Health Transform::health() {
  const Trouble trouble = device_.download<Trouble>(*trouble_, 1).front();
  const Trouble none;
  device_.write(*trouble_, std::as_bytes(std::span(&none, 1)));
  // An overflow or a NaN counts as the worst round-off there is.
  const double roundoff = isExact(plan_.type())
                              ? 0x1p-31 * trouble.roundoff
                              : std::bit_cast<double>(std::min(u64{trouble.roundoff} << 32, std::bit_cast<u64>(0.5)));
  return {.roundoff = roundoff, .stalled = trouble.stalled != 0};
}

void Transform::runRows(Kernel& kernel, SpectrumPlace spectrum, SpectrumPlace other) {
  device_.launch(kernel, plan_.rowGroups(), *data_, *rowCommon_, *rowOwn_, *rowLanes_, *irregular_, spectrum.slab,
                 spectrum.offset, spectrum.stride, other.slab, other.offset, other.stride);
}

void Transform::runMiddle(Kernel* kernel) {
  if (kernel == nullptr) return;
  device_.launch(*kernel, plan_.middleGroups(), *data_, *middleTwiddles_);
}

void Transform::leaveWith(Memory& words, const Affine& affine, const std::vector<std::byte>& steps) {
  runMiddle(inverseMiddle_.get());
  device_.launch(*leave_, plan_.tiles(), *data_, *columnTwiddles_, *columnLanes_, *positions_, steps,
                 weights_.locate(affine), *trouble_, words, *carries_);
  device_.launch(*settle_, plan_.tiles(), *positions_, steps, words, *carries_);
}

}  // namespace nightjar
