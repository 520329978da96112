#include "base/names.h"

#include <stdlib.h>
#include <strings.h>

#include "base/memory.h"

void name_list_add(name_list *list, const char *name, size_t item) {
  list->entries = reserve(list->entries, list->count + 1, sizeof *list->entries);
  list->entries[list->count++] = (named_item){name, item};
}

static int compare_entries(const void *left, const void *right) {
  const named_item *a = left, *b = right;
  int order = strcasecmp(a->name, b->name);
  return order ? order : (a->item > b->item) - (a->item < b->item);
}

void name_list_sort(name_list *list) {
  if (list->count) qsort(list->entries, list->count, sizeof *list->entries, compare_entries);
}

name_list name_list_find(name_list list, const char *name) {
  size_t first = 0, end = list.count;
  while (first < end) {
    size_t middle = first + (end - first) / 2;
    if (strcasecmp(list.entries[middle].name, name) < 0)
      first = middle + 1;
    else
      end = middle;
  }
  while (end < list.count && strcasecmp(list.entries[end].name, name) == 0) end++;
  return (name_list){end > first ? list.entries + first : NULL, end - first};
}
