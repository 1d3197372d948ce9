// ParaView's collection of files over time.
#include "mesh/mesh.h"
#include "output/sink.h"

static InvStatus write_series(InvPool *pool, const char *path, int64_t count, const double *times,
                              const char *const *files) {
  InvSink *sink;
  INV_TRY(inv_sink_open(pool, path, &sink));
  inv_sink_print(sink, "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n"
                       "<Collection>\n");
  for (int64_t i = 0; i < count; i++) {
    inv_sink_print(sink, "<DataSet timestep=\"%.15g\" file=\"", times[i]);
    inv_sink_print_escaped(sink, files[i]);
    inv_sink_print(sink, "\"/>\n");
  }
  inv_sink_print(sink, "</Collection>\n</VTKFile>\n");
  return inv_sink_commit(sink);
}

InvStatus inv_mesh_write_series(const InvMesh *mesh, const char *path, int64_t count,
                                const double *times, const char *const *files) {
  InvPool *pool = NULL;
  InvStatus status = inv_pool_create(mesh->context, &pool);
  if (!status && mesh->context->group == 0) status = write_series(pool, path, count, times, files);
  inv_pool_release(&pool);
  return inv_ensemble_agree(mesh->context, status);
}
