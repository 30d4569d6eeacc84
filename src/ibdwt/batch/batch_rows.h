// The row pass of a batch. The kernels are in cl/pass/sum_kernels.cl.
#pragma once

#include "ibdwt/gpu/row_pass.h"

namespace nightjar {

// Products that go into one launch.
struct BatchProducts {
  Batch batch;
  BatchOperands operands{};

  void add(u32 to, ArraySum left, ArraySum right) {
    operands.at(batch.entries) = {left, right};
    batch.add(to);
  }
};

class BatchRows {
 public:
  BatchRows(Device& device, const TransformKernels& kernels, Memory& arrays);

  // These take arrays whose columns are transformed, and leave products that await their carry.
  void square(const BatchProducts& products) { run(products, &Launch::square); }  // the left operands
  void multiply(const BatchProducts& products) { run(products, &Launch::multiply); }

 private:
  struct Launch {
    PartRange parts;
    std::unique_ptr<Kernel> square, multiply;
  };

  void run(const BatchProducts& products, std::unique_ptr<Kernel> Launch::*kernel);

  Device& device_;
  Memory& arrays_;
  u32 groups_;  // of one part of one residue
  std::vector<Launch> launches_;
  std::vector<PartTables> tables_;
  std::vector<Argument> arguments_;  // kept for its room
};

}  // namespace nightjar
