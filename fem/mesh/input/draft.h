// A mesh as its source gives it, on the first rank: nodes, elements of any dimension and their
// groups.
#ifndef INV_MESH_INPUT_DRAFT_H
#define INV_MESH_INPUT_DRAFT_H

#include "mesh/build.h"

// Elements have Gmsh's type numbers and its order of nodes, which starts with the corners.
typedef struct {
  int dimension, corners, nodes;
  InvShape shape; // from two dimensions
} InvElementType;

enum { INV_GMSH_POINT = 15, INV_GMSH_LINE = 1 };

// Null for a type that we do not read.
const InvElementType *inv_element_type(int64_t number);
int inv_element_type_number(InvShape shape, int order);
// The part of the cell that a node lies inside, as a mask of the corners in our order.
unsigned inv_element_type_support(const InvElementType *type, int node);

typedef struct {
  int64_t label; // what the source calls it
  int32_t first; // in `element_nodes`
  int32_t type;
} InvDraftElement;

// Successive elements of a group. One without elements may carry the name.
typedef struct {
  int dimension, tag;
  int32_t first, count;
  const char *name;
  bool reversed; // the group has them with the opposite orientation
} InvDraftRange;

typedef struct {
  const char *name;
  int order, components;
  double *values; // for each node (order 1) or element (order 0); NaN where there is none
} InvDraftData;

typedef struct {
  InvPool *pool;
  const char *name; // for messages
  int32_t node_count, element_count, element_node_count, range_count;
  double (*nodes)[3];
  InvDraftElement *elements;
  int32_t *element_nodes;
  InvDraftRange *ranges;
  int data_count;
  InvDraftData data[INV_MAX_MESH_DATA];
} InvDraft;

InvStatus inv_draft_add_element(InvDraft *draft, int type, int64_t label, const int32_t *nodes);
InvStatus inv_draft_add_range(InvDraft *draft, InvDraftRange range);
// Puts the newest element in a group, unless the tag is 0.
InvStatus inv_draft_tag_last(InvDraft *draft, int tag);

const InvElementType *inv_draft_type(const InvDraft *draft, int64_t element);
const int32_t *inv_draft_nodes(const InvDraft *draft, int64_t element);

// An input error, with the source's name before the message.
#define INV_DRAFT_FAIL(draft, format, ...)                                                         \
  INV_FAIL(inv_pool_context((draft)->pool), INV_ERROR_INPUT, "%s: " format, (draft)->name,         \
           __VA_ARGS__)
#define INV_DRAFT_WARN(draft, format, ...)                                                         \
  inv_log(inv_pool_context((draft)->pool), INV_LOG_WARNING, "%s: " format, (draft)->name,          \
          __VA_ARGS__)

#endif
