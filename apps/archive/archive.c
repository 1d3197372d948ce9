// Writing the archive. docs/results.md has the layout, which later releases must go on reading.
#include "archive/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

const char ARCHIVE_NAME[] = "results.h5";
static const char PARTIAL[] = ".results.partial";

// Checkpoints are this far apart at least, and take no more than this share of the time.
static const double LEAST_INTERVAL = 2, LARGEST_SHARE = 0.02;

InvStatus archive_create(Run *run, int groups, double interval) {
  App *app = run->app;
  Archive *archive = run->archive = NEW(app, Archive, 1);
  const int group = app->rank / (app->size / groups);
  *archive = (Archive){.file = {.id = -1},
                       .first_group = group == 0,
                       .enabled = run->output.archive,
                       .interval = interval,
                       .saved = clock_seconds(),
                       .holds = {[PART_MESH] = true, [PART_DATA] = true, [PART_MODEL] = true}};
  MPI_Comm_split(app->comm, group, app->rank, &archive->group);
  for (Part part = 0; part < PART_COUNT && app->rank == 0; part++)
    archive->fingerprints[part] = fingerprint(&run->problem, part, true);
  TRY(corrections_list(&run->problem, &archive->corrections));
  return node_blame_library(
      app, NULL,
      inv_store_create(run->problem.pde, hdf_write, hdf_read, &archive->file, &archive->store));
}

void archive_destroy(Archive *archive) {
  if (!archive) return;
  hdf_close(&archive->file);
  inv_store_destroy(&archive->store);
  MPI_Comm_free(&archive->group);
  cJSON_Delete(archive->earlier);
}

static void write_description(Run *run) {
  App *app = run->app;
  Archive *archive = run->archive;
  Hdf *file = &archive->file;
  const char *text = NULL;
  hdf_write("format", 0, NULL, 0, 1, &(double){ARCHIVE_FORMAT}, file);
  hdf_write_text(file, "version", inv_version());
  hdf_write_text(file, "corrections", archive->corrections);
  hdf_write_text(file, "summary", json_text(app, run->summary));
  if (!node_emit(app, run->problem.root, &text)) hdf_write_text(file, "case", text);
  for (Part part = 0; part < PART_COUNT; part++)
    if (archive->holds[part])
      hdf_write_text(file, app_format(app, "fingerprints/%s", part_name(part)),
                     archive->fingerprints[part]);
  if (archive->holds[PART_CHAINS])
    hdf_write_texts(file, "mcmc/quantities", run->draws.width, run->draws.names);
}

// The states are large and follow from the parameters, so checkpoints leave them out.
static InvStatus save_fields(Run *run, bool with_states) {
  static const char EIGENVECTOR[] = "eigenvector_";
  InvStore *store = run->archive->store;
  const Paraview *list = &run->paraview;
  TRY(inv_store_save_coordinates(store, "coordinates", run->parameter));
  TRY(inv_store_save_vector(store, "fields/map", run->parameter));
  for (int i = 0; i < list->vector_count; i++) {
    const InvVector *vector = list->vectors[i];
    const char *label = list->labels[i];
    if (label && strncmp(label, EIGENVECTOR, strlen(EIGENVECTOR)) != 0)
      TRY(inv_store_save_vector(store, app_format(run->app, "fields/%s", label), vector));
    if (label || vector == run->parameter || !with_states) continue;
    TRY(inv_store_save_coordinates(store, "coordinates", vector));
    TRY(inv_store_save_vector(store, "fields/map", vector));
  }
  return INV_SUCCESS;
}

// Zero or an errno.
static int make_durable(const char *partial, const char *path) {
  const int descriptor = open(partial, O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int fault = fsync(descriptor) || rename(partial, path) ? errno : 0;
  close(descriptor);
  return fault;
}

// On the first rank. `status` is that of the library's part.
static InvStatus commit(Run *run, InvStatus status) {
  Hdf *file = &run->archive->file;
  const char *partial = folder_path(&run->folder, PARTIAL);
  const char *path = folder_path(&run->folder, ARCHIVE_NAME);
  int fault = 0;
  if (!hdf_close(file)) fault = file->fault ? file->fault : EIO;
  if (!fault && !status) fault = make_durable(partial, path);
  if (fault || status) remove(partial);
  if (!fault) return status;
  return FAIL(run->app, INV_ERROR_OUTPUT, "cannot write %s: %s", path, strerror(fault));
}

static InvStatus share(MPI_Comm comm, InvStatus status) {
  int shared = (int)status;
  MPI_Bcast(&shared, 1, MPI_INT, 0, comm);
  return (InvStatus)shared;
}

// `comm` is the first group's during the search, when there is nothing but the fields to save.
static InvStatus save(Run *run, MPI_Comm comm, bool with_states) {
  App *app = run->app;
  Archive *archive = run->archive;
  const double start = clock_seconds();
  if (app->rank == 0) {
    archive->file = hdf_create(folder_path(&run->folder, PARTIAL));
    write_description(run);
  }
  InvStatus status = share(comm, save_fields(run, with_states));
  if (!status && archive->holds[PART_EIGENPAIRS])
    status = inv_store_save_laplace(archive->store, run->laplace);
  if (!status && archive->holds[PART_CHAINS])
    status = inv_store_save_chains(archive->store, run->mcmc);
  status = node_blame_library(app, NULL, status);
  status = share(comm, app->rank == 0 ? commit(run, status) : status);
  archive->saved = clock_seconds();
  archive->cost = archive->saved - start;
  return status;
}

static InvStatus offer(Run *run, MPI_Comm comm, bool urgent) {
  const Archive *archive = run->archive;
  if (!archive->enabled) return INV_SUCCESS;
  const double interval = archive->interval >= 0
                              ? archive->interval
                              : fmax(LEAST_INTERVAL, archive->cost / LARGEST_SHARE);
  int due = urgent || (run->app->rank == 0 && clock_seconds() >= archive->saved + interval);
  MPI_Allreduce(MPI_IN_PLACE, &due, 1, MPI_INT, MPI_MAX, comm);
  return due ? save(run, comm, false) : INV_SUCCESS;
}

InvStatus archive_offer(Run *run, bool urgent) {
  return offer(run, run->app->comm, urgent);
}

static bool note_failure(Run *run, InvStatus status) {
  run->archive->failure = status;
  run->archive->message = run->app->error;
  return status;
}

bool archive_offer_in_search(Run *run, bool urgent) {
  return run->archive->first_group && note_failure(run, offer(run, run->archive->group, urgent));
}

bool archive_offer_in_chains(Run *run) {
  return note_failure(run, archive_offer(run, false));
}

InvStatus archive_explain(Run *run, InvStatus status) {
  if (!run->archive->failure) return status;
  run->app->error = run->archive->message;
  return run->archive->failure;
}

InvStatus archive_write(Run *run) {
  if (!run->archive->enabled || !run->archive->has_point) return INV_SUCCESS;
  TRY(save(run, run->app->comm, true));
  folder_note(&run->folder, ARCHIVE_NAME);
  return INV_SUCCESS;
}
