/* Running clang, and answering its questions over LLVM's pipe protocol. */
#ifndef CLI_CLANG_CONVERSATION_H
#define CLI_CLANG_CONVERSATION_H

#include <inlay/log.h>

#include "clang/child.h"

typedef enum { ABOUT_INLINING, ABOUT_EVICTION, ABOUT_PRIORITY, TOPIC_COUNT } topic;

/* "inliner", "evict" or "priority". */
const char *topic_name(topic about);

typedef union advice {
  int64_t choice;
  float priority;
} advice;

/* The first member of whatever answers. Either function reports and returns false to stop clang. */
typedef struct advisor advisor;
struct advisor {
  bool (*begin)(advisor *self, const inlay_log_header *header); /* Once, if clang may ask. */
  bool (*answer)(advisor *self, const inlay_log_record *question, advice *reply);
  bool hears_heuristic; /* For inlining. See heuristic.h. */
  bool only_echoes;     /* Then clang must not stop asking once the module has doubled. */
};

typedef struct conversation {
  child_command command;
  advisor *advisors[TOPIC_COUNT]; /* With none, the command runs as it stands. */
  double most_seconds;            /* 0 is no limit. */
  /* The outcome. */
  int status; /* As from waitpid(). */
  bool timed_out;
} conversation;

/* False if a fault of ours, which is reported, stopped the compiler. */
bool converse(conversation *self);

/* The index of a feature of this type and number of elements, or -1. */
int find_feature(const inlay_log_header *header, const char *name, inlay_type type, size_t count);

#endif
