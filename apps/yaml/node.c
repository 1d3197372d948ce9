#include "yaml/node.h"

#include <string.h>

#include "base/text.h"

void node_append(Node *parent, Node *child) {
  child->parent = parent;
  child->next = NULL;
  *(parent->last ? &parent->last->next : &parent->first) = child;
  parent->last = child;
  parent->count++;
}

const Node *node_get(const Node *map, const char *key) {
  for (EACH(child, map))
    if (child->key && !strcmp(child->key, key)) return child->kind == NODE_NULL ? NULL : child;
  return NULL;
}

// The path as --set spells it.
static void add_path(Text *text, const Node *node) {
  if (!node->parent) return;
  add_path(text, node->parent);
  text_add(text, node->parent->parent ? "." : ": ");
  int index = 0;
  for (const Node *other = node->parent->first; other && other != node; other = other->next)
    index++;
  if (node->key)
    text_add(text, "%s", text_excerpt(text->app, node->key));
  else
    text_add(text, "%d", index);
}

const char *node_place(App *app, const Node *node) {
  Text text = {.app = app};
  text_add(&text, "%s", node->source);
  if (node->line) text_add(&text, ":%d", node->line);
  add_path(&text, node);
  return text_string(&text);
}

InvStatus node_blame(App *app, const Node *node, InvStatus status) {
  if (!status || !node || !app->error) return status;
  return FAIL(app, status, "%s: %s", node_place(app, node), app->error);
}

InvStatus node_blame_library(App *app, const Node *node, InvStatus status) {
  if (!status) return status;
  return node_blame(app, node, FAIL(app, status, "%s", inv_context_error(app->context)));
}
