// The reduction engine, over an algebra from reduce_algebra.cl. schedule.hpp explains the structs.
// The host defines MAX_GROUP and MAX_LOOPS.

typedef struct {
  long input[MAX_LOOPS];
  long output[MAX_LOOPS];
  uint extent[MAX_LOOPS];
  uint depth;
  uint iterations;
} Loops;

typedef struct {
  Loops cells;
  Loops chunks;
  long lane_input;
  long lane_output;
  long term_stride;
  uint by_rows;
  uint width;
  uint run_length;
  uint chunk_length;
  uint chunks_per_part;
  uint parts;
  uint across_shift;
  uint strides_aligned;
} Schedule;

// Packs that a work-item loads before it uses any, so that their latencies overlap.
#define BATCH 4

typedef struct {
  long input;
  long output;
  uint innermost;  // The step of the innermost loop.
  uint outer;      // The iteration of the loops around it.
} Place;

Place locate(const Loops loops, uint iteration) {
  if (loops.depth == 1) return (Place){iteration * loops.input[0], iteration * loops.output[0], iteration, 0};
  Place place = {0, 0, 0, 0};
#pragma unroll
  for (int i = 0; i < MAX_LOOPS; ++i) {
    if (i >= loops.depth) break;
    const uint outer = i + 1 < loops.depth ? iteration / loops.extent[i] : 0;
    const uint step = iteration - outer * loops.extent[i];
    place.input += step * loops.input[i];
    place.output += step * loops.output[i];
    if (i == 0) place.innermost = step, place.outer = outer;
    iteration = outer;
  }
  return place;
}

// A work-item's place in its team and the team's in the launch.
typedef struct {
  uint cell;
  uint part;
  uint member;
  uint size;
  uint spacing;  // Between members' local ids.
} Team;

// Neighbouring work-items read neighbouring memory: they are one team if `adjacent`, and else
// members of neighbouring teams.
Team join_team(uint cells, uint size_shift, bool adjacent) {
  const uint id = get_local_id(0);
  const uint teams = get_local_size(0) >> size_shift;
  const uint teams_shift = 31 - clz(teams);
  const uint groups_per_part = (cells + teams - 1) >> teams_shift;
  const uint group = get_group_id(0);
  Team team;
  team.size = 1u << size_shift;
  team.spacing = adjacent ? 1 : teams;
  team.member = adjacent ? id & (team.size - 1) : id >> teams_shift;
  team.part = group < groups_per_part ? 0 : group / groups_per_part;
  team.cell = (group - team.part * groups_per_part) * teams +
              (adjacent ? id >> size_shift : id & (teams - 1));
  return team;
}

// Leaves member 0 with the `total` of its whole team. `shared` has a place for each work-item.
#define COMBINE_TEAM(combine, total, team, shared)                                             \
  for (uint id = get_local_id(0), upper = team.size / 2; upper > 0; upper /= 2) {              \
    if (team.member >= upper && team.member < 2 * upper) (shared)[id] = total;                 \
    barrier(CLK_LOCAL_MEM_FENCE);                                                              \
    if (team.member < upper) total = combine(total, (shared)[id + upper * team.spacing]);      \
  }

// The lanes of a row belong to one result, so they are combined first, and only lane 0 counts.
Totals combine_team(Totals all, const Team team, bool lanes_differ, __local Totals* shared) {
  LANES(TOTAL) totals = {all};
  if (lanes_differ) {
    COMBINE_TEAM(COMBINE_PACKS, totals.all, team, shared)
  } else {
    COMBINE_TEAM(COMBINE, totals.lane[0], team, (__local TOTAL*)shared)
  }
  return totals.all;
}

Totals combine_lanes(Totals all) {
  LANES(TOTAL) totals = {all};
#pragma unroll
  for (uint i = 1; i < PACK; ++i) {
    totals.lane[0] = COMBINE(totals.lane[0], LATER(totals.lane[i], i));
  }
  return totals.all;
}

// A ragged last pack of columns moves back by this many lanes, to be a whole one.
uint overlap_of(const Schedule schedule, const Place cell) {
  const uint end = (cell.innermost + 1) * PACK;
  return schedule.width >= PACK && end > schedule.width ? end - schedule.width : 0;
}

// The first `count` lanes as terms, and the identity in the others.
Totals gather_terms(__global const ELEMENT* from, long stride, uint count, uint index, PARAMETERS) {
  LANES(ELEMENT) elements;
#pragma unroll
  for (uint i = 0; i < PACK; ++i) elements.lane[i] = i < count ? from[i * stride] : 0;
  LANES(TOTAL) terms = {terms_of(AS_ELEMENTS(elements.all), index, ARGUMENTS)};
#pragma unroll
  for (uint i = 0; i < PACK; ++i) terms.lane[i] = i < count ? terms.lane[i] : IDENTITY;
  return terms.all;
}

// `count` packs, each `jump` elements and `hop` indices after the one before, as one pack of totals.
static inline __attribute__((always_inline)) Totals reduce_batch(int count, __global const ELEMENT* from, long jump, uint index, uint hop,
                    bool aligned, PARAMETERS) {
  Elements packs[BATCH];
  if (aligned) {
#pragma unroll
    for (int i = 0; i < count; ++i) packs[i] = *(__global const Elements*)(from + i * jump);
  } else {
#pragma unroll
    for (int i = 0; i < count; ++i) packs[i] = AS_ELEMENTS(PASTE(vload, PACK)(0, from + i * jump));
  }
  Totals totals = terms_of(packs[0], index, ARGUMENTS);
#pragma unroll
  for (int i = 1; i < count; ++i) {
    const Totals terms = terms_of(packs[i], index + i * hop, ARGUMENTS);
    totals = COMBINE_PACKS(totals, terms);
  }
  return totals;
}

// Adds this member's share of the `length` terms at `from`, whose first has the index `first`.
Totals reduce_chunk(Totals totals, __global const ELEMENT* from, uint first, uint length,
                    uint member, bool aligned, const Schedule schedule, PARAMETERS) {
  const uint pace = schedule.by_rows ? PACK : 1;
  const uint hop = pace << schedule.across_shift;
  const long jump = hop * schedule.term_stride;
  uint at = member * pace;
  from += at * schedule.term_stride;
  if (schedule.lane_input == 1 && (schedule.by_rows || schedule.width >= PACK)) {
#pragma unroll
    for (int count = BATCH; count > 1; count /= 2) {
#pragma unroll 1
      for (; at + (count - 1) * hop + pace <= length; at += count * hop, from += count * jump) {
        const Totals batch = reduce_batch(count, from, jump, first + at, hop, aligned, ARGUMENTS);
        totals = COMBINE_PACKS(totals, batch);
      }
    }
  }
#pragma unroll 1
  for (; at < length; at += hop, from += jump) {
    const uint count = schedule.by_rows ? length - at : schedule.width;
    const Totals terms = gather_terms(from, schedule.lane_input, count, first + at, ARGUMENTS);
    totals = COMBINE_PACKS(totals, terms);
  }
  return totals;
}

Totals reduce_part(__global const ELEMENT* input, bool aligned, const Team team,
                   const Schedule schedule, PARAMETERS) {
  const Place cell = locate(schedule.cells, team.cell);
  const uint overlap = overlap_of(schedule, cell);
  input += cell.input - overlap * schedule.lane_input;

  Totals totals = IDENTITY;
  const uint begin = team.part * schedule.chunks_per_part;
  const uint end = min(begin + schedule.chunks_per_part, schedule.chunks.iterations);
  for (uint i = begin + (team.member >> schedule.across_shift); i < end;
       i += team.size >> schedule.across_shift) {
    const Place chunk = locate(schedule.chunks, i);
    const uint start = chunk.innermost * schedule.chunk_length;
    totals = reduce_chunk(totals, input + chunk.input, chunk.outer * schedule.run_length + start,
                          min(schedule.chunk_length, schedule.run_length - start),
                          team.member & ((1u << schedule.across_shift) - 1), aligned, schedule,
                          ARGUMENTS);
  }
  return totals;
}

void store_results(__global RESULT* output, long output_offset, uint cell_number, Totals all,
                   const Schedule schedule, PARAMETERS) {
  const Place cell = locate(schedule.cells, cell_number);
  const uint overlap = overlap_of(schedule, cell);
  const LANES(TOTAL) totals = {all};
  output_offset += cell.output * (long)sizeof(RESULT);
  OPEN(output);
  if (schedule.width == 1) {
    *output = finish(totals.lane[0], ARGUMENTS);
    return;
  }
  LANES(RESULT) results;
#pragma unroll
  for (int i = 0; i < PACK; ++i) results.lane[i] = finish(totals.lane[i], ARGUMENTS);
  if (schedule.lane_output == 1 && schedule.width % PACK == 0 && output_offset % sizeof results == 0) {
    *(__global PASTE(RESULT, PACK)*)output = results.all;
    return;
  }
#pragma unroll
  for (uint i = 0; i < PACK; ++i) {
    if (i >= overlap && i < schedule.width) output[(i - overlap) * schedule.lane_output] = results.lane[i];
  }
}

// Stores the results, or each part's totals if there are several parts.
__kernel void reduce(TENSOR(const ELEMENT, input), TENSOR(RESULT, output), TENSOR(Totals, partials),
                     TENSOR(const LogTable, table), const Coefficients recipe,
                     const Schedule schedule, uint team_shift) {
  __local Totals shared[MAX_GROUP];
  const bool aligned = schedule.strides_aligned && input_offset % sizeof(Elements) == 0;
  OPEN(input);
  OPEN(partials);
  const uint cells = schedule.cells.iterations;
  const Team team = join_team(cells, team_shift, schedule.by_rows);
  Totals totals = IDENTITY;
  if (team.cell < cells) totals = reduce_part(input, aligned, team, schedule, ARGUMENTS);
  if (schedule.by_rows) totals = combine_lanes(totals);
  totals = combine_team(totals, team, !schedule.by_rows, shared);
  if (team.member != 0 || team.cell >= cells) return;
  if (schedule.parts > 1) {
    partials[(long)team.cell * schedule.parts + team.part] = totals;
  } else {
    store_results(output, output_offset, team.cell, totals, schedule, ARGUMENTS);
  }
}

__kernel void merge_parts(TENSOR(const Totals, partials), TENSOR(RESULT, output),
                          TENSOR(const LogTable, table), const Coefficients recipe,
                          const Schedule schedule, uint team_shift) {
  __local Totals shared[MAX_GROUP];
  OPEN(partials);
  const uint cells = schedule.cells.iterations;
  const Team team = join_team(cells, team_shift, true);
  Totals totals = IDENTITY;
  for (uint part = team.member; part < schedule.parts && team.cell < cells; part += team.size) {
    totals = COMBINE_PACKS(totals, partials[(long)team.cell * schedule.parts + part]);
  }
  totals = combine_team(totals, team, !schedule.by_rows, shared);
  if (team.member == 0 && team.cell < cells) store_results(output, output_offset, team.cell, totals, schedule, ARGUMENTS);
}
