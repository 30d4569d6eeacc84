// The row pass of a batch, for one part of the element: (a +- b)^2 or (a +- b) (c +- d), from arrays whose columns are
// transformed. That transform is linear, so the sums are taken as the rows are loaded.

// first + sign * second
typedef struct {
  const GLOBAL Slice *first, *second;
  int sign;
} Sum;

DEVICE Sum sumOf(const GLOBAL Slice* first, const GLOBAL Slice* second, int sign) {
  const Sum sum = {first, second, sign};
  return sum;
}

DEVICE const GLOBAL Elem* planeOf(const GLOBAL Slice* array) { return (const GLOBAL Elem*)array + PLANE_START; }

DEVICE void loadRows(Elem* v, const GLOBAL Slice* array, Row row) {
  EACH_VALUE(d, OUTER) v[d] = loadOnce(planeOf(array), rowAt(row), d * ROW_STRIDE);
}

// The first term lies in v, unless it has `landed` in local memory.
DEVICE void addRows(Elem* v, bool landed, Group group, int sign, const Elem* second) {
#define FIRST_TERM (landed ? *landing(group.shared, d) : v[d])
  if (sign > 0) {
    EACH_VALUE(d, OUTER) v[d] = add(reduce(FIRST_TERM), reduce(second[d]));
  } else if (sign < 0) {
    EACH_VALUE(d, OUTER) v[d] = sub(reduce(FIRST_TERM), reduce(second[d]));
  } else {
    EACH_VALUE(d, OUTER) v[d] = FIRST_TERM;
  }
}

// As squarePair: the product of (a, b) and (c, d) is a c - s and b d - s, where s = (a - b) (c - d) (1 + w) / 4.
DEVICE void multiplyPair(Elem* a, Elem* b, Elem c, Elem d, Elem quarterW) {
  const Elem x = reduce(*a), y = reduce(*b), z = reduce(c), t = reduce(d);
  const Elem cross = mul(sub(x, y), reduce(sub(z, t))), s = add(quarter(cross), mul(cross, quarterW));
  *a = reduce(sub(mul(x, z), s));
  *b = reduce(sub(mul(y, t), s));
}

// A group writes just the rows that it reads, so `to` may be among the operands.
DEVICE void rowsOfSums(bool squares, uint number, LOCAL Slice* shared, GLOBAL Slice* to, Sum left, Sum right,
                       const GLOBAL Elem* RESTRICT common, const GLOBAL Factor* RESTRICT own,
                       const GLOBAL Lanes* RESTRICT lanes, const GLOBAL uint* RESTRICT irregular) {
  TwiddleFactors factors[TWIDDLE_SETS];
  requestAllTwiddles(factors, (LOCAL Factor*)(shared + EXCHANGE_SLICES), number, common, own);
  const Group group = groupIn(shared, lanes[threadIndex()]);
  const Row row = findRow(irregular, number);
  const uint frequency = twiddleAt(group, STAGES - 1);
  Elem v[VALUES], other[VALUES], second[OUTER_RADIX];
  Factor w[VALUES];

  awaitColumns();
  requestRows(v, shared, planeOf(left.first), row);
  if (left.sign) loadRows(second, left.second, row);
  if (!squares) {
    Elem rightSecond[OUTER_RADIX];
    loadRows(other, right.first, row);
    if (right.sign) loadRows(rightSecond, right.second, row);
    addRows(other, false, group, right.sign, rightSecond);
  }
  awaitRows(group, factors);
  addRows(v, LANDS, group, left.sign, second);
  syncGroup();

  forwardIntoInner(v, group, row);
  if (!squares) {
    syncGroup();
    forwardIntoInner(other, group, row);
  }
  if (takesPart(INNER)) {
    innerTwiddles(w, group.twiddles, frequency);
    runStage(false, v, INNER, w);
    const Elem quarterW = firstQuarterRoot(w, group);
    if (squares) {
      squarePairs(v, quarterW);
    } else {
      runStage(false, other, INNER, w);
      EACH(c, INNER_RADIX) {
        multiplyPair(&v[c], &v[INNER_RADIX + c], other[c], other[INNER_RADIX + c], rotated(quarterW, 2 * c));
      }
    }
    if (TWIDDLE_SETS > 1) innerTwiddles(w, group.twiddles + BACKWARD_TWIDDLES, opaque(frequency));
    runStage(true, v, INNER, w);
  }
  inverseAndStore(v, group, (GLOBAL Elem*)to + PLANE_START, row);
}
