/* Finding items by name in any letter case, among any number of them. */
#ifndef CLI_BASE_NAMES_H
#define CLI_BASE_NAMES_H

#include <stddef.h>

typedef struct named_item {
  const char *name;
  size_t item;
} named_item;

typedef struct name_list {
  named_item *entries;
  size_t count;
} name_list;

void name_list_add(name_list *list, const char *name, size_t item);

/* Call it after the last addition. */
void name_list_sort(name_list *list);

/* The part of a sorted list that has this name, in the order of the items. */
name_list name_list_find(name_list list, const char *name);

#endif
