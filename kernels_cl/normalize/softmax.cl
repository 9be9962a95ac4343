// Softmax of a dense [outer, length, inner] tensor of type T along its middle axis.
//
// A team of work-items shares each slice, and a group holds several teams. Neighbouring work-items
// read neighbouring elements: they are one team if `inner` is 1, and of different teams otherwise.

#define MAX_GROUP 1024
#define HELD 8  // Each work-item keeps its first elements in registers, and reads the others again.

// The maximum or the sum of `value` over the team, whose members lie `spacing` apart in the group.
float share(__local float* board, float value, bool add, uint member, uint team, uint spacing) {
  const uint self = get_local_id(0);
  board[self] = value;
  for (uint distance = team / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member < distance) {
      const float other = board[self + distance * spacing];
      board[self] = value = add ? value + other : fmax(value, other);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return board[self - member * spacing];
}

// `team` and the group's size are powers of two. A NaN reaches every result through the sum.
__kernel void softmax(TENSOR(const T, in), TENSOR(T, out), uint slices, uint length, uint inner,
                      uint team, int take_log) {
  __local float maxima[MAX_GROUP];
  __local float sums[MAX_GROUP];
  const uint self = get_local_id(0);
  const uint teams = get_local_size(0) / team;
  const uint spacing = inner == 1 ? 1 : teams;
  const uint member = self / spacing % team;
  const uint slice = get_group_id(0) * teams + (inner == 1 ? self / team : self % teams);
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
    const uint i = member + k * team;
    held[k] = i < end ? LOAD_T(in, i * inner) : -INFINITY;
    largest = fmax(largest, held[k]);
  }
  const uint rest = member + HELD * team;
  for (uint i = rest; i < end; i += team) largest = fmax(largest, LOAD_T(in, i * inner));
  largest = share(maxima, largest, false, member, team, spacing);

  float sum = 0;
#pragma unroll
  for (uint k = 0; k < HELD; ++k) {
    const float power = exp(held[k] - largest);
    held[k] = take_log ? held[k] - largest : power;
    sum += power;
  }
  for (uint i = rest; i < end; i += team) sum += exp(LOAD_T(in, i * inner) - largest);
  sum = share(sums, sum, true, member, team, spacing);

  const float finish = take_log ? log(sum) : 1 / sum;
#pragma unroll
  for (uint k = 0; k < HELD; ++k) {
    const uint i = member + k * team;
    if (i < end) STORE_T(out, i * inner, take_log ? held[k] - finish : held[k] * finish);
  }
  for (uint i = rest; i < end; i += team) {
    const float shifted = LOAD_T(in, i * inner) - largest;
    STORE_T(out, i * inner, take_log ? shifted - finish : exp(shifted) * finish);
  }
}
