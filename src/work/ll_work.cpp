#include "work/ll_work.h"

#include <random>

#include "algo/lucas_lehmer.h"
#include "work/import.h"

namespace nightjar {

Outcome runLl(const Context& context, const Task& task) {
  const u32 exponent = task.exponent;
  std::random_device entropy;
  const u32 shift = std::uniform_int_distribution<u32>(1, exponent - 1)(entropy);

  const auto store = context.checkpoints(exponent, "ll", OwlHeader::ll);
  const Phase phase{
      .exponent = exponent,
      .tag = "LL",
      .store = store,
      .imported = importCheckpoint(context, exponent, OwlHeader::ll, *store),
      .engine = context.engineFor(exponent, LucasLehmer::needs(exponent)),
      .job = [&](Engine* engine, const Snapshot* from) { return std::make_unique<LucasLehmer>(*engine, shift, from); },
      .iterations = true,
      .auditEvery = context.options.jacobiEvery,
  };
  const SharedSnapshot last = context.runner.run(phase).state;

  const LlResult result{.prime = last->value("residue") == 0,
                        .res64 = last->res64,
                        .shift = static_cast<u32>(last->counter("shift")),
                        .jacobiErrors = last->errors};
  return {.results = {{exponent, last->words, result}},
          .leftovers = joined(store->files(), context.pm1Files(exponent).keptFiles())};
}

}  // namespace nightjar
