// A test of the very kernels that a job will use, in a fraction of a second at any size.
#pragma once

#include "engine/engine_source.h"

namespace nightjar {

struct KnownAnswer {
  bool right = false;  // the arithmetic
  Health health;       // of squarings that fill every word, as a job's will

  bool passed() const { return right && health.sound(); }

  // Its only fault is round-off, for which the exponent is to blame and not the kernels.
  bool tooShort() const { return right && !health.stalled && !health.sound(); }
};

// Overwrites the first register and the first two spectra, if the engine was given any.
KnownAnswer checkKnownAnswer(Engine& engine, const Needs& needs);

// Overwrites the first three registers. Every lane gets other numbers.
KnownAnswer checkKnownAnswer(BatchEngine& engine);

}  // namespace nightjar
