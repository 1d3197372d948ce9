/// The whole of libinverse.
#ifndef INVERSE_INVERSE_H
#define INVERSE_INVERSE_H

#include <inverse/context.h>
#include <inverse/kernel.h>
#include <inverse/laplace.h>
#include <inverse/map.h>
#include <inverse/matrix.h>
#include <inverse/mcmc.h>
#include <inverse/mesh.h>
#include <inverse/misfit.h>
#include <inverse/model.h>
#include <inverse/observations.h>
#include <inverse/pde.h>
#include <inverse/prediction.h>
#include <inverse/prior.h>
#include <inverse/report.h>
#include <inverse/status.h>
#include <inverse/store.h>
#include <inverse/vector.h>

#endif
