// Normalises a dense tensor of type T, as `NormLayout` and `NormFormula` describe it. A team takes
// one piece of a slice. Where a slice has several, a first launch only stores each piece's centre
// and its sum of squares about that, and in a second every team merges those of its slice.

typedef struct {
  uint slices, length, groups, width, repeat, period;
  uint pieces, piece;  // How many a slice has, and their size; the last may be shorter.
  uint team, parameters, centred;
  float weight, epsilon, least;
} Norm;

// From a slice's first element to its element `i`.
uint step_to(const Norm norm, uint i) {
  if (norm.width == 1) return i * norm.groups;
  return i / norm.width * norm.groups * norm.width + i % norm.width;
}

// Runs a statement for the `value` of each of the member's elements `i` of its piece.
#define EACH_ELEMENT(statement)                                                    \
  _Pragma("unroll") for (uint k = 0; k < HELD; ++k) {                              \
    const uint i = first + team.member + k * team.size;                            \
    const float value = held[k];                                                   \
    if (i < end) statement;                                                        \
  }                                                                                \
  for (uint i = first + team.member + HELD * team.size; i < end; i += team.size) { \
    const float value = ELEMENT(i);                                                \
    statement;                                                                     \
  }

__kernel void normalize_slices(TENSOR(const T, in), TENSOR(const float, scale),
                               TENSOR(const float, bias), TENSOR(T, out), TENSOR(float, moments),
                               const Norm norm, int measures, int writes) {
  __local float sums[MAX_GROUP];
  __local float squares[MAX_GROUP];
  OPEN(in);
  OPEN(scale);
  OPEN(bias);
  OPEN(out);
  OPEN(moments);
  const Team team = team_of(norm.team, norm.groups == 1 || norm.width > 1);
  const uint slice = team.number % norm.slices;
  const uint piece = team.number / norm.slices;
  const bool active = piece < norm.pieces;
  const uint size = norm.length * norm.width;
  const uint start = slice / norm.groups * norm.groups * size + slice % norm.groups * norm.width;
  const uint first = active ? piece * norm.piece : 0;
  const uint end = active ? min(first + norm.piece, size) : 0;

#define ELEMENT(i) LOAD_T(in, start + step_to(norm, i))
#define PIECE(i, part) moments[2 * ((i) * norm.slices + slice) + part]
  float held[HELD];
#pragma unroll
  for (uint k = 0; k < HELD; ++k) {
    const uint i = first + team.member + k * team.size;
    held[k] = i < end ? ELEMENT(i) : 0;
  }

  // The terms are this piece's elements, or all pieces of the slice, each `count` times.
#define EACH_TERM(statement)                                                        \
  if (measures) {                                                                   \
    const uint count = 1;                                                           \
    EACH_ELEMENT(statement)                                                         \
  } else {                                                                          \
    for (uint i = team.member; i < norm.pieces && active; i += team.size) {         \
      const uint count = min(norm.piece, size - i * norm.piece);                    \
      const float value = PIECE(i, 0);                                              \
      statement;                                                                    \
    }                                                                               \
  }

  // Distances from the first term keep the sum small.
  const float origin = !norm.centred ? 0 : measures ? ELEMENT(first) : PIECE(0, 0);
  float sum = 0;
  if (norm.centred) {
    EACH_TERM(sum += (value - origin) * count)
  }
  const float centre = origin + share(sums, sum, true, team) / (measures ? end - first : size);

  sum = 0;
  EACH_TERM(sum += (value - centre) * (value - centre) * count + (measures ? 0 : PIECE(i, 1)))
  sum = share(squares, sum, true, team);
  if (!writes && active && team.member == 0) {
    PIECE(piece, 0) = centre;
    PIECE(piece, 1) = sum;
  }

  const float root = sqrt(sum * norm.weight + norm.epsilon);
  const float factor = 1 / AT_LEAST(root, norm.least);
  const bool own_parameters = norm.repeat == norm.groups && norm.period == size && norm.width == 1;
  if (!writes) return;
  EACH_ELEMENT({
    const uint at = start + step_to(norm, i);
    const uint index = own_parameters ? i : at / norm.repeat % norm.period;
    float y = (value - centre) * factor;
    if (norm.parameters > 0) y = fma(y, scale[index], norm.parameters > 1 ? bias[index] : 0);
    STORE_T(out, at, y);
  })
}
