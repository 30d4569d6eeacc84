// The row pass, with the middle passes around it and the stored spectra that it reads and writes.
#pragma once

#include <deque>

#include "ibdwt/gpu/correlator.h"
#include "ibdwt/gpu/transform_kernels.h"

namespace nightjar {

// In the order of rowKernels. With z the array's spectrum, y the one that is read and w the other one:
enum class RowOperation {
  square,                // z = z^2
  multiply,              // z = z y
  multiplyByDifference,  // z = z (y - w)
  transform,             // w = z
  untransform,           // z = y
  transformAndMultiply,  // w = z, then z = z y; y and w must differ
};

// What the row kernels read for one part of the element.
class PartTables {
 public:
  PartTables(Device& device, const TransformKernels& kernels, u32 part);

  void appendTo(std::vector<Argument>& arguments) const;
  const Memory& middleTwiddles() const { return *middle_; }

 private:
  std::unique_ptr<Memory> lanes_, common_, own_, irregular_, middle_;
};

class RowPass {
 public:
  // All that belongs to one part of the element.
  struct Plane {
    Plane(Device& device, const TransformKernels& kernels, u32 part, const Needs& needs);

    SpectrumStore spectra;
    Correlator correlator;
    PartTables tables;
    std::unique_ptr<Kernel> forwardMiddle, inverseMiddle;
  };

  RowPass(Device& device, const TransformKernels& kernels, const Needs& needs, Memory& array);

  void run(RowOperation operation, Spectrum y, Spectrum w);

  // `transform` leaves the rows as the middle pass has cut them. This undoes that, but for a factor that it returns.
  u32 joinRows();
  void arrayRewritten() { cut_ = false; }

  std::deque<Plane>& planes() { return planes_; }

 private:
  struct Launch {
    PartRange parts;
    std::array<std::unique_ptr<Kernel>, rowKernels.size()> kernels;
  };

  void runRows(const Launch& launch, RowOperation operation, Spectrum y, Spectrum w);
  void runMiddle(const Plane& plane, Kernel* kernel);

  Device& device_;
  Plan plan_;
  Memory& array_;
  std::vector<Launch> launches_;
  std::deque<Plane> planes_;         // which cannot move
  std::vector<Argument> arguments_;  // kept for its room
  bool cut_ = false;
};

}  // namespace nightjar
