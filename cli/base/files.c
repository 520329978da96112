#include "base/files.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/report.h"

const char *file_name_of(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

bool has_extension(const char *path, const char *extension) {
  const char *point = strrchr(path, '.');
  return point && strcasecmp(point, extension) == 0;
}

static bool read_stream(FILE *stream, const char *path, char **data, size_t *bytes) {
  enum { CHUNK_BYTES = 1 << 16 };
  *bytes = 0;
  do {
    *data = reserve(*data, *bytes + CHUNK_BYTES + 1, 1);
    *bytes += fread(*data + *bytes, 1, CHUNK_BYTES, stream);
    if (ferror(stream)) return FAIL("cannot read %s: %s", path, strerror(errno));
    if (*bytes > MAX_FILE_BYTES)
      return FAIL("%s: the file is over the limit of %d GiB; split it", path, MAX_FILE_GIB);
  } while (!feof(stream));
  (*data)[*bytes] = '\0';
  return true;
}

char *read_file(const char *path, size_t *bytes) {
  FILE *stream = fopen(path, "rb");
  if (!stream) {
    report("cannot open %s: %s", path, strerror(errno));
    return NULL;
  }
  char *data = NULL;
  bool ok = read_stream(stream, path, &data, bytes);
  fclose(stream);
  return ok ? data : NULL;
}

/* The byte order mark tells iconv() the order, and is dropped. */
static char *from_utf16(char *utf16, size_t *bytes, const char *path) {
  size_t left = *bytes, room = *bytes / 2 * 3;
  char *text = allocate(room + 1, 1), *end = text, *rest = utf16;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  bool is_open = converter != (iconv_t)-1;
  bool ok = is_open && iconv(converter, &rest, &left, &end, &room) == 0;
  if (is_open) iconv_close(converter);
  release(utf16);
  *bytes = (size_t)(end - text);
  if (!ok) report("%s: cannot decode the file as UTF-16; save it as UTF-8 text", path);
  return ok ? text : NULL;
}

char *read_text_file(const char *path) {
  size_t bytes;
  char *text = read_file(path, &bytes);
  if (text && (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0))
    text = from_utf16(text, &bytes, path);
  if (!text) return NULL;
  if (strlen(text) != bytes) {
    report(
        "%s: the file has a NUL byte, so it is binary or in another encoding; save it as UTF-8 "
        "text",
        path);
    return NULL;
  }
  if (strncmp(text, "\xef\xbb\xbf", 3) == 0) text += 3;
  if (text[strspn(text, " \t\r\n")] == '\0') {
    report("%s: the file is empty", path);
    return NULL;
  }
  return text;
}

/* Those of the file being replaced, or else what fopen() would give; mkstemp() gives 0600. */
static mode_t permissions_for(const char *path) {
  struct stat old;
  if (stat(path, &old) == 0) return old.st_mode & 0777;
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

static bool discard_draft(const new_file *file, int cause) {
  unlink(file->draft_path);
  return FAIL("cannot write %s: %s", file->path, strerror(cause));
}

bool new_file_open(new_file *file, const char *path) {
  *file = (new_file){.path = path, .draft_path = format("%s.XXXXXX", path)};
  int descriptor = mkstemp(file->draft_path);
  if (descriptor < 0) return FAIL("cannot write %s: %s", path, strerror(errno));
  /* Some file systems have no permissions, which is no reason to fail. */
  (void)fchmod(descriptor, permissions_for(path));
  file->stream = fdopen(descriptor, "wb");
  if (file->stream) return true;
  int cause = errno;
  close(descriptor);
  return discard_draft(file, cause);
}

bool new_file_commit(new_file *file) {
  if (fflush(file->stream) != 0 || ferror(file->stream) || fsync(fileno(file->stream)) != 0) {
    int cause = errno;
    fclose(file->stream);
    return discard_draft(file, cause);
  }
  if (fclose(file->stream) != 0 || rename(file->draft_path, file->path) != 0)
    return discard_draft(file, errno);
  return true;
}

bool write_file(const char *path, const void *data, size_t bytes) {
  new_file file;
  if (!new_file_open(&file, path)) return false;
  fwrite(data, 1, bytes, file.stream);
  return new_file_commit(&file);
}

bool check_writable(const char *path) {
  struct stat old;
  if (!*path) return FAIL("cannot write a file with an empty name");
  if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
    return FAIL("cannot write %s: it is %s", path,
                S_ISDIR(old.st_mode) ? "a folder" : "not an ordinary file");
  new_file file;
  if (!new_file_open(&file, path)) return false;
  fclose(file.stream);
  unlink(file.draft_path);
  return true;
}
