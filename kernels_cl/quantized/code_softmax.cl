// `QuantizedSoftmax` of a dense [outer, length, inner] tensor along its middle axis; a slice a team.

// `SoftmaxFormula` of compute/quantized/softmax.hpp.
typedef struct {
  int weights[256];
  float factor;
  Rounding rounding;
} SoftmaxFormula;

// `flip` makes the bytes of signed codes ordered.
__kernel void code_softmax(TENSOR(const uchar, in), TENSOR(uchar, out),
                           TENSOR(const SoftmaxFormula, formula), uint slices, uint length,
                           uint inner, uint team_size, uint flip) {
  __local Shared maxima[MAX_GROUP];
  __local Shared sums[MAX_GROUP];
  const Team team = team_of(team_size, inner == 1);
  const uint slice = team.number;
  const uint end = slice < slices ? length : 0;
  const uint start = slice < slices ? slice / inner * inner * length + slice % inner : 0;
  in += in_offset + start;
  out += out_offset + start;

  uint greatest = 0;
  for (uint i = team.member; i < end; i += team.size) greatest = max(greatest, in[i * inner] ^ flip);
  greatest = share(maxima, greatest, false, team);

  ulong sum = 0;
  for (uint i = team.member; i < end; i += team.size) {
    sum += formula->weights[greatest - (in[i * inner] ^ flip)];
  }
  sum = share(sums, sum, true, team);

  const float factor = convert_float((1UL << 63) / max(sum, 1UL)) * formula->factor;
  for (uint i = team.member; i < end; i += team.size) {
    const float steps = (float)formula->weights[greatest - (in[i * inner] ^ flip)] * factor;
    out[i * inner] = (int)CODES_OF(steps, formula->rounding);
  }
}
