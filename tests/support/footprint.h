/* What a process holds that could leak. */
#ifndef WEFT_TESTS_FOOTPRINT_H
#define WEFT_TESTS_FOOTPRINT_H

#include "tests/support/test.h"

/* Calls `step` about `count` times, or WEFT_LONG_RUN times as often, and asserts that nothing keeps growing: the heap,
 * mappings, files, threads, tags, communicators or datatypes. Collective. */
void test_stays_flat(int count, void (*step)(int number, void *data), void *data);

#endif
