/* Transport properties of an ideal gas, mixture-averaged, from a mechanism's own data. doc/chemistry.md gives the
 * model. No call here is collective. */
#ifndef WEFT_TRANSPORT_H
#define WEFT_TRANSPORT_H

#include <weft/mechanism.h>

WEFT_BEGIN_API

typedef struct weft_transport weft_transport;

/** Fits the properties of each species and pair. A species whose `transport` is missing or wrong is an error, with its
 *  file and line. The mechanism may be destroyed first. */
weft_status weft_transport_create(const weft_mechanism *mechanism, weft_transport **transport);

void weft_transport_destroy(weft_transport *transport);

/** At `temperature` (K), in W/(m K) and in Pa s. */
double weft_transport_conductivity(const weft_transport *transport, double temperature, const double *mass_fractions);
double weft_transport_viscosity(const weft_transport *transport, double temperature, const double *mass_fractions);

/** Which gradient a diffusion coefficient D_k multiplies. */
typedef enum {
  WEFT_MOLE_FRACTION_GRADIENT = 0, /**< The mass flux is -density D_k (W_k / W) grad X_k, with molar masses W. */
  WEFT_MASS_FRACTION_GRADIENT      /**< It is -density D_k grad Y_k. */
} weft_diffusion_gradient;

/** Writes a coefficient for each species, in m^2/s, at `temperature` (K) and `pressure` (Pa). */
weft_status weft_transport_diffusivities(const weft_transport *transport, double temperature, double pressure,
                                         const double *mass_fractions, weft_diffusion_gradient gradient,
                                         double *diffusivities);

WEFT_END_API
#endif
