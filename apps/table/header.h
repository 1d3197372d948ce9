// Finding a table's header among titles and comments, and with it the separator.
#ifndef APP_TABLE_HEADER_H
#define APP_TABLE_HEADER_H

#include "table/cells.h"
#include "table/table.h"

typedef struct {
  char **lines;
  int64_t count;
  int64_t body; // the first line after the header
  char separator;
  Cells cells; // room for splitting one line
} Layout;

// Fills in the table's columns, and the layout's body and separator.
InvStatus header_find(App *app, Layout *layout, Table *table);

#endif
