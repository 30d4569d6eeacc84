// Tells bad data from bad luck, where data is judged by arithmetic that has no check of its own.
#pragma once

#include <functional>
#include <string_view>

#include "base/log.h"
#include "base/types.h"
#include "math/big.h"

namespace nightjar {

// `discrepancy` gives 0 if the data passes. A fault of the device does not repeat itself, so the data fails only once
// the same discrepancy has come twice. Throws an Error with Status::hardware if a few tries settle nothing.
bool passesOrFailsTwice(Log& log, u32 exponent, std::string_view what, const std::function<mpz_class()>& discrepancy);

}  // namespace nightjar
