// What the row pass does to one part at a time, for a whole element of ring/product.cl.
#define SUM(i) setPart##i(&result, add_##i(part##i(a), part##i(b)));
#define DIFFERENCE(i) setPart##i(&result, sub_##i(part##i(a), part##i(b)));
#define PRODUCT(i) setPart##i(&result, mul_##i(part##i(a), part##i(b)));
#define TURNED(i) setPart##i(&result, turn_##i(part##i(a)));
PARTWISE(add(Elem a, Elem b), SUM)
PARTWISE(sub(Elem a, Elem b), DIFFERENCE)
PARTWISE(mul(Elem a, Elem b), PRODUCT)
PARTWISE(turn(Elem a), TURNED)

#define UNTANGLE(i)                            \
  {                                            \
    Elem_##i x = part##i(*a), y = part##i(*b); \
    untangle_##i(&x, &y, part##i(halfU));      \
    setPart##i(a, x);                          \
    setPart##i(b, y);                          \
  }
DEVICE void untangle(Elem* a, Elem* b, Elem halfU) { EACH_PART(UNTANGLE) }
