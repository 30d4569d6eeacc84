// The pointwise half of a product. Registers are spectra in global memory, and each point of one is only ever touched
// by the same thread, so nothing here waits for another.
//
// From the prelude: PITCH, the step between a thread's points; PLANE_POINTS, of a spectrum; and a number for each
// member of `Flags` in src/ibdwt/chip/instructions.h.
#define EACH_POINT(i) EACH(i, 2 * OUTER_RADIX)

// out = (a +- b) (c +- d), as far as the flags say.
typedef struct ALIGNED(16) {
  uint out, a, b, c, d, flags, unused[2];
} Instruction;

STATIC_ASSERT(sizeof(Instruction) == SIZE_Instruction);

// The group's own share of a register.
DEVICE GLOBAL Elem* spectrumAt(GLOBAL Elem* spectra, uint number) { return spectra + (size_t)number * PLANE_POINTS; }

DEVICE Elem pointOf(const GLOBAL Elem* spectrum, int i) { return loadOnce(spectrum, threadIndex(), i * PITCH); }

// v comes in with the result of the instruction before.
DEVICE void multiplyOperands(Elem* v, GLOBAL Elem* spectra, Instruction now) {
  const GLOBAL Elem* const a = spectrumAt(spectra, now.a);
  const GLOBAL Elem* const b = spectrumAt(spectra, now.b);
  const GLOBAL Elem* const c = spectrumAt(spectra, now.c);
  const GLOBAL Elem* const d = spectrumAt(spectra, now.d);
  if (now.flags & LOADS_A) EACH_POINT(i) v[i] = pointOf(a, i);

  if (now.flags & PLUS_B) {
    EACH_POINT(i) v[i] = add(v[i], pointOf(b, i));
  } else if (now.flags & MINUS_B) {
    EACH_POINT(i) v[i] = sub(v[i], pointOf(b, i));
  } else if (now.flags & FROM_B) {
    EACH_POINT(i) v[i] = sub(pointOf(b, i), v[i]);
  }

  if (now.flags & SQUARED) {
    EACH_POINT(i) v[i] = mul(v[i], reduce(v[i]));
  } else if (now.flags & TIMES_C) {
    EACH_POINT(i) v[i] = mul(v[i], pointOf(c, i));
  } else if (now.flags & TIMES_SUM) {
    EACH_POINT(i) v[i] = mul(v[i], reduce(add(pointOf(c, i), pointOf(d, i))));
  } else if (now.flags & TIMES_DIFFERENCE) {
    EACH_POINT(i) v[i] = mul(v[i], reduce(sub(pointOf(c, i), pointOf(d, i))));
  }
}

DEVICE void storeResult(const Elem* v, GLOBAL Elem* spectra, Instruction now) {
  GLOBAL Elem* const out = spectrumAt(spectra, now.out);
  if (now.flags & STORES) EACH_POINT(i) storeOnce(out, threadIndex(), i * PITCH, v[i], false, false);
}
