#include "ibdwt/gpu/row_pass.h"

#include <utility>

#include "ibdwt/tables/twiddles.h"

namespace nightjar {

PartTables::PartTables(Device& device, const TransformKernels& kernels, u32 part) {
  const RowTables tables =
      makeRowTables(kernels.plan, kernels.plan.parts()[part], kernels.columnLanes, kernels.rowLanes[part]);
  lanes_ = device.upload(tables.lanes);
  common_ = device.upload(tables.common);
  own_ = device.upload(tables.own);
  irregular_ = device.upload(tables.irregular);
  if (kernels.plan.middle > 1) middle_ = device.upload(tables.middle);
}

void PartTables::appendTo(std::vector<Argument>& arguments) const {
  for (const auto* table : {&common_, &own_, &lanes_, &irregular_}) arguments.emplace_back(**table);
}

RowPass::Plane::Plane(Device& device, const TransformKernels& kernels, u32 part, const Needs& needs)
    : spectra(device, kernels.plan, kernels.plan.parts()[part], needs),
      correlator(device, spectra, needs.correlation),
      tables(device, kernels, part) {
  if (kernels.plan.middle == 1) return;
  const u32 localBytes = kernels.plan.middleLocalBytes(spectra.part().field);
  forwardMiddle = kernels.middles[part]->kernel("forwardMiddle", middleGroupSize, localBytes);
  inverseMiddle = kernels.middles[part]->kernel("inverseMiddle", middleGroupSize, localBytes);
}

RowPass::RowPass(Device& device, const TransformKernels& kernels, const Needs& needs, Memory& array)
    : device_(device), plan_(kernels.plan), array_(array) {
  for (const PartRange parts : plan_.rowPrograms()) {
    const PassPrograms& programs = kernels.rows[launches_.size()];
    const u32 localBytes = rowLocalBytes(plan_, parts, kernels.rowLanes);
    Launch& launch = launches_.emplace_back(Launch{parts});
    for (std::size_t i = 0; i < rowKernels.size(); ++i) {
      if (Program* const program = (i == 0 ? programs.first : programs.others).get())
        launch.kernels.at(i) = program->kernel(rowKernels.at(i), plan_.rows.groupSize(), localBytes);
    }
  }
  for (u32 part = 0; part < kernels.rowLanes.size(); ++part) planes_.emplace_back(device, kernels, part, needs);
}

// A plane's middle passes go right before and after its rows, while the cache may still have it.
void RowPass::run(RowOperation operation, Spectrum y, Spectrum w) {
  const bool wasCut = std::exchange(cut_, operation == RowOperation::transform);
  for (const Launch& launch : launches_) {
    const Plane& plane = planes_[launch.parts.first];
    if (!wasCut && operation != RowOperation::untransform) runMiddle(plane, plane.forwardMiddle.get());
    runRows(launch, operation, y, w);
    if (!cut_) runMiddle(plane, plane.inverseMiddle.get());
  }
}

u32 RowPass::joinRows() {
  if (!std::exchange(cut_, false)) return 1;
  for (const Plane& plane : planes_) runMiddle(plane, plane.inverseMiddle.get());
  return plan_.middle;
}

void RowPass::runRows(const Launch& launch, RowOperation operation, Spectrum y, Spectrum w) {
  std::array<std::optional<SpectrumPlace>, 4> places;  // which the arguments point into
  auto* place = places.data();
  u32 groups = 0;
  arguments_.assign(1, Argument(array_));
  for (u32 part = launch.parts.first; part < launch.parts.end; ++part) {
    const Plane& plane = planes_[part];
    groups += plan_.rowGroups(plane.spectra.part().field);
    plane.tables.appendTo(arguments_);
    for (const Spectrum spectrum : {y, w}) {
      const SpectrumPlace& at =
          (place++)->emplace(operation == RowOperation::square ? SpectrumPlace{array_} : plane.spectra[spectrum]);
      arguments_.insert(arguments_.end(), {Argument(at.slab), Argument(at.offset), Argument(at.stride)});
    }
  }
  device_.enqueue(*launch.kernels.at(static_cast<std::size_t>(operation)), groups, arguments_);
}

void RowPass::runMiddle(const Plane& plane, Kernel* kernel) {
  if (kernel != nullptr) device_.launch(*kernel, plan_.middleGroups(), array_, plane.tables.middleTwiddles());
}

}  // namespace nightjar
