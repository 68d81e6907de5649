/* Facts about the types of values. */
#include "lib/comm/types.h"

weft_status weft_type_describe(weft_type type, weft_type_facts *facts) {
  static const weft_type_facts all[] = {[WEFT_DOUBLE] = {"double", WEFT_MOVE_DOUBLE, 1, 8},
                                        [WEFT_FLOAT] = {"float", WEFT_MOVE_FLOAT, 1, 4},
                                        [WEFT_COMPLEX_DOUBLE] = {"complex double", WEFT_MOVE_DOUBLE, 2, 8},
                                        [WEFT_COMPLEX_FLOAT] = {"complex float", WEFT_MOVE_FLOAT, 2, 4},
                                        [WEFT_INT32] = {"int32", WEFT_MOVE_INT32, 1, 4},
                                        [WEFT_INT64] = {"int64", WEFT_MOVE_INT64, 1, 8}};
  WEFT_CHECK((unsigned)type <= WEFT_INT64, WEFT_ERROR_ARGUMENT, "%d is not a weft_type", (int)type);
  *facts = all[type];
  return WEFT_OK;
}

weft_status weft_type_action(const weft_type_facts *facts, weft_reduction reduction, weft_move_action *action) {
  WEFT_CHECK((unsigned)reduction <= WEFT_MAX, WEFT_ERROR_ARGUMENT, "%d is not a weft_reduction", (int)reduction);
  WEFT_CHECK(reduction == WEFT_SUM || facts->width == 1, WEFT_ERROR_ARGUMENT,
             "complex numbers have no minimum or maximum");
  *action = reduction == WEFT_SUM ? WEFT_MOVE_SUM : reduction == WEFT_MIN ? WEFT_MOVE_MIN : WEFT_MOVE_MAX;
  return WEFT_OK;
}
