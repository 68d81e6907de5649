/* Message tags, first fit. */
#include "lib/comm/tags.h"

#include "lib/runtime/context.h"

weft_status weft_tags_reserve(weft_context *context, int count, weft_tag_range *range) {
  const int *largest = NULL;
  int known = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&largest, &known);
  int first = 0;
  weft_tag_range **link = &context->tags;
  for (; *link && (*link)->first - first < count; link = &(*link)->next) first = (*link)->first + (*link)->count;
  WEFT_CHECK(known && count <= *largest - first, WEFT_ERROR_RUNTIME,
             "MPI's message tags are used up, %d of them: destroy some vectors", first);
  *range = (weft_tag_range){first, count, *link};
  *link = range;
  return WEFT_OK;
}

void weft_tags_release(weft_context *context, weft_tag_range *range) {
  for (weft_tag_range **link = &context->tags; *link; link = &(*link)->next) {
    if (*link != range) continue;
    *link = range->next;
    return;
  }
}
