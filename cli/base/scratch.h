/* Private folders for files that no one keeps. */
#ifndef CLI_BASE_SCRATCH_H
#define CLI_BASE_SCRATCH_H

/* A new folder in $TMPDIR, by its absolute path. Reports and returns NULL on failure. */
char *make_scratch_folder(void);

/* With all that is in it. */
void remove_scratch_folder(const char *folder);

#endif
