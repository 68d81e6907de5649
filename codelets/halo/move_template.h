/* Moves one value. Included once for each pair of types: MOVE_NAME, MOVE_FROM, MOVE_TO, and MOVE_SUM to add in. */

WEFT_INLINE void MOVE_NAME(weft_move_action action, void *from, int64_t i, void *to, int64_t j) {
  MOVE_FROM *source = (MOVE_FROM *)from + i;
  MOVE_TO *target = (MOVE_TO *)to + j;
  const MOVE_TO value = (MOVE_TO)*source;
  if (action == WEFT_MOVE_TAKE) *source = 0;
  if (action <= WEFT_MOVE_TAKE) {
    *target = value;
  } else if (action == WEFT_MOVE_SUM) {
    *target = (MOVE_TO)((MOVE_SUM)*target + (MOVE_SUM)value);
  } else {
    const MOVE_TO old = *target;
    const bool keep = action == WEFT_MOVE_MIN ? value >= old : value <= old;
    *target = keep || isnan((double)old) ? old : value; /* a NaN on either side stays */
  }
}

#undef MOVE_NAME
#undef MOVE_FROM
#undef MOVE_TO
#undef MOVE_SUM
