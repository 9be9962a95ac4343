// Reals in any storage. The type is an argument, so that all types share one program.

typedef struct {
  uchar type;
  float scale;
  float inverse_scale;
  float zero_point;
} Storage;

#define AS(type, bytes) ((__global type*)(bytes))

// `at` counts elements.
float load_real(Storage storage, const __global uchar* bytes, long at) {
  float code;
  switch (storage.type) {
    case TYPE_F32: return AS(float, bytes)[at];
    case TYPE_F16: return vload_half(at, AS(half, bytes));
    case TYPE_U16: code = AS(ushort, bytes)[at]; break;
    case TYPE_I16: code = AS(short, bytes)[at]; break;
    case TYPE_U8: code = bytes[at]; break;
    default: code = AS(char, bytes)[at]; break;
  }
  return (code - storage.zero_point) * storage.scale;
}

void store_real(Storage storage, __global uchar* bytes, long at, float real) {
  const float code = (isnan(real) ? 0 : rint(real * storage.inverse_scale)) + storage.zero_point;
  switch (storage.type) {
    case TYPE_F32: AS(float, bytes)[at] = real; break;
    case TYPE_F16: vstore_half_rte(real, at, AS(half, bytes)); break;
    case TYPE_U16: AS(ushort, bytes)[at] = convert_ushort_sat(code); break;
    case TYPE_I16: AS(short, bytes)[at] = convert_short_sat(code); break;
    case TYPE_U8: bytes[at] = convert_uchar_sat(code); break;
    default: AS(char, bytes)[at] = convert_char_sat(code); break;
  }
}

float4 load_box(Storage storage, const __global uchar* bytes, long at) {
  if (storage.type == TYPE_F32) return vload4(0, AS(float, bytes) + at);
  return (float4)(load_real(storage, bytes, at), load_real(storage, bytes, at + 1),
                  load_real(storage, bytes, at + 2), load_real(storage, bytes, at + 3));
}

void store_box(Storage storage, __global uchar* bytes, long at, float4 box) {
  if (storage.type == TYPE_F32) {
    vstore4(box, 0, AS(float, bytes) + at);
    return;
  }
  store_real(storage, bytes, at, box.x);
  store_real(storage, bytes, at + 1, box.y);
  store_real(storage, bytes, at + 2, box.z);
  store_real(storage, bytes, at + 3, box.w);
}
