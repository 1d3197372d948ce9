// Trials of a search's step. They leave the model wherever the last one was. All is collective.
#ifndef INV_MAP_TRIAL_H
#define INV_MAP_TRIAL_H

#include "map/search.h"

// The change of the cost over the step, at whose start its slope is `slope`: infinite where the
// model has no solution. If it is negative, the trial's gradient is set.
InvStatus inv_trial_measure(InvSearch *search, double slope, double *change);

// The largest part of the step, up to 1, that is not too wild for a trial.
InvStatus inv_trial_damp(InvSearch *search, double *part);
// Tells the damping what a part that it allowed has gained, over what the quadratic model promised.
void inv_trial_learn(InvSearch *search, double agreement);

// Whether to give up after so many trials, if the next would lower the cost by at most `gain`.
bool inv_trial_is_futile(const InvSearch *search, int trials, double gain);

// Backtracks from the part `longest` of the step until Armijo's condition holds, but not below the
// part `shortest`. The step is scaled by `search->length` whether or not it is `taken`.
InvStatus inv_trial_backtrack(InvSearch *search, double slope, double longest, double shortest,
                              bool *taken);

#endif
