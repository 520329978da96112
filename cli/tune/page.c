/* A comparison of sizes as one HTML page, which loads nothing. */
#include <math.h>

#include "base/files.h"
#include "tune/sizes.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content=\"width=device-width\">\n<title>Code size against -Oz</title>\n"
    "<style>\n"
    ":root { color-scheme: light dark }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; max-width: 62em; margin: 2em auto; "
    "padding: 0 1em }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .15em .7em; text-align: right; border-bottom: 1px solid #8884 }\n"
    "th:first-child, td:first-child { text-align: left; overflow-wrap: anywhere }\n"
    "svg { display: block } line { stroke: #888 } .less { fill: #2b7bba } .more { fill: #d9730d }\n"
    "</style>\n<h1>Code size against -Oz</h1>\n";

static void print_escaped(FILE *page, const char *text) {
  for (text = printable(text); *text; text++)
    if (*text == '<' || *text == '>' || *text == '&')
      fprintf(page, "&#%d;", *text);
    else
      fputc(*text, page);
}

static void print_cells(FILE *page, const char *name, double plain, double tuned, int decimals) {
  fputs("<tr><td>", page);
  print_escaped(page, name);
  fprintf(page, "<td>%.*f<td>%.*f<td>%+.2f%%", decimals, plain, decimals, tuned,
          percent_change(plain, tuned));
}

static void print_totals(FILE *page, const comparison *c) {
  fprintf(page, "<p>Of %d module%s, %d shrank and %d grew. %d skipped.\n", c->count,
          plural(c->count), c->shrank, c->grew, c->skipped);
  fputs("<table>\n<tr><th>Total<th>-Oz<th>Tuned<th>Change\n", page);
  const totals *a = &c->plain, *b = &c->tuned;
  print_cells(page, "Bytes of code, merged as a linker would", (double)a->merged, (double)b->merged,
              0);
  print_cells(page, "Bytes of code, summed over the objects", (double)a->summed, (double)b->summed,
              0);
  print_cells(page, "The same, with data and unwind tables", (double)a->loaded, (double)b->loaded,
              0);
  print_cells(page, "Seconds to compile", a->seconds, b->seconds, 2);
  fputs("\n</table>\n", page);
}

static double growth_of(const size_row *row) { return (double)(row->tuned - row->plain); }

/* The chart is a column of the table: a bar for each module, on one scale of bytes. */
static void print_modules(FILE *page, const comparison *c) {
  enum { WIDTH = 300, HEIGHT = 16 };
  double least = fmin(growth_of(c->rows), 0), most = fmax(growth_of(&c->rows[c->count - 1]), 0);
  double scale = (WIDTH - 2) / fmax(most - least, 1), zero = 1 - least * scale;
  fputs(
      "<h2>Bytes of code in each module</h2>\n<table>\n"
      "<tr><th>Module<th>-Oz<th>Tuned<th>Change<th>Bytes<th>\n",
      page);
  for (const size_row *row = c->rows; row < c->rows + c->count; row++) {
    double growth = growth_of(row);
    print_cells(page, row->name, (double)row->plain, (double)row->tuned, 0);
    fprintf(page,
            "<td>%+.0f<td><svg width=%d height=%d aria-hidden=true>"
            "<rect class=%s x=%.1f y=2 width=%.1f height=%d />"
            "<line x1=%.1f x2=%.1f y2=%d /></svg>\n",
            growth, WIDTH, HEIGHT, growth < 0 ? "less" : "more", zero + fmin(growth, 0) * scale,
            fabs(growth) * scale, HEIGHT - 4, zero, zero, HEIGHT);
  }
  fputs("</table>\n</html>\n", page);
}

bool write_size_page(const comparison *c, const char *path) {
  new_file file;
  if (!new_file_open(&file, path)) return false;
  fputs(head, file.stream);
  print_totals(file.stream, c);
  print_modules(file.stream, c);
  return new_file_commit(&file);
}
