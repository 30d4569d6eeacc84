// Doubles, for complex.cl.
typedef double Real;
typedef double2 Elem;

DEVICE Elem elem(Real x, Real y) { return makeDouble2(x, y); }
DEVICE Slice sliceOf(Elem a, int which) { return which ? a.y : a.x; }
DEVICE void setSlice(Elem* a, int which, Slice slice) { *a = which ? elem(a->x, slice) : elem(slice, a->y); }

// On the integer units: a choice between x and -x would cost an FP64 instruction.
DEVICE Real negativeIf(bool flip, Real x) { return fromHalves(lowHalf(x), highHalf(x) ^ (uint)flip << 31); }
