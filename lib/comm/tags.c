/* Message tags, first fit. The lower half is for all ranks together, and the upper half for groups. */
#include "lib/comm/tags.h"

#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"

static int half_of_the_tags(void) {
  const int *largest = NULL;
  int known = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&largest, &known);
  return (known ? *largest : 32767) / 2;
}

/* Raises `*first` to the start of a gap, and returns the place in the list for it. */
static weft_tag_range **find_gap(weft_tag_range **link, int count, int *first) {
  for (; *link && (*link)->first - *first < count; link = &(*link)->next)
    if ((*link)->first + (*link)->count > *first) *first = (*link)->first + (*link)->count;
  return link;
}

static weft_status take_gap(weft_tag_range **link, int first, int count, int end, weft_tag_range *range) {
  WEFT_CHECK(count <= end - first, WEFT_ERROR_RUNTIME,
             "MPI's message tags are used up: destroy some vectors or collectives");
  *range = (weft_tag_range){first, count, *link};
  *link = range;
  return WEFT_OK;
}

weft_status weft_tags_reserve(weft_context *context, int count, weft_tag_range *range) {
  int first = 0;
  weft_tag_range **link = find_gap(&context->tags[0], count, &first);
  return take_gap(link, first, count, half_of_the_tags(), range);
}

weft_status weft_tags_reserve_among(weft_context *context, MPI_Comm group, int count, weft_tag_range *range) {
  for (int first = half_of_the_tags();;) {
    const int proposed = first;
    weft_tag_range **link = find_gap(&context->tags[1], count, &first);
    weft_ranks_allreduce(group, &first, 1, MPI_INT, MPI_MAX);
    if (first == proposed) return take_gap(link, first, count, 2 * half_of_the_tags(), range);
  }
}

void weft_tags_release(weft_context *context, weft_tag_range *range) {
  for (int half = 0; half < 2; half++) {
    weft_tag_range **link = &context->tags[half];
    while (*link && *link != range) link = &(*link)->next;
    if (*link) *link = range->next;
  }
}
