#include "base/ranks.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/report.h"

/* Open MPI 3 to 5 share this interface. Its handles are the addresses of objects that it exports.
 */
#define LIBRARY "libmpi.so.40"
#define IN_PLACE ((void *)1)
enum { MOST_AT_ONCE = 1 << 27 };

static struct {
  int rank, count;
  void *world, *byte, *single, *twofold, *sum;
  int (*init)(int *, char ***);
  int (*finalize)(void);
  int (*abort)(void *world, int status);
  int (*rank_in)(void *world, int *rank);
  int (*size_of)(void *world, int *size);
  int (*broadcast)(void *data, int count, void *type, int sender, void *world);
  int (*reduce)(const void *from, void *to, int count, void *type, void *op, void *world);
} mpi = {.count = 1};

static bool find_symbols(void *library) {
  const struct {
    const char *name;
    void *field;
  } symbols[] = {{"ompi_mpi_comm_world", &mpi.world}, {"ompi_mpi_byte", &mpi.byte},
                 {"ompi_mpi_float", &mpi.single},     {"ompi_mpi_double", &mpi.twofold},
                 {"ompi_mpi_op_sum", &mpi.sum},       {"MPI_Init", &mpi.init},
                 {"MPI_Finalize", &mpi.finalize},     {"MPI_Abort", &mpi.abort},
                 {"MPI_Comm_rank", &mpi.rank_in},     {"MPI_Comm_size", &mpi.size_of},
                 {"MPI_Bcast", &mpi.broadcast},       {"MPI_Allreduce", &mpi.reduce}};
  for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
    void *address = dlsym(library, symbols[i].name);
    if (!address) return false;
    memcpy(symbols[i].field, (void *)&address, sizeof address);
  }
  return true;
}

/* MPI's own handler ends every rank when a call fails, so no status is checked here. */
bool join_ranks(void) {
  const char *size = getenv("OMPI_COMM_WORLD_SIZE");
  if (!size || strcmp(size, "1") == 0) return true;
  void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_GLOBAL);
  if (!library || !find_symbols(library))
    return FAIL("cannot load Open MPI: %s; put its folder in LD_LIBRARY_PATH", dlerror());
  mpi.init(NULL, NULL);
  mpi.rank_in(mpi.world, &mpi.rank);
  mpi.size_of(mpi.world, &mpi.count);
  return true;
}

void leave_ranks(bool succeeded) {
  if (mpi.count == 1) return;
  if (!succeeded) mpi.abort(mpi.world, EXIT_FAILURE);
  mpi.finalize();
}

int this_rank(void) { return mpi.rank; }
int rank_count(void) { return mpi.count; }

static int next_piece(size_t left) { return left < MOST_AT_ONCE ? (int)left : MOST_AT_ONCE; }

void share_bytes(void *data, size_t bytes, int sender) {
  for (size_t done = 0; mpi.count > 1 && done < bytes; done += MOST_AT_ONCE)
    mpi.broadcast((char *)data + done, next_piece(bytes - done), mpi.byte, sender, mpi.world);
}

char *share_text(const char *text, int sender) {
  size_t bytes = sender == mpi.rank ? strlen(text) : 0;
  share_bytes(&bytes, sizeof bytes, sender);
  char *copy = allocate(bytes + 1, 1);
  if (sender == mpi.rank) memcpy(copy, text, bytes + 1);
  share_bytes(copy, bytes, sender);
  return copy;
}

static void sum(void *numbers, size_t count, size_t size, void *type) {
  for (size_t done = 0; mpi.count > 1 && done < count; done += MOST_AT_ONCE)
    mpi.reduce(IN_PLACE, (char *)numbers + done * size, next_piece(count - done), type, mpi.sum,
               mpi.world);
}

void sum_floats(float *numbers, size_t count) { sum(numbers, count, sizeof *numbers, mpi.single); }

void sum_doubles(double *numbers, size_t count) {
  sum(numbers, count, sizeof *numbers, mpi.twofold);
}
