// Integer DFTs and twiddles are long, so the stages of a kernel call one copy of each.
#define EIGHT(each) each(0), each(1), each(2), each(3), each(4), each(5), each(6), each(7)
#define POINT_PARAMETER(d) ELEM_PARAMETER(point##d)
#define POINT_RECEIVED(d) RECEIVED(point##d)
#define POINT_ARGUMENT(d) PASSED(v[d < radix ? d : 0])

// The compilers drop the parameters that a shorter DFT leaves unused.
#define DEFINE_CALL(length)                                          \
  typedef struct {                                                   \
    Elem v[length];                                                  \
  } Points##length;                                                  \
  BULKY Points##length dftOf##length(EIGHT(POINT_PARAMETER)) {       \
    Elem v[] = {EIGHT(POINT_RECEIVED)};                              \
    dftInPlace(v, length);                                           \
    Points##length out;                                              \
    EACH(d, length) out.v[d] = v[d];                                 \
    return out;                                                      \
  }                                                                  \
  DEVICE void callDft##length(Elem* v) {                             \
    const int radix = length;                                        \
    const Points##length out = dftOf##length(EIGHT(POINT_ARGUMENT)); \
    EACH(d, length) v[d] = out.v[d];                                 \
  }
DEFINE_CALL(3)
DEFINE_CALL(7)
DEFINE_CALL(8)

DEVICE void callDft16(Elem* v) {
  Elem u[16];
  EACH(i, 16) u[i] = v[i % 8 * 2 + i / 8];
  EACH(i, 2) callDft8(u + 8 * i);
  EACH(i, 8) butterflyOfLevel(&u[i], &u[i + 8], 3, i);
  EACH(i, 16) v[i] = u[i];
}

DEVICE void callDft(Elem* v, int radix) {
  switch (radix) {
    case 3: callDft3(v); break;
    case 7: callDft7(v); break;
    case 8: callDft8(v); break;
    case 16: callDft16(v); break;
    default: dftInPlace(v, radix);
  }
}

BULKY Points8 twiddledOf8(EIGHT(POINT_PARAMETER), const LOCAL Factor* table, uint step) {
  Points8 out = {{EIGHT(POINT_RECEIVED)}};
  EACH(d, 8) out.v[d] = d == 0 ? tidy(out.v[d]) : twiddledInline(out.v[d], table[d * step], false);
  return out;
}

// Swapping the real and the imaginary part conjugates, but for a quarter turn. So the same calls serve the way back.
DEVICE Elem swappedIf(bool swap, Elem a) { return swap ? elem(realOf(a, true), realOf(a, false)) : a; }

// A stage with the twiddle of point d at table[d * step].
DEVICE void callStage8(bool inverse, Elem* v, const LOCAL Factor* table, int step) {
  const int radix = 8;
  EACH(d, 8) v[d] = swappedIf(inverse, v[d]);
  if (inverse) callDft8(v);
  const Points8 out = twiddledOf8(EIGHT(POINT_ARGUMENT), table, step);
  EACH(d, 8) v[d] = out.v[d];
  if (!inverse) callDft8(v);
  EACH(d, 8) v[d] = swappedIf(inverse, v[d]);
}
