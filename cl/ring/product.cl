// An element that is a product of parts: every operation acts on each part by itself. Only the column pass needs
// this, because only the carry joins the parts.
//
// From the prelude: EACH_PART(apply), which gives `apply` the number of each part in turn.

// The parts lie flat, so that an element of three slices takes 24 bytes even if one part starts on 16 when alone.
#define REAL_MEMBER(i) Real_##i part##i;
#define ELEM_MEMBERS(i) Real_##i x##i, y##i;
typedef struct {
  EACH_PART(REAL_MEMBER)
} Real;
typedef struct ALIGNED(SLICES % 2 ? 8 : 16) {
  EACH_PART(ELEM_MEMBERS)
} Elem;

#define ACCESSORS(i)                                                   \
  DEVICE Elem_##i part##i(Elem a) { return elem_##i(a.x##i, a.y##i); } \
  DEVICE void setPart##i(Elem* a, Elem_##i part) {                     \
    a->x##i = part.x;                                                  \
    a->y##i = part.y;                                                  \
  }
EACH_PART(ACCESSORS)

// Defines a function whose result is `formula` in each part.
#define PARTWISE(signature, formula) \
  DEVICE Elem signature {            \
    Elem result;                     \
    EACH_PART(formula)               \
    return result;                   \
  }

#define JOINED(i) setPart##i(&result, elem_##i(x.part##i, y.part##i));
#define REDUCED(i) setPart##i(&result, reduce_##i(part##i(a)));
#define REDUCED_UNLESS(i) setPart##i(&result, reduceUnless_##i(units, part##i(a)));
#define CONJUGATE_IF(i) setPart##i(&result, conjugateIf_##i(flip, part##i(a)));
#define AS_FACTOR(i) setPart##i(&result, factorOf_##i(part##i(a)));
#define AS_ELEM(i) setPart##i(&result, elemOf_##i(part##i(w)));
#define TWIDDLED(i) setPart##i(&result, twiddled_##i(part##i(a), part##i(w), inverse));
PARTWISE(elem(Real x, Real y), JOINED)
PARTWISE(reduce(Elem a), REDUCED)
PARTWISE(reduceUnless(int units, Elem a), REDUCED_UNLESS)
PARTWISE(conjugateIf(bool flip, Elem a), CONJUGATE_IF)
PARTWISE(factorOf(Elem a), AS_FACTOR)
PARTWISE(elemOf(Elem w), AS_ELEM)
PARTWISE(twiddled(Elem a, Elem w, bool inverse), TWIDDLED)

#define COMPONENT(i) imaginary ? a.y##i : a.x##i,
DEVICE Real realOf(Elem a, bool imaginary) {
  const Real x = {EACH_PART(COMPONENT)};
  return x;
}

// Slices are numbered through the parts. Only the first part can have two.
#define OWNS_SLICE(i) (i == 0 ? which < FIRST_SLICES : which == FIRST_SLICES + i - 1)
#define GET_SLICE(i) \
  if (OWNS_SLICE(i)) slice = sliceOf_##i(part##i(a), which);
DEVICE Slice sliceOf(Elem a, int which) {
  Slice slice = 0;
  EACH_PART(GET_SLICE)
  return slice;
}

#define SET_SLICE(i)                   \
  if (OWNS_SLICE(i)) {                 \
    Elem_##i part = part##i(*a);       \
    setSlice_##i(&part, which, slice); \
    setPart##i(a, part);               \
  }
DEVICE void setSlice(Elem* a, int which, Slice slice){EACH_PART(SET_SLICE)}
#define BUTTERFLY(i)                           \
  {                                            \
    Elem_##i x = part##i(*a), y = part##i(*b); \
    butterfly_##i(&x, &y, sixteenths);         \
    setPart##i(a, x);                          \
    setPart##i(b, y);                          \
  }
DEVICE void butterfly(Elem* a, Elem* b, int sixteenths){EACH_PART(BUTTERFLY)}

#define ODD_LENGTH(i)                       \
  {                                         \
    Elem_##i u[9];                          \
    EACH(d, radix) u[d] = part##i(v[d]);    \
    dftOdd_##i(u, radix);                   \
    EACH(d, radix) setPart##i(&v[d], u[d]); \
  }
DEVICE void dftOdd(Elem* v, int radix) {
  EACH_PART(ODD_LENGTH)
}
