// A team of work-items shares each slice, and a group holds several teams. Neighbouring work-items
// read neighbouring elements: they are one team if a slice's elements are adjacent, and of
// different teams otherwise.

#define MAX_GROUP 1024
#define HELD 8  // Each member keeps its first elements in registers, and reads the others again.

#ifndef Shared
#define Shared float
#endif

typedef struct {
  uint size;     // A power of two, as the group's size is.
  uint spacing;  // Between its members in the group.
  uint member;
  uint number;  // Among all teams of the launch.
} Team;

Team team_of(uint size, bool adjacent) {
  const uint self = get_local_id(0);
  const uint teams = get_local_size(0) / size;
  const uint spacing = adjacent ? 1 : teams;
  const uint number = get_group_id(0) * teams + (adjacent ? self / size : self % teams);
  const Team team = {size, spacing, self / spacing % size, number};
  return team;
}

// The sum or the maximum of `value` over the team; a maximum takes no NaN.
Shared share(__local Shared* board, Shared value, bool add, Team team) {
  const uint self = get_local_id(0);
  board[self] = value;
  for (uint distance = team.size / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (team.member < distance) {
      const Shared other = board[self + distance * team.spacing];
      board[self] = value = add ? value + other : AT_LEAST(value, other);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return board[self - team.member * team.spacing];
}
