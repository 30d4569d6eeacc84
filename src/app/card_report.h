// The few lines about a card that a bug report needs.
#pragma once

#include "ibdwt/tune/card.h"

namespace nightjar {

// `plans` has a line for each plan that was run, with its speed.
std::string cardReport(Card& card, const std::vector<std::string>& plans);

}  // namespace nightjar
