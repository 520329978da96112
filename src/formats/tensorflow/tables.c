/* Lookup tables. One that is filled once is a pair of constants. A mutable one is a variable of
 * bytes, [entry][key or value][as many as the longer needs], in the order of its keys. */
#include "formats/tensorflow/family.h"
#include "formats/tensorflow/vocabulary.h"
#include "kernels/text.h"
#include "ops/indexing.h"
#include "ops/keys.h"

enum { KEYS, VALUES };

/* Each of the two has an entry on its first axis. */
typedef struct {
  inlay_value *part[2];
} entries;

static entries take(inlay_builder *b, entries e, inlay_value *positions) {
  for (int i = 0; i < 2; i++) e.part[i] = inlay_gather(b, e.part[i], positions, 0, 0);
  return e;
}

/* Of equal keys, the first stays. */
static entries in_order(const tf_op *op, entries e) {
  return take(op->b, e, inlay_order_keys(op->site, e.part[KEYS]));
}

/* Inputs 1 and 2, where the shape of the keys starts that of the values. */
static entries given_entries(const tf_op *op) {
  int rank = inlay_rank(op->in[1]);
  inlay_expect_shape(op->b, rank <= inlay_rank(op->in[2]), "each key needs one value");
  entries e = {{inlay_flatten(op->b, op->in[1]), inlay_merge(op->b, op->in[2], 0, rank)}};
  inlay_expect_shape(op->b, inlay_dim(e.part[KEYS], 0) == inlay_dim(e.part[VALUES], 0),
                     "each key needs one value");
  return e;
}

static int64_t entry_bytes(const inlay_form *form) {
  return inlay_shape_span(&form->shape, 1, form->shape.rank) *
         (int64_t)inlay_form_element_bytes(form);
}

static inlay_value *pack(inlay_builder *b, entries e) {
  int64_t bytes[] = {entry_bytes(&e.part[KEYS]->form), entry_bytes(&e.part[VALUES]->form)};
  int64_t width = inlay_round_up(inlay_max(bytes[KEYS], bytes[VALUES]), TEXT_HEADER);
  for (int i = 0; i < 2; i++) {
    inlay_form form = {.type = INLAY_UINT8,
                       .shape = INLAY_SHAPE(inlay_dim(e.part[i], 0), 1, bytes[i])};
    e.part[i] = inlay_pad(b, inlay_reinterpret(b, e.part[i], form), inlay_number(b, INLAY_UINT8, 0),
                          (inlay_padding){.after[2] = width - bytes[i]});
  }
  return inlay_concat(b, e.part, 2, 1);
}

/* The keys or the values of a mutable table, which are like the entries of `model`. */
static inlay_value *unpack(inlay_builder *b, inlay_value *table, int part, inlay_value *model) {
  if (!inlay_count(table)) return inlay_slice(b, model, 0, 0, 0);
  inlay_form form = model->form;
  if (!inlay_expect_rank(b, table, 3, "table") ||
      !inlay_expect_type(b, table, INLAY_UINT8, "table"))
    return &b->failed;
  form.shape.dim[0] = inlay_dim(table, 0);
  if (form.type == INLAY_STRING)
    form.string_room = inlay_max(inlay_dim(table, 2) / TEXT_HEADER - 1, 0) * TEXT_HEADER;
  if (form.type == INLAY_STRING && form.shape.rank != 1)
    return inlay_refuse(b, INLAY_UNSUPPORTED, "a table's value cannot be several strings");
  inlay_view view = inlay_whole_view(table);
  inlay_narrow_view(b, &view, 1, part, 1, 1);
  inlay_narrow_view(b, &view, 2, 0, entry_bytes(&form), 1);
  return inlay_reinterpret(b, inlay_add_view(b, table, view), form);
}

static void fill(const tf_op *op, entries e) {
  if (!inlay_is_table(op->site, op->in[0])) {
    inlay_assign_variable(op->site, op->in[0], pack(op->b, in_order(op, e)));
    return;
  }
  if (e.part[KEYS]->data) e = in_order(op, e);
  if (inlay_ok(op->b)) inlay_fill_table(op->site, op->in[0], e.part[KEYS], e.part[VALUES]);
}

static inlay_value *import(const tf_op *op) {
  if (!op->b->folds_all && !inlay_is_table(op->site, op->in[0]))
    return inlay_refuse(
        op->b, INLAY_UNSUPPORTED,
        "a mutable table is imported only as the model loads; insert the keys instead");
  fill(op, given_entries(op));
  return NULL;
}

/* Only a look-up tells the types, so the columns stay text until then. */
static inlay_value *import_text(const tf_op *op) {
  fill(op,
       (entries){{inlay_tf_read_column(op, "key_index"), inlay_tf_read_column(op, "value_index")}});
  return NULL;
}

/* Input 0's entries, which are like those of `model`. */
static entries read_entries(const tf_op *op, entries model) {
  inlay_builder *b = op->b;
  entries e;
  if (!inlay_is_table(op->site, op->in[0])) {
    inlay_value *table = inlay_tf_read_value(op);
    for (int i = 0; i < 2; i++) e.part[i] = unpack(b, table, i, model.part[i]);
  } else if (inlay_read_table(op->site, op->in[0], &e.part[KEYS], &e.part[VALUES])) {
    bool sorted = e.part[KEYS]->form.type == model.part[KEYS]->form.type;
    for (int i = 0; i < 2; i++)
      e.part[i] = inlay_tf_parse_column(b, e.part[i], model.part[i]->form.type);
    if (!sorted) e = in_order(op, e);
  } else {
    e.part[KEYS] = e.part[VALUES] = inlay_refuse(
        b, INLAY_BAD_MODEL, "nothing fills its table first; export the model with its initializer");
  }
  return e;
}

static inlay_value *find(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *wanted = op->in[1], *otherwise = inlay_expand(b, op->in[2], 0);
  entries e = read_entries(op, (entries){{inlay_flatten(b, wanted), otherwise}});
  inlay_value *values = inlay_join(b, (inlay_value *[]){e.part[VALUES], otherwise}, 2, 0);
  return inlay_gather(b, values, inlay_find_keys(b, e.part[KEYS], wanted), 0, 0);
}

static inlay_value *size(const tf_op *op) {
  inlay_value *keys, *values;
  if (!inlay_is_table(op->site, op->in[0]))
    return inlay_int64(op->b, inlay_dim(inlay_tf_read_value(op), 0));
  return inlay_int64(op->b,
                     inlay_read_table(op->site, op->in[0], &keys, &values) ? inlay_count(keys) : 0);
}

/* The latest of equal keys stays. */
static inlay_value *insert(const tf_op *op) {
  inlay_builder *b = op->b;
  entries e = given_entries(op), old = read_entries(op, e);
  inlay_value *backwards;
  int64_t count = inlay_dim(e.part[KEYS], 0);
  int32_t *places = inlay_new_indices(b, count, &backwards);
  for (int64_t i = 0; places && i < count; i++) places[i] = (int32_t)(count - 1 - i);
  e = take(b, e, backwards);
  for (int i = 0; i < 2; i++)
    e.part[i] = inlay_join(b, (inlay_value *[]){e.part[i], old.part[i]}, 2, 0);
  return pack(b, in_order(op, e));
}

static inlay_value *erase(const tf_op *op) {
  inlay_builder *b = op->b;
  inlay_value *table = inlay_tf_read_value(op), *gone = inlay_flatten(b, op->in[1]), *count;
  gone = inlay_gather(b, gone, inlay_order_padded_keys(b, gone, &count), 0, 0);
  inlay_value *places = inlay_find_keys(b, gone, unpack(b, table, KEYS, gone));
  inlay_value *stays =
      inlay_binary(b, FN_EQUAL, places, inlay_tf_like(b, places, (double)inlay_count(gone)));
  inlay_value *kept = inlay_where(b, stays, &count);
  return inlay_gather_nd(b, table, inlay_slice(b, kept, 0, 0, inlay_known_count(op->site, count)));
}

enum {
  READS = TF_TAKES_HANDLE | TF_STRINGS,
  FILLS = READS | TF_WRITES,
  REPLACES = FILLS | TF_REPLACES
};

const tf_row inlay_tf_table_rows[] = {
    {"InitializeTable", 3, "", import, .flags = FILLS},
    {"InitializeTableFromTextFile", 2, "", import_text, .flags = FILLS | TF_READS_ASSET},
    {"InitializeTableFromTextFileV2", 2, "", import_text, .flags = FILLS | TF_READS_ASSET},
    {"InitializeTableV2", 3, "", import, .flags = FILLS},
    {"LookupTableFind", 3, "2", find, .flags = READS},
    {"LookupTableFindV2", 3, "2", find, .flags = READS},
    {"LookupTableImport", 3, "", import, .flags = FILLS},
    {"LookupTableImportV2", 3, "", import, .flags = FILLS},
    {"LookupTableInsert", 3, "uint8", insert, .flags = REPLACES},
    {"LookupTableInsertV2", 3, "uint8", insert, .flags = REPLACES},
    {"LookupTableRemoveV2", 2, "uint8", erase, .flags = REPLACES},
    {"LookupTableSize", 1, "int64", size, .flags = READS},
    {"LookupTableSizeV2", 1, "int64", size, .flags = READS},
    {0},
};
