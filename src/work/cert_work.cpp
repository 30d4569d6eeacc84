#include "work/cert_work.h"

#include <algorithm>

#include "algo/checked_power.h"
#include "base/hash.h"
#include "math/bytes.h"
#include "math/mersenne.h"

namespace nightjar {
namespace {

mpz_class readCertStart(const fs::path& file, u32 exponent) {
  const std::size_t size = residueBytes(exponent);
  const auto unusable = [&](std::string_view why) {
    return Error(Status::usage, "cannot use the start file {}: {}", file, why);
  };
  const std::optional<std::string> bytes = readStartIfPresent(file, size + 1);
  if (!bytes) throw unusable("it is missing");
  if (bytes->size() != size)
    throw unusable(fmt::format("it has {} than {} bytes", bytes->size() < size ? "fewer" : "more", size));
  mpz_class start = fromBytes(*bytes);
  if (start == 0 || start >= mersenne(exponent)) throw unusable("its value is zero or out of range");
  return start;
}

}  // namespace

Outcome runCert(const Context& context, const Task& task) {
  const u32 exponent = task.exponent;
  const Power power{.start = readCertStart(context.certStartFile(exponent), exponent),
                    .steps = task.squarings,
                    .block = context.options.block != 0 ? context.options.block : rarelyCheckedBlock(task.squarings)};

  // One exponent may be certified more than once, and a checkpoint fits only its own start value and count.
  const std::string extension = fmt::format("cert{}-{:08x}", power.steps, crc32(viewBytes(power.start)));
  Phase phase = context.powerPhase(exponent, power);
  phase.store = context.checkpoints(exponent, extension);
  phase.iterations = true;
  const SharedSnapshot last = context.runner.run(phase).state;

  std::string digest = Hash::sha3().add(toBytes(last->value("residue"), residueBytes(exponent))).digest();
  std::ranges::reverse(digest);
  const CertResult result{.sha3 = toHex(digest), .squarings = task.squarings, .gerbiczErrors = last->errors};
  return {.results = {{exponent, last->words, result}}, .leftovers = phase.store->files()};
}

}  // namespace nightjar
