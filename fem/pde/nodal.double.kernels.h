#include "device/kernel.h"
#include "pde/nodal_view.h"

INV_DEVICE void read_row(const InvNodalView *view, int64_t i) {
  view->rows[i] = view->block[view->dofs[i]];
}

INV_DEVICE void write_row(const InvNodalView *view, int64_t i) {
  view->block[view->dofs[i]] = view->rows[i];
}

INV_FOR_KERNEL(inv_nodal_read, InvNodalView, read_row)
INV_FOR_KERNEL(inv_nodal_write, InvNodalView, write_row)
