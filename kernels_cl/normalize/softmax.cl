// Softmax of a dense [outer, length, inner] tensor of type T along its middle axis; a slice a team.

// A NaN reaches every result through the sum.
__kernel void softmax(TENSOR(const T, in), TENSOR(T, out), uint slices, uint length, uint inner,
                      uint team_size, int take_log) {
  __local float maxima[MAX_GROUP];
  __local float sums[MAX_GROUP];
  const Team team = team_of(team_size, inner == 1);
  const uint member = team.member;
  const uint slice = team.number;
  const uint end = slice < slices ? length : 0;
  const uint start = slice < slices ? slice / inner * inner * length + slice % inner : 0;
  OPEN(in);
  OPEN(out);
  in += start;
  out += start;

  float held[HELD];
  float largest = -INFINITY;
#pragma unroll
  for (uint k = 0; k < HELD; ++k) {
    const uint i = member + k * team.size;
    held[k] = i < end ? LOAD_T(in, i * inner) : -INFINITY;
    largest = fmax(largest, held[k]);
  }
  const uint rest = member + HELD * team.size;
  for (uint i = rest; i < end; i += team.size) largest = fmax(largest, LOAD_T(in, i * inner));
  largest = share(maxima, largest, false, team);

  float sum = 0;
#pragma unroll
  for (uint k = 0; k < HELD; ++k) {
    const float power = exp(held[k] - largest);
    held[k] = take_log ? held[k] - largest : power;
    sum += power;
  }
  for (uint i = rest; i < end; i += team.size) sum += exp(LOAD_T(in, i * inner) - largest);
  sum = share(sums, sum, true, team);

  const float finish = take_log ? log(sum) : 1 / sum;
#pragma unroll
  for (uint k = 0; k < HELD; ++k) {
    const uint i = member + k * team.size;
    if (i < end) STORE_T(out, i * inner, take_log ? held[k] - finish : held[k] * finish);
  }
  for (uint i = rest; i < end; i += team.size) {
    const float shifted = LOAD_T(in, i * inner) - largest;
    STORE_T(out, i * inner, take_log ? shifted - finish : exp(shifted) * finish);
  }
}
