#include "algo/ecm/curves.h"

#include <bit>

#include "math/ecm/prac.h"
#include "math/ecm/suyama.h"
#include "math/mersenne.h"

// Products stand in pairs that do not depend on each other, which an engine may run at once.
namespace nightjar {

Curves::Curves(Recorder& recorder, u64 firstSigma, u32 count) : recorder_(recorder) {
  const mpz_class modulus = mersenne(recorder.exponent());
  std::vector<mpz_class> a24(count);
  for (u32 i = 0; i < count; ++i) a24[i] = SuyamaCurve(firstSigma + i).a24(modulus);
  a24_ = recorder.load(std::move(a24));
}

Point Curves::twice(const Point& p) {
  const Value s = recorder_.square(*p.x + *p.z);
  const Value d = recorder_.square(*p.x - *p.z);
  Point doubled{recorder_.product(*s, *d), recorder_.product(*a24_, *s - *d)};
  recorder_.replace(doubled.z, *doubled.z + *d, *s - *d);
  return doubled;
}

Point Curves::sum(const Point& p, const Point& q, const Point& difference) {
  const Value u = recorder_.product(*p.x - *p.z, *q.x + *q.z);
  const Value v = recorder_.product(*p.x + *p.z, *q.x - *q.z);
  Point total{recorder_.square(*u + *v), recorder_.square(*u - *v)};
  recorder_.multiply(total.x, *difference.z);
  recorder_.multiply(total.z, *difference.x);
  return total;
}

Point Curves::timesPrime(Point p, u64 prime) {
  Point a = twice(p);
  if (prime == 2) return a;
  Point b = p;
  Point c = std::move(p);
  forEachPracStep(prime, shortestPracChain(prime).start, [&](PracStep step) {
    switch (step) {
      case PracStep::swap: return std::swap(a, b);
      case PracStep::subtract: c = std::exchange(b, sum(a, b, c)); return;
      case PracStep::halveDifference: b = sum(a, b, c); break;
      case PracStep::halveD: c = sum(a, c, b); break;
      case PracStep::halveE: c = sum(c, b, a); break;
    }
    Point& doubled = step == PracStep::halveE ? b : a;
    doubled = twice(doubled);
  });
  return sum(a, b, c);
}

std::pair<Point, Point> Curves::neighbours(const Point& p, u64 n) {
  Point low = p;
  Point high = twice(p);
  for (u64 bit = std::bit_floor(n) / 2; bit != 0; bit /= 2) {
    const bool up = (n & bit) != 0;
    (up ? low : high) = sum(low, high, p);
    Point& doubled = up ? high : low;
    doubled = twice(doubled);
  }
  return {low, high};
}

}  // namespace nightjar
