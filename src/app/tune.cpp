// -tune: the long search for the fastest plan of each exponent.
#include <cstdlib>
#include <future>

#include "app/commands.h"

namespace nightjar {

Status runTune(const Context& context, Card& card) {
  constexpr u32 wavefront = 136279841;
  const std::vector<u32>& exponents = context.options.exponents;
  auto tuning = std::async(std::launch::async, [&] {
    for (const u32 exponent : exponents.empty() ? std::vector{wavefront} : exponents) card.tune(exponent);
  });

  // A driver's compiler cannot be interrupted, and may take a minute. A search that is cut short has nothing to save.
  while (tuning.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (context.stop.requested() && tuning.wait_for(std::chrono::seconds(1)) != std::future_status::ready) {
      context.log("error: stopped before the end");
      std::_Exit(static_cast<int>(Status::failed));
    }
  }
  tuning.get();
  return Status::ok;
}

}  // namespace nightjar
