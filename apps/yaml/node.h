// A YAML document as a tree whose nodes know where they were written.
#ifndef APP_YAML_NODE_H
#define APP_YAML_NODE_H

#include "base/app.h"

typedef enum { NODE_NULL, NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node {
  NodeKind kind;
  const char *source; // a file, or an option of the command line
  int line;           // zero for an option
  const char *key;    // in a map
  const char *text;   // of a scalar
  struct Node *parent, *first, *last, *next;
  int count;
} Node;

// Visits the children of a node, which may be null.
#define EACH(child, node)                                                                          \
  const Node *child = (node) ? (node)->first : NULL;                                               \
  child;                                                                                           \
  (child) = (child)->next

// Aliases become copies, and merge keys are applied. With `numbered`, nodes have lines.
InvStatus node_parse(App *app, const char *source, bool numbered, const char *text, Node **root);
// Applies "a.b.0.c=VALUE".
InvStatus node_override(App *app, Node *root, const char *assignment);

InvStatus node_emit(App *app, const Node *root, const char **result);

void node_append(Node *parent, Node *child);
// The value of a key. Null if `map` is null or no map, or if the key is absent or has no value.
const Node *node_get(const Node *map, const char *key);
// "case.yaml:12: state.u.order".
const char *node_place(App *app, const Node *node);

// Records "<place>: <message>" and evaluates to the status of bad input.
#define BAD_NODE(app, node, ...)                                                                   \
  BAD_INPUT(app, "%s: %s", node_place(app, node), app_format(app, __VA_ARGS__))

// Returns on a failure of the command's own code, or of the library, and blames `node` for it. A
// null node leaves the message as it is.
#define TRY_FOR(app, node, call) TRY(node_blame(app, node, call))
#define TRY_LIBRARY(app, node, call) TRY(node_blame_library(app, node, call))
InvStatus node_blame(App *app, const Node *node, InvStatus status);
InvStatus node_blame_library(App *app, const Node *node, InvStatus status);

#endif
