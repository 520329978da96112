/* Saved inlining decisions for one module, and an advisor that gives them again. */
#ifndef CLI_CLANG_REPLAY_H
#define CLI_CLANG_REPLAY_H

#include "clang/conversation.h"

typedef struct decisions {
  const char *file;      /* For a person who reads the folder. */
  const char *source;    /* The digest of the preprocessed source, which names the saved file. */
  const char *questions; /* The digest of all that clang asked. */
  const char *answers;   /* A '0' or a '1' for each. */
} decisions;

/* The digest of what the command would compile. NULL, with no report, unless that is one source. */
const char *digest_source(const child_command *command, double most_seconds);

/* Reports unless it is a folder. */
bool expect_saved_folder(const char *folder);

/* Leaves `answers` NULL if the folder has none for this source. */
bool load_decisions(const char *folder, const char *source, decisions *loaded);

/* The same for the source that a command compiles. `answers` is NULL too for a command that has no
 * digest. */
bool find_decisions(const char *folder, const child_command *command, double most_seconds,
                    decisions *found);

bool save_decisions(const char *folder, const decisions *self);

/* Compiles with these answers, and past their end with 0. Sets `*asked` to the digest of the
 * questions, which is NULL if clang never came to inlining. */
bool replay(conversation *talk, const char *answers, const char **asked);

#endif
