/* Matrix-free finite element operators. */
#ifndef WEFT_FORM_H
#define WEFT_FORM_H

#include <weft/operator.h>
#include <weft/space.h>

WEFT_BEGIN_API

/** The points in each direction of a cell of degree p. */
typedef enum {
  WEFT_QUADRATURE_GAUSS = 0,  /**< p + 1 Gauss points: exact on affine cells. */
  WEFT_QUADRATURE_GAUSS_FINE, /**< p + 2 Gauss points. */
  WEFT_QUADRATURE_LOBATTO     /**< The p + 1 nodes: the fastest, and the mass matrix is diagonal. */
} weft_quadrature;

/** The integral of `mass` u v + `diffusion` grad u . grad v, which is the matrix `mass` M + `diffusion` K. */
typedef struct {
  double mass;
  double diffusion;
  weft_quadrature quadrature;
} weft_form;

/** Makes the form's operator, with natural boundaries and its exact diagonal. It takes vectors of any block size and
 *  treats their columns alike. It is cheap to make. Collective. `space` must outlive it. */
weft_status weft_form_create_operator(weft_space *space, const weft_form *form, weft_operator **op);

WEFT_END_API
#endif
