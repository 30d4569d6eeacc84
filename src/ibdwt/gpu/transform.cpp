#include "ibdwt/gpu/transform.h"

namespace nightjar {

Transform::Transform(Device& device, const TransformKernels& kernels, u32 exponent, const Needs& needs)
    : plan_(kernels.plan),
      weights_(plan_, exponent),
      array_(device.allocate(plan_.arrayBytes())),
      positions_(device.upload(weights_.positions())),
      columns_(device, kernels, *array_, {}),
      rows_(device, kernels, needs, *array_) {
  for (const u32 gain : {1U, plan_.rows.length(), plan_.width()}) steps_[gain] = weights_.steps(gain);
}

u64 Transform::bytes(const Plan& plan, const Needs& needs) {
  u64 bytes = plan.arrayBytes() + ColumnPass::bytes(plan, {});
  for (const Field field : fieldsOf(plan.type()))
    bytes +=
        traitsOf(field).bytes() * plan.spectrumPoints(field) * needs.spectra + Correlator::bytes(needs.correlation);
  return bytes;
}

void Transform::fromWords(const Memory& words) {
  columns_.fromWords(words, withGain(1));
  rows_.arrayRewritten();
}

void Transform::carry(const Affine& affine) { columns_.carry(withGain(1), Argument(weights_.locate(affine))); }

void Transform::rows(RowOperation operation, Spectrum y, Spectrum w) { rows_.run(operation, y, w); }

void Transform::productToWords(Memory& words, const Affine& affine) {
  columns_.toWords(words, withGain(1), Argument(weights_.locate(affine)));
}

// The weights divide by all the points, so they must make up for the passes that have not run.
void Transform::forwardToWords(Memory& words) {
  columns_.toWords(words, withGain(plan_.width() / rows_.joinRows()), Argument(weights_.locate({})));
}

}  // namespace nightjar
