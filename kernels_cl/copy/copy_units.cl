// Items for copy.cl: one UNIT, as it is.

typedef UNIT Item;

Item load_item(const __global uchar* from, Planes planes) { return *(const __global Item*)from; }

void store_item(__global uchar* to, Planes planes, Item item) { *(__global Item*)to = item; }
