#include "ibdwt/gpu/transform_kernels.h"

#include <functional>
#include <future>

namespace nightjar {

TransformKernels::TransformKernels(Device& device, const Plan& plan, CarryShape carry, bool spectra, Serving serving)
    : plan(plan),
      serving(serving),
      columnLanes(dealColumns(plan.columns)),
      rows(plan.rowPrograms().size()),
      middles(fieldsOf(plan.type()).size()) {
  for (const Field field : fieldsOf(plan.type()))
    rowLanes.push_back(dealRows(plan.rows, plan.rowColumns(), traitsOf(field).slices));
  const DeviceProfile profile(device.capabilities());
  std::vector<std::future<void>> builds;
  const auto build = [&](std::shared_ptr<Program>& program, Source source) {
    builds.push_back(
        std::async(std::launch::async, [&, source = std::move(source)] { program = device.compile(source); }));
  };

  // A GPU's compiler takes its time over each kernel, and a CPU's over each program.
  const bool apart = profile.gpu || serving == Serving::tests;
  const auto buildPass = [&](PassPrograms& pass, bool others, const std::function<Source(Wanted)>& source) {
    build(pass.first, source(apart ? Wanted::first : Wanted::all));
    if (apart && others) build(pass.others, source(Wanted::others));
  };
  buildPass(columns, serving != Serving::tests,
            [&](Wanted wanted) { return columnSource(plan, columnLanes, carry, profile, wanted, serving); });
  for (std::size_t i = 0; const PartRange parts : plan.rowPrograms())
    buildPass(rows[i++], spectra,
              [&](Wanted wanted) { return rowSource(plan, parts, rowLanes, profile, wanted, serving); });
  for (u32 part = 0; part < middles.size() && plan.middle > 1; ++part)
    build(middles[part], middleSource(plan, part, profile));
  for (std::future<void>& each : builds) each.get();
  if (apart) return;
  columns.others = columns.first;
  for (PassPrograms& pass : rows) pass.others = pass.first;
}

}  // namespace nightjar
