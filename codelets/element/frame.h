/* a M + b K on a trilinear cell, in half the operations a point that the adjugate takes.
 *
 * On a line along z the tangent E in that direction is constant, and the other two are linear. K does not change under
 * rotations, so they are taken in the orthogonal frame (P, Q, E), where Q = E x P and P is in the plane of E and the
 * first tangent at z = 0. The Jacobian is then block triangular, and only a 2 x 2 matrix is left to invert. */
#ifndef WEFT_ELEMENT_FRAME_H
#define WEFT_ELEMENT_FRAME_H

#include "codelets/element/point.h"

enum { WEFT_AXIS_P, WEFT_AXIS_Q, WEFT_AXIS_E };

typedef struct {
  weft_reals tangent[2][2][3];   /* [direction][power of z][axis], as multiples of the axes */
  weft_reals p_square, e_square; /* |Q|^2 is their product, and also the frame's determinant */
} weft_frame;

WEFT_INLINE weft_reals weft_dot(const weft_reals u[3], const weft_reals v[3]) {
  return weft_product_add(u[2], v[2], weft_product_add(u[1], v[1], u[0] * v[0]));
}

WEFT_INLINE void weft_frame_on_line(const weft_map_line *line, weft_frame *frame) {
  const weft_reals *first = line->slope[0][0], *e = line->position[1];
  const weft_reals q[3] = {weft_cross(e, first, 0), weft_cross(e, first, 1), weft_cross(e, first, 2)};
  const weft_reals q_square = weft_dot(q, q), per_q = weft_reciprocal(q_square);
  frame->e_square = weft_dot(e, e);
  const weft_reals per_e = weft_reciprocal(frame->e_square);
  const weft_reals long_p[3] = {weft_cross(q, e, 0), weft_cross(q, e, 1), weft_cross(q, e, 2)}; /* |E|^2 P */
  frame->p_square = q_square * per_e;
  WEFT_UNROLL
  for (int n = 0; n < 4; n++) {
    const weft_reals *term = line->slope[n / 2][n % 2];
    weft_reals *to = frame->tangent[n / 2][n % 2];
    to[WEFT_AXIS_P] = n == 0 ? weft_broadcast(1) : weft_dot(term, long_p) * per_q;
    to[WEFT_AXIS_Q] = n == 0 ? weft_broadcast(0) : weft_dot(term, q) * per_q;
    to[WEFT_AXIS_E] = weft_dot(term, e) * per_e;
  }
}

/* Does the work of weft_map_at() and weft_physics_point() at `z`. */
WEFT_INLINE void weft_frame_point(const weft_frame *frame, weft_reals z, weft_point *point) {
  weft_reals t[2][3], *slope = point->slope[0], across[2];
  WEFT_UNROLL
  for (int n = 0; n < 6; n++)
    t[n / 3][n % 3] = weft_product_add(frame->tangent[n / 3][1][n % 3], z, frame->tangent[n / 3][0][n % 3]);
  WEFT_UNROLL
  for (int d = 0; d < 2; d++) across[d] = weft_product_add(-t[d][WEFT_AXIS_E], slope[2], slope[d]);
  const weft_reals *u = t[0], *v = t[1], minor = weft_cross(u, v, WEFT_AXIS_E), area = minor * frame->p_square;
  const weft_real factor = point->parameters[1] * point->weight;
  const weft_reals scale = factor * weft_reciprocal(minor);
  const weft_reals flux_p =
      weft_product_add(v[WEFT_AXIS_Q], across[0], -(u[WEFT_AXIS_Q] * across[1])) * frame->e_square;
  const weft_reals flux_q = weft_product_add(u[WEFT_AXIS_P], across[1], -(v[WEFT_AXIS_P] * across[0]));
  slope[0] = scale * weft_product_add(v[WEFT_AXIS_Q], flux_p, -(v[WEFT_AXIS_P] * flux_q));
  slope[1] = scale * weft_product_add(u[WEFT_AXIS_P], flux_q, -(u[WEFT_AXIS_Q] * flux_p));
  slope[2] = weft_product_add(-u[WEFT_AXIS_E], slope[0],
                              weft_product_add(-v[WEFT_AXIS_E], slope[1], factor * slope[2] * area));
  point->value[0] *= point->parameters[0] * point->weight * (area * frame->e_square);
}

#endif
