/* The methods by which transport is advanced, each as a list of stages that apply its operator once. */
#ifndef WEFT_FLAME_STAGES_H
#define WEFT_FLAME_STAGES_H

#include "codelets/flame/codelets.h"

#include <weft/case.h>

/* A step's stiffness is the product of its length and the spectral radius. It is rounded up to one of a few grades, so
 * that few graphs are recorded. A grade is the number of stages that the explicit method needs. */
enum { WEFT_HIGHEST_GRADE = 250 };

double weft_stages_stiffest(void);
int weft_stages_grade(double stiffness);

/* The implicit method's solves leave `tolerance` of their error. */
typedef struct {
  weft_time_method method;
  int grade;
  double tolerance;
} weft_stages;

int weft_stages_count(weft_stages stages);

/* Fills weft_stages_count() items. */
void weft_stages_fill(weft_stages stages, weft_flame_stage *list);

#endif
