// For work that can make do with less device memory than it would like.
#pragma once

#include <functional>

#include "base/error.h"
#include "engine/engine_source.h"

namespace nightjar {

// While the needs do not fit, `smaller` is told why, and gives the next to try, or nothing if there are none.
inline std::unique_ptr<Engine> createFitting(EngineSource& engines, u32 exponent, Needs needs, const Caution& caution,
                                             const std::function<std::optional<Needs>(const Error&)>& smaller) {
  for (;;) {
    try {
      return engines.create(exponent, needs, caution);
    } catch (const Error& error) {
      const std::optional<Needs> next = error.status() == Status::memory ? smaller(error) : std::nullopt;
      if (!next) throw;
      needs = *next;
    }
  }
}

}  // namespace nightjar
