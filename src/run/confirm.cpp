#include "run/confirm.h"

#include <algorithm>
#include <vector>

#include "base/error.h"

namespace nightjar {

bool passesOrFailsTwice(Log& log, u32 exponent, std::string_view what, const std::function<mpz_class()>& discrepancy) {
  constexpr std::size_t mostTries = 4;
  std::vector<mpz_class> seen;
  while (seen.size() < mostTries) {
    if (!seen.empty()) log("{} {} failed; trying again, in case the device was at fault", exponent, what);
    mpz_class found = discrepancy();
    if (found == 0) return true;
    if (std::ranges::find(seen, found) != seen.end()) return false;
    seen.push_back(std::move(found));
  }
  throw Error(Status::hardware, "{} failed {} times, each in another way", what, mostTries);
}

}  // namespace nightjar
