#include "shell.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"

static char *folder;

static int visit_files(bool remove_them) {
  DIR *listing = opendir(folder);
  EXPECT(listing, "cannot list %s", folder);
  int count = 0;
  for (struct dirent *entry; (entry = readdir(listing));) {
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
    count += entry->d_name[0] != '.';
    if (remove_them) remove(path_in_folder(entry->d_name));
  }
  closedir(listing);
  return count;
}

static void remove_folder(void *path) {
  visit_files(true);
  rmdir(path);
  folder = NULL;
}

const char *path_in_folder(const char *name) {
  if (!folder) {
    const char *parent = getenv("TMPDIR");
    folder = mkdtemp(format("%s/inlay-test-XXXXXX", parent ? parent : "/tmp"));
    EXPECT(folder, "cannot make a temporary folder");
    defer(remove_folder, folder);
  }
  return format("%s/%s", folder, name);
}

int files_in_folder(void) { return visit_files(false); }

void write_bytes(const char *name, const void *data, size_t bytes) {
  FILE *file = fopen(path_in_folder(name), "wb");
  EXPECT(file, "cannot create %s", name);
  size_t written = fwrite(data, 1, bytes, file);
  EXPECT(fclose(file) == 0 && written == bytes, "cannot write %s", name);
}

void write_text(const char *name, const char *text) { write_bytes(name, text, strlen(text)); }

const char *text_of(const char *name) {
  size_t bytes;
  const char *text = read_file(path_in_folder(name), &bytes);
  EXPECT(text, "cannot read %s", name);
  return text;
}

void save_model(const subgraph *g) {
  assert_true(builder_save(g->builder, path_in_folder("m.tflite")));
}

void save_echo_model(inlay_type type, ints shape) {
  subgraph *g = new_graph();
  add_output(add_input(g, "x", type, shape), "x");
  save_model(g);
}

outcome shell(const char *line) {
  const char *script =
      format("inlay() { \"$0\" \"$@\"; }; cd \"$1\" && { %s; } >.out 2>.err", line);
  const char *here = path_in_folder(".");
  pid_t child = fork();
  if (child == 0) {
    execl("/bin/sh", "sh", "-c", script, INLAY_COMMAND, here, (char *)NULL);
    _exit(127);
  }
  int status = 0;
  EXPECT(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status), "cannot run sh");
  return (outcome){WEXITSTATUS(status), text_of(".out"), text_of(".err")};
}

const char *expect_prints(const char *line, const char *out) {
  outcome got = shell(line);
  EXPECT(got.status == 0 && strcmp(got.out, out) == 0, "%s: status %d, printed\n%s%s\nexpected\n%s",
         line, got.status, got.out, got.err, out);
  return got.err;
}

void expect_failure(const char *line, int status, const char *mention) {
  outcome got = shell(line);
  const char *end = strchr(got.err, '\n');
  EXPECT(got.status == status && !*got.out && end && !end[1] && strstr(got.err, mention),
         "%s: status %d, printed\n%s%s\nexpected status %d and one line with: %s", line, got.status,
         got.out, got.err, status, mention);
}

void expect_contains(const char *text, const char *part) {
  EXPECT(strstr(text, part), "expected \"%s\" in\n%s", part, text);
}

static void release_json(void *json) { json_decref(json); }

json_t *expect_json(const char *line) {
  outcome got = shell(line);
  json_t *json = json_loads(got.out, JSON_REJECT_DUPLICATES, NULL);
  EXPECT(got.status == 0 && json, "%s: status %d, printed\n%s%s", line, got.status, got.out,
         got.err);
  return defer(release_json, json);
}
