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

// Member 0 gets the totals of its whole team.
Totals combine_team(Totals totals, const Team team, __local Totals* shared) {
  const uint id = get_local_id(0);
  for (uint upper = team.size / 2; upper > 0; upper /= 2) {
    if (team.member >= upper && team.member < 2 * upper) shared[id] = totals;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (team.member < upper) totals = COMBINE(totals, shared[id + upper * team.spacing]);
  }
  return totals;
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
  LANES(TOTAL) terms = {terms_of(elements.all, index, ARGUMENTS)};
#pragma unroll
  for (uint i = 0; i < PACK; ++i) terms.lane[i] = i < count ? terms.lane[i] : IDENTITY;
  return terms.all;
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
    for (; at + (BATCH - 1) * hop + pace <= length; at += BATCH * hop, from += BATCH * jump) {
      Elements packs[BATCH];
      if (aligned) {
#pragma unroll
        for (int i = 0; i < BATCH; ++i) packs[i] = *(__global const Elements*)(from + i * jump);
      } else {
#pragma unroll
        for (int i = 0; i < BATCH; ++i) packs[i] = PASTE(vload, PACK)(0, from + i * jump);
      }
      Totals batch = terms_of(packs[0], first + at, ARGUMENTS);
#pragma unroll
      for (int i = 1; i < BATCH; ++i) {
        const Totals terms = terms_of(packs[i], first + at + i * hop, ARGUMENTS);
        batch = COMBINE(batch, terms);
      }
      totals = COMBINE(totals, batch);
    }
  }
  for (; at < length; at += hop, from += jump) {
    const uint count = schedule.by_rows ? length - at : schedule.width;
    const Totals terms = gather_terms(from, schedule.lane_input, count, first + at, ARGUMENTS);
    totals = COMBINE(totals, terms);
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

void store_results(__global RESULT* output, uint cell_number, Totals all, const Schedule schedule,
                   PARAMETERS) {
  const Place cell = locate(schedule.cells, cell_number);
  const uint overlap = overlap_of(schedule, cell);
  LANES(TOTAL) totals = {all};
  if (schedule.by_rows) {
#pragma unroll
    for (uint i = 1; i < PACK; ++i) {
      totals.lane[0] = COMBINE(totals.lane[0], LATER(totals.lane[i], i));
    }
  }
#pragma unroll
  for (uint i = 0; i < PACK; ++i) {
    if (i < overlap || i >= schedule.width) continue;
    output[cell.output + (i - overlap) * schedule.lane_output] = finish(totals.lane[i], ARGUMENTS);
  }
}

// Stores the results, or each part's totals if there are several parts.
__kernel void reduce(TENSOR(const ELEMENT, input), TENSOR(RESULT, output), TENSOR(Totals, partials),
                     TENSOR(const LogTable, table), const Coefficients recipe,
                     const Schedule schedule, uint team_shift) {
  __local Totals shared[MAX_GROUP];
  const bool aligned = schedule.strides_aligned && input_offset % sizeof(Elements) == 0;
  OPEN(input);
  OPEN(output);
  OPEN(partials);
  const uint cells = schedule.cells.iterations;
  const Team team = join_team(cells, team_shift, schedule.by_rows);
  Totals totals = IDENTITY;
  if (team.cell < cells) totals = reduce_part(input, aligned, team, schedule, ARGUMENTS);
  totals = combine_team(totals, team, shared);
  if (team.member != 0 || team.cell >= cells) return;
  if (schedule.parts > 1) {
    partials[(long)team.cell * schedule.parts + team.part] = totals;
  } else {
    store_results(output, team.cell, totals, schedule, ARGUMENTS);
  }
}

__kernel void merge_parts(TENSOR(const Totals, partials), TENSOR(RESULT, output),
                          TENSOR(const LogTable, table), const Coefficients recipe,
                          const Schedule schedule, uint team_shift) {
  __local Totals shared[MAX_GROUP];
  OPEN(partials);
  OPEN(output);
  const uint cells = schedule.cells.iterations;
  const Team team = join_team(cells, team_shift, true);
  Totals totals = IDENTITY;
  for (uint part = team.member; part < schedule.parts && team.cell < cells; part += team.size) {
    totals = COMBINE(totals, partials[(long)team.cell * schedule.parts + part]);
  }
  totals = combine_team(totals, team, shared);
  if (team.member == 0 && team.cell < cells) store_results(output, team.cell, totals, schedule, ARGUMENTS);
}
