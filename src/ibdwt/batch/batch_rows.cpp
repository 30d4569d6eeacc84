#include "ibdwt/batch/batch_rows.h"

namespace nightjar {

BatchRows::BatchRows(Device& device, const TransformKernels& kernels, Memory& arrays)
    : device_(device), arrays_(arrays), groups_(kernels.plan.rowGroups(fieldsOf(kernels.plan.type()).front())) {
  const Plan& plan = kernels.plan;
  for (const PartRange parts : plan.rowPrograms()) {
    const PassPrograms& programs = kernels.rows[launches_.size()];
    const auto kernel = [&](Program* program, const char* name) {
      const u32 localBytes = rowLocalBytes(plan, parts, kernels.rowLanes);
      return program != nullptr ? program->kernel(name, plan.rows.groupSize(), localBytes) : nullptr;
    };
    launches_.push_back(
        {parts, kernel(programs.first.get(), sumKernels[0]), kernel(programs.others.get(), sumKernels[1])});
  }
  for (u32 part = 0; part < kernels.rowLanes.size(); ++part) tables_.emplace_back(device, kernels, part);
}

void BatchRows::run(const BatchProducts& products, std::unique_ptr<Kernel> Launch::*kernel) {
  if (products.batch.entries == 0) return;
  for (const Launch& launch : launches_) {
    arguments_.assign({Argument(arrays_), Argument(products.batch), Argument(products.operands)});
    for (u32 part = launch.parts.first; part < launch.parts.end; ++part) tables_[part].appendTo(arguments_);
    const u32 groups = groups_ * (launch.parts.end - launch.parts.first) * products.batch.residues();
    device_.enqueue(*(launch.*kernel), groups, arguments_);
  }
}

}  // namespace nightjar
