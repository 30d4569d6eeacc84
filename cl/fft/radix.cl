// DFTs of the values in one thread's registers. The radix is a constant wherever these are inlined, so every index
// below is too, and reordering costs nothing. Inputs must be tidy, and outputs are not.
#define MAX_RADIX 48

DEVICE int reverseBits(int i, int radix) { return (i % 2 * 8 + i / 2 % 2 * 4 + i / 4 % 2 * 2 + i / 8) / (16 / radix); }

// Two levels need no tidying, and the third only where no root does it.
DEVICE void butterflyOfLevel(Elem* a, Elem* b, int level, int sixteenths) {
  if (level > 1 && sixteenths % 4 == 0) *b = tidy(*b);
  if (level > 2) *a = tidy(*a);
  butterfly(a, b, sixteenths);
}

DEVICE void dftPowerOfTwo(Elem* v, int radix) {
  Elem u[16];
  EACH(i, radix) u[reverseBits(i, radix)] = v[i];
  EACH(level, 4) {
    const int span = 1 << level;
    EACH(i, radix) {
      if (span < radix && (i & span) == 0) butterflyOfLevel(&u[i], &u[i + span], level, i % span * (8 / span));
    }
  }
  EACH(i, radix) v[i] = u[i];
}

DEVICE void dftInPlace(Elem* v, int radix) {
  if (radix % 2 == 0) {
    dftPowerOfTwo(v, radix);
  } else if (radix > 1) {
    dftOdd(v, radix);
  }
}

// Integer DFTs are long, so the stages of a kernel call one copy of each. A larger argument would go through memory.
#define POINT(points, i) (*(i % 2 ? &points.odd.v[i / 2] : &points.even.v[i / 2]))
#define DEFINE_CALL(radix)                                                       \
  typedef struct {                                                               \
    Elem v[(radix + 1) / 2];                                                     \
  } Half##radix;                                                                 \
  typedef struct {                                                               \
    Half##radix even, odd;                                                       \
  } Points##radix;                                                               \
  BULKY Points##radix dftOf##radix(Half##radix even, Half##radix odd) {          \
    Elem v[radix];                                                               \
    EACH(i, radix) v[i] = i % 2 ? odd.v[i / 2] : even.v[i / 2];                  \
    dftInPlace(v, radix);                                                        \
    Points##radix out;                                                           \
    EACH(i, radix) POINT(out, i) = v[i];                                         \
    return out;                                                                  \
  }                                                                              \
  DEVICE void callDft##radix(Elem* to, const Elem* from, int stride) {           \
    Half##radix even, odd;                                                       \
    EACH(i, radix) *(i % 2 ? &odd.v[i / 2] : &even.v[i / 2]) = from[i * stride]; \
    const Points##radix out = dftOf##radix(even, odd);                           \
    EACH(i, radix) to[i] = POINT(out, i);                                        \
  }
DEFINE_CALL(3)
DEFINE_CALL(7)
DEFINE_CALL(8)

DEVICE void callDft16(Elem* v) {
  Elem u[16];
  EACH(i, 2) callDft8(u + 8 * i, v + i, 2);
  EACH(i, 8) butterflyOfLevel(&u[i], &u[i + 8], 3, i);
  EACH(i, 16) v[i] = u[i];
}

DEVICE void dftPrimePower(Elem* v, int radix) {
  switch (CALLS_DFTS ? radix : 0) {
    case 3: callDft3(v, v, 1); break;
    case 7: callDft7(v, v, 1); break;
    case 8: callDft8(v, v, 1); break;
    case 16: callDft16(v); break;
    default: dftInPlace(v, radix);
  }
}

// The radix is a prime power or a product of two, whose DFTs need no twiddles between them (Good and Thomas).
DEVICE void dft(Elem* v, int radix) {
  const int a = radix % 2 == 0 ? radix & -radix : radix % 5 == 0 ? 5 : radix % 7 == 0 ? 7 : radix, b = radix / a;
  Elem grid[MAX_RADIX];
  EACH(j, b) {
    EACH(i, a) grid[a * j + i] = v[(b * i + a * j) % radix];
    dftPrimePower(grid + a * j, a);
  }
  Elem out[MAX_RADIX];
  EACH(i, a) {
    EACH(j, b) out[b * i + j] = b > 1 ? tidy(grid[a * j + i]) : grid[a * j + i];
    dftPrimePower(out + b * i, b);
  }
  EACH(k, radix) v[k] = out[b * (k % a) + k % b];
}

// Not divided by the radix.
DEVICE void inverseDft(Elem* v, int radix) {
  dft(v, radix);
  EACH(k, (radix - 1) / 2) {
    const Elem swapped = v[k + 1];
    v[k + 1] = v[radix - 1 - k];
    v[radix - 1 - k] = swapped;
  }
}
