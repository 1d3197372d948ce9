// Compact, fully symmetric rules with positive weights for triangles and tetrahedra.
#ifndef INV_ELEMENT_SYMMETRIC_RULES_H
#define INV_ELEMENT_SYMMETRIC_RULES_H

// Fills a rule on the unit simplex that is exact for `degree`, and returns its count: zero where
// the collapsed Gauss rule is the smallest that we have.
int inv_symmetric_rule(int dimension, int degree, double (*points)[3], double *weights);

#endif
