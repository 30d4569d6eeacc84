// The group law of Montgomery's curves on (X : Z), for a curve in each lane.
//
// Modulo a factor, the point at infinity has Z = 0. An addition whose difference is that point gives (0 : 0), and so
// does all that follows from it, so a factor that has once shown is never lost.
#pragma once

#include "algo/ecm/recorder.h"

namespace nightjar {

struct Point {
  Value x, z;
};

class Curves {
 public:
  // Suyama's curves for so many sigmas in a row.
  Curves(Recorder& recorder, u64 firstSigma, u32 count);

  Point twice(const Point& p);
  Point sum(const Point& p, const Point& q, const Point& difference);

  Point timesPrime(Point p, u64 prime);

  // nP and (n + 1)P, for n from 1, by Montgomery's ladder.
  std::pair<Point, Point> neighbours(const Point& p, u64 n);

 private:
  Recorder& recorder_;
  Value a24_;
};

}  // namespace nightjar
