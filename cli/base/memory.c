#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct header {
  _Alignas(max_align_t) struct header *previous;
  struct header *next;
  size_t bytes;
} header;

static header blocks = {&blocks, &blocks, 0};

void exit_out_of_memory(void) {
  fputs("inlay: out of memory; try fewer samples or smaller inputs\n", stderr);
  exit(EXIT_FAILURE);
}

static size_t checked_bytes(size_t count, size_t item_bytes) {
  if (item_bytes && count > SIZE_MAX / 4 / item_bytes) exit_out_of_memory();
  return count * item_bytes;
}

/* Points the neighbours at a block that is new or has moved. */
static void *link_block(header *block, size_t bytes) {
  block->previous->next = block;
  block->next->previous = block;
  block->bytes = bytes;
  return block + 1;
}

void *allocate(size_t count, size_t item_bytes) {
  size_t bytes = checked_bytes(count, item_bytes);
  header *block = calloc(1, sizeof(header) + bytes);
  if (!block) exit_out_of_memory();
  block->previous = &blocks;
  block->next = blocks.next;
  return link_block(block, bytes);
}

void *reserve(void *items, size_t count, size_t item_bytes) {
  if (!items) return allocate(count, item_bytes);
  header *block = (header *)items - 1;
  size_t bytes = checked_bytes(count, item_bytes);
  if (bytes <= block->bytes) return items;
  bytes += bytes / 2;
  header *moved = realloc(block, sizeof(header) + bytes);
  if (!moved) exit_out_of_memory();
  return link_block(moved, bytes);
}

void release(void *memory) {
  if (!memory) return;
  header *block = (header *)memory - 1;
  block->previous->next = block->next;
  block->next->previous = block->previous;
  free(block);
}

void release_all(void) {
  header *block = blocks.next;
  while (block != &blocks) {
    header *next = block->next;
    free(block);
    block = next;
  }
  blocks.previous = blocks.next = &blocks;
}
