// DFTs of the values in one thread's registers. The radix is a constant wherever these are inlined, so every index
// below is too, and reordering costs nothing. Inputs must be reduced, and outputs are loose.
#define MAX_RADIX 48

DEVICE int reverseBits(int i, int radix) { return (i % 2 * 8 + i / 2 % 2 * 4 + i / 4 % 2 * 2 + i / 8) / (16 / radix); }

// Each level doubles the units, except that a product with a root leaves one or two. A field reduces only where the
// sum would have more units than it can hold.
DEVICE void butterflyOfLevel(Elem* a, Elem* b, int level, int sixteenths) {
  if (level > 1 && sixteenths % 4 == 0) *b = reduceUnless(2 << level, *b);
  if (level > 2) *a = reduceUnless(sixteenths % 2 ? 7 : 9, *a);
  butterfly(a, b, sixteenths);
}

DEVICE void dftPowerOfTwo(Elem* v, int radix) {
  Elem u[16];
  EACH(i, radix) u[reverseBits(i, radix)] = v[i];
  EACH(level, 4) {
    const int span = 1 << level;
    EACH(i, 16) {  // up to `radix`, Clang leaves this a loop, and `u` in memory
      if (i + span < radix && (i & span) == 0) butterflyOfLevel(&u[i], &u[i + span], level, i % span * (8 / span));
    }
  }
  EACH(i, radix) v[i] = u[i];
}

DEVICE void dftPrimePower(Elem* v, int radix) {
  if (radix % 2 == 0) {
    dftPowerOfTwo(v, radix);
  } else if (radix > 1) {
    dftOdd(v, radix);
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
    EACH(j, b) out[b * i + j] = b > 1 ? reduceUnless(radix, grid[a * j + i]) : grid[a * j + i];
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
