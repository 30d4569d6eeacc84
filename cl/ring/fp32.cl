// Floats, for complex.cl. Alone they could carry no useful word; beside exact fields they supply each sum's top bits.
typedef float Real;
typedef float2 Elem;

DEVICE Elem elem(Real x, Real y) { return makeFloat2(x, y); }
DEVICE Slice sliceOf(Elem a, int which) { return joinHalves(as_int(a.x), as_int(a.y)); }
DEVICE void setSlice(Elem* a, int which, Slice slice) { *a = elem(as_float(word(slice, 0)), as_float(word(slice, 1))); }
DEVICE Real negativeIf(bool flip, Real x) { return flip ? -x : x; }
