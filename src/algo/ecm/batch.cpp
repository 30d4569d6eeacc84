#include "algo/ecm/batch.h"

#include "math/ecm/suyama.h"
#include "math/mersenne.h"

namespace nightjar {
namespace {

std::string entryName(u64 batch, std::string_view what) { return fmt::format("{}.{}", batch, what); }
std::string entryName(u64 batch, std::string_view what, u64 curve) {
  return fmt::format("{}.{}.{}", batch, what, curve);
}

std::vector<mpz_class> takeTail(std::vector<mpz_class>& values, u32 kept) {
  if (values.empty()) return {};
  std::vector<mpz_class> tail(std::make_move_iterator(values.begin() + kept), std::make_move_iterator(values.end()));
  values.resize(kept);
  return tail;
}

}  // namespace

EcmBatch EcmBatch::fresh(u32 exponent, u64 firstSigma, u32 curves) {
  EcmBatch batch{.firstSigma = firstSigma};
  for (u32 i = 0; i < curves; ++i) {
    const SuyamaCurve curve(firstSigma + i);
    batch.x.push_back(reduce(curve.x(), exponent));
    batch.z.push_back(reduce(curve.z(), exponent));
  }
  return batch;
}

EcmBatch EcmBatch::cutAfter(u32 curves) {
  return {firstSigma + curves, takeTail(x, curves), takeTail(z, curves), takeTail(product, curves), coverage, steps};
}

void EcmBatch::writeTo(Snapshot& state, u64 index) const {
  state.counters.insert({{entryName(index, "sigma"), firstSigma},
                         {entryName(index, "curves"), size()},
                         {entryName(index, "products"), product.size()},
                         {entryName(index, "done"), coverage.done},
                         {entryName(index, "owed-to"), coverage.owed.to()},
                         {entryName(index, "steps"), steps}});
  state.values[entryName(index, "owed")] = coverage.owed.bits();
  for (u32 i = 0; i < size(); ++i) {
    state.values[entryName(index, "x", i)] = x[i];
    state.values[entryName(index, "z", i)] = z[i];
    if (!product.empty()) state.values[entryName(index, "product", i)] = product[i];
  }
}

EcmBatch EcmBatch::readFrom(const Snapshot& state, u64 index) {
  const auto counter = [&](std::string_view what) { return state.counter(entryName(index, what)); };
  EcmBatch batch{.firstSigma = counter("sigma"), .coverage = {.done = counter("done")}, .steps = counter("steps")};
  const u64 owedTo = counter("owed-to");
  if (counter("curves") == 0 || (owedTo != 0 && owedTo - batch.coverage.done > Coverage::legWidth))
    throw Error(Status::disk, "the checkpoint is not of this job");
  if (owedTo != 0) batch.coverage.owed = OddSet(batch.coverage.done, owedTo, state.value(entryName(index, "owed")));
  for (u64 i = 0, curves = counter("curves"), products = counter("products"); i < curves; ++i) {
    batch.x.push_back(state.value(entryName(index, "x", i)));
    batch.z.push_back(state.value(entryName(index, "z", i)));
    if (products != 0) batch.product.push_back(state.value(entryName(index, "product", i)));
  }
  return batch;
}

}  // namespace nightjar
