/* Weft: simulation operations as StarPU task graphs. This header includes the whole API. */
#ifndef WEFT_H
#define WEFT_H

#include <weft/config.h>

#include <weft/chebyshev.h>
#include <weft/checkpoint.h>
#include <weft/collective.h>
#include <weft/context.h>
#include <weft/flame.h>
#include <weft/folder.h>
#include <weft/form.h>
#include <weft/gas_table.h>
#include <weft/graph.h>
#include <weft/lu.h>
#include <weft/market.h>
#include <weft/multigrid.h>
#include <weft/number.h>
#include <weft/planar.h>
#include <weft/problem.h>
#include <weft/reactor.h>
#include <weft/solver.h>
#include <weft/trace.h>
#include <weft/transport.h>
#include <weft/vector.h>
#include <weft/vtk.h>

#endif
