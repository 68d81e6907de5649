/* What a process holds that could leak. */
#ifndef WEFT_TESTS_FOOTPRINT_H
#define WEFT_TESTS_FOOTPRINT_H

#include "tests/support/test.h"

/* `count`, times the variable WEFT_LONG_RUN if that is set. */
int test_run_length(int count);

/* Calls `step` `count` times, a multiple of 8, and asserts that nothing keeps growing: the heap, mappings, files,
 * threads, tags, communicators or datatypes. Collective. */
void test_stays_flat(int count, void (*step)(int number, void *data), void *data);

#endif
