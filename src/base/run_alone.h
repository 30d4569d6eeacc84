// How code that times a device asks to have it to itself.
#pragma once

#include <functional>

namespace nightjar {

// Runs the timing while no other worker uses the card.
using RunAlone = std::function<void(const std::function<void()>& timing)>;

}  // namespace nightjar
