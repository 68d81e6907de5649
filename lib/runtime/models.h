/* The folder for StarPU's performance models. StarPU aborts if it cannot write there, so Weft looks first. */
#ifndef WEFT_RUNTIME_MODELS_H
#define WEFT_RUNTIME_MODELS_H

#include <limits.h>
#include <weft/base.h>

typedef struct {
  char folder[PATH_MAX];
  bool moved;      /* StarPU's own choice is not writable */
  bool calibrated; /* the folder knows this host's buses */
  bool damaged;    /* it has files of them on which StarPU would abort */
} weft_models;

weft_status weft_models_locate(weft_models *models);

#endif
