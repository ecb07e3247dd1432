#include "planner/reshard/gaps.h"

#include <stdlib.h>

static int compare_gaps(const void *left, const void *right) {
  const DistGap *a = left, *b = right;
  if (a->block != b->block)
    return a->block < b->block ? -1 : 1;
  return (a->start > b->start) - (a->start < b->start);
}

void dist_gaps_sort(DistGaps *gaps) {
  if (gaps->count > 1)
    qsort(gaps->items, gaps->count, sizeof *gaps->items, compare_gaps);
  for (size_t i = 1; i < gaps->count; i++)
    if (gaps->items[i].block == gaps->items[i - 1].block)
      gaps->items[i].length += gaps->items[i - 1].length;
}

DistWide dist_gaps_close_up(const DistGaps *gaps, int64_t block, DistWide position) {
  const DistGap key = {.block = block, .start = position};
  size_t low = 0, high = gaps->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (compare_gaps(&gaps->items[middle], &key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  bool follows_gap = low > 0 && gaps->items[low - 1].block == block;
  return position - (follows_gap ? gaps->items[low - 1].length : 0);
}
