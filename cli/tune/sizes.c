#include "tune/sizes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/report.h"

static void add_to(totals *sum, outcome o, json_t *linked) {
  sum->summed += o.size.code;
  sum->loaded += o.size.loaded;
  sum->merged += link_object(&o.size, linked);
  sum->seconds += o.seconds;
}

static int by_growth(const void *first, const void *second) {
  const size_row *a = first, *b = second;
  json_int_t difference = (a->tuned - a->plain) - (b->tuned - b->plain);
  return difference ? (difference > 0) - (difference < 0) : strcmp(a->name, b->name);
}

static comparison compare_sizes(const project *p, const json_t *results) {
  comparison c = {.rows = allocate(p->count, sizeof *c.rows), .skipped = p->skipped};
  json_t *plain_link = json_object(), *tuned_link = json_object();
  for (int i = 0; i < p->count; i++) {
    const module *m = &p->modules[i];
    outcome tuned;
    if (!outcome_from_json(json_array_get(results, i), &tuned)) {
      WARN("skipping %s", m->name);
      c.skipped++;
      continue;
    }
    add_to(&c.plain, m->plain, plain_link);
    add_to(&c.tuned, tuned, tuned_link);
    c.rows[c.count++] =
        (size_row){m->name, m->plain.size.code, tuned.size.code, m->plain.seconds, tuned.seconds};
    c.shrank += tuned.size.code < m->plain.size.code;
    c.grew += tuned.size.code > m->plain.size.code;
  }
  json_decref(plain_link);
  json_decref(tuned_link);
  qsort(c.rows, c.count, sizeof *c.rows, by_growth);
  return c;
}

static void print_line(const char *what, json_int_t plain, json_int_t tuned) {
  printf("%12lld %12lld %+8.2f%%  %s\n", plain, tuned, percent_change((double)plain, (double)tuned),
         what);
}

static void print_text(const comparison *c) {
  printf("%12s %12s %9s\n", "-Oz", "tuned", "change");
  print_line("bytes of code, merged as a linker would", c->plain.merged, c->tuned.merged);
  print_line("bytes of code, summed over the objects", c->plain.summed, c->tuned.summed);
  print_line("the same, with data and unwind tables", c->plain.loaded, c->tuned.loaded);
  printf("%12.2f %12.2f %+8.2f%%  seconds to compile\n\n", c->plain.seconds, c->tuned.seconds,
         percent_change(c->plain.seconds, c->tuned.seconds));
  printf("%d module%s: %d shrank, %d grew; %d skipped\n", c->count, plural(c->count), c->shrank,
         c->grew, c->skipped);
  for (int i = c->count - 1; i >= c->count - c->grew; i--)
    print_line(printable(c->rows[i].name), c->rows[i].plain, c->rows[i].tuned);
}

static json_t *totals_json(totals t) {
  return json_pack("{sI sI sI sf}", "merged_code", t.merged, "code", t.summed, "loaded", t.loaded,
                   "seconds", t.seconds);
}

static void print_json(const comparison *c) {
  json_t *modules = json_array();
  for (const size_row *row = c->rows; row < c->rows + c->count; row++)
    json_array_append_new(
        modules, json_pack("{so s{sI sf} s{sI sf}}", "file", json_text(row->name), "oz", "code",
                           row->plain, "seconds", row->plain_seconds, "tuned", "code", row->tuned,
                           "seconds", row->seconds));
  print_json_document(json_pack("{sf so so si si si so}", "change_percent",
                                percent_change((double)c->plain.merged, (double)c->tuned.merged),
                                "oz", totals_json(c->plain), "tuned", totals_json(c->tuned),
                                "shrank", c->shrank, "grew", c->grew, "skipped", c->skipped,
                                "modules", modules));
}

bool report_sizes(const project *p, const json_t *results, const char *html) {
  comparison c = compare_sizes(p, results);
  if (!c.count) return FAIL("every module was skipped");
  (p->json ? print_json : print_text)(&c);
  return !html || write_size_page(&c, html);
}
