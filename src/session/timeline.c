/* An observer that writes the trace event format. A step is one "complete" event, and any other
 * span is a pair that begins and ends. */
#include <stdio.h>
#include <string.h>

#include "base/replace.h"
#include "model/model.h"
#include "session/execution.h"

enum { PAGE_BYTES = 64 << 10, LONGEST_EVENT = 2048, LONGEST_NAME = 256 };

struct inlay_timeline {
  inlay_pool pool; /* Holds the timeline itself. */
  inlay_execution *execution;
  double start;
  INLAY_LIST(inlay_piece) pages; /* Of text, each with room for PAGE_BYTES. */
  bool out_of_memory;
  uint64_t spans, dropped;
  int open_dropped; /* Spans that were left out and have yet to end. */
  uint64_t named_threads;
};

INLAY_PRINTF(2, 3) static void append(inlay_timeline *timeline, const char *format, ...) {
  int count = timeline->pages.count;
  if (!count || timeline->pages.items[count - 1].bytes > PAGE_BYTES - LONGEST_EVENT) {
    inlay_piece page = {inlay_pool_data(&timeline->pool, PAGE_BYTES), 0};
    if (!page.data || !INLAY_PUSH(&timeline->pool, timeline->pages, page)) {
      timeline->out_of_memory = true;
      return;
    }
  }
  inlay_piece *page = &timeline->pages.items[timeline->pages.count - 1];
  va_list list;
  va_start(list, format);
  page->bytes += (size_t)vsnprintf((char *)page->data + page->bytes, LONGEST_EVENT, format, list);
  va_end(list);
}

typedef struct safe_text {
  char text[LONGEST_NAME];
} safe_text;

/* A name from a model may hold any bytes. Those that JSON would need to escape become '?'. */
static safe_text safe(const char *name) {
  safe_text copy = {{0}};
  for (int i = 0; name[i] && i < LONGEST_NAME - 1; i++) {
    bool plain = name[i] >= ' ' && name[i] <= '~' && name[i] != '"' && name[i] != '\\';
    copy.text[i] = (char)(plain ? name[i] : '?');
  }
  return copy;
}

/* Times are in microseconds. Printing integers keeps the host's locale out of them. */
#define TIME "%" PRId64 ".%03d"
#define TIME_PARTS(nanoseconds) (nanoseconds) / 1000, (int)((nanoseconds) % 1000)

static int64_t nanoseconds_at(const inlay_timeline *timeline, double time) {
  return (int64_t)(1e9 * (time - timeline->start));
}

static void name_thread(inlay_timeline *timeline, int thread) {
  if (timeline->named_threads >> thread & 1) return;
  timeline->named_threads |= (uint64_t)1 << thread;
  append(timeline,
         ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":%d,"
         "\"args\":{\"name\":\"thread %d\"}}",
         thread + 1, thread);
}

static void append_step(inlay_timeline *timeline, const inlay_event *event) {
  int64_t begin = nanoseconds_at(timeline, event->time - event->seconds);
  int64_t length = nanoseconds_at(timeline, event->time) - begin;
  append(timeline,
         ",\n{\"ph\":\"X\",\"name\":\"%s\",\"cat\":\"%s\",\"pid\":1,\"tid\":%d,\"ts\":" TIME
         ",\"dur\":" TIME
         ",\"args\":{\"step\":%d,\"detail\":\"%s\",\"subgraph\":%d,\"op\":%d,"
         "\"op_name\":\"%s\",\"multiply_adds\":%" PRIu64 ",\"bytes\":%zu,\"threads\":%d}}",
         safe(event->step->kernel).text, inlay_span_name(event->phase), event->thread + 1,
         TIME_PARTS(begin), TIME_PARTS(length), event->step_index, safe(event->step->detail).text,
         event->subgraph, event->op, safe(event->op_name).text, event->step->multiply_adds,
         event->step->bytes, event->step_threads);
}

static void append_edge(inlay_timeline *timeline, const inlay_event *event) {
  int64_t time = nanoseconds_at(timeline, event->time);
  append(timeline,
         ",\n{\"ph\":\"%c\",\"name\":\"%s\",\"cat\":\"%s\",\"pid\":1,\"tid\":%d,\"ts\":" TIME,
         event->ends ? 'E' : 'B', inlay_span_name(event->span), inlay_span_name(event->phase),
         event->thread + 1, TIME_PARTS(time));
  if (event->ends)
    append(timeline, ",\"args\":{\"status\":%d}}", (int)event->status);
  else
    append(timeline, ",\"args\":{\"subgraph\":%d,\"op\":%d}}", event->subgraph, event->op);
}

static bool is_recorded(inlay_timeline *timeline, const inlay_event *event) {
  bool is_step = event->span == INLAY_SPAN_STEP;
  if (is_step && !event->ends) return false;
  if (!is_step && event->ends) return !timeline->open_dropped || (timeline->open_dropped--, false);
  if (timeline->spans < INLAY_MAX_TIMELINE_SPANS) return timeline->spans++, true;
  timeline->dropped++;
  timeline->open_dropped += !is_step;
  return false;
}

static void record(void *context, const inlay_event *event) {
  inlay_timeline *timeline = context;
  if (timeline->out_of_memory || !is_recorded(timeline, event)) return;
  name_thread(timeline, event->thread);
  (event->span == INLAY_SPAN_STEP ? append_step : append_edge)(timeline, event);
}

inlay_timeline *inlay_timeline_create(inlay_execution *execution, inlay_error *error) {
  if (!execution) return inlay_fail(error, INLAY_BAD_ARGUMENT, "the execution is NULL"), NULL;
  inlay_pool pool = {.allocator = execution->model->pool.allocator};
  inlay_timeline *timeline = INLAY_NEW(&pool, inlay_timeline, 1);
  if (!timeline) return inlay_model_fail_memory(execution->model, error), NULL;
  *timeline = (inlay_timeline){.pool = pool, .execution = execution, .start = inlay_now()};
  append(timeline,
         "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
         "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"tid\":1,\"args\":{\"name\":\"%s\"}}",
         safe(execution->model->name).text);
  if (inlay_execution_add_observer(execution, record, timeline, error) == INLAY_OK) return timeline;
  inlay_pool_free(&timeline->pool);
  return NULL;
}

void inlay_timeline_free(inlay_timeline *timeline) {
  if (!timeline) return;
  inlay_execution_remove_observer(timeline->execution, record, timeline);
  inlay_pool_free(&timeline->pool);
}

inlay_status inlay_timeline_save(const inlay_timeline *timeline, const char *path,
                                 inlay_error *error) {
  if (!timeline || !path)
    return inlay_fail(error, INLAY_BAD_ARGUMENT, "the %s is NULL", timeline ? "path" : "timeline");
  static const char ending[] = "\n]}\n";
  int count = timeline->pages.count;
  inlay_pool pool = {.allocator = timeline->pool.allocator};
  inlay_piece *pieces = timeline->out_of_memory ? NULL : INLAY_NEW(&pool, inlay_piece, count + 1);
  if (!pieces) return inlay_fail(error, INLAY_NO_MEMORY, "%s: the trace ran out of memory", path);
  memcpy(pieces, timeline->pages.items, count * sizeof *pieces);
  pieces[count] = (inlay_piece){ending, sizeof ending - 1};
  inlay_status status = inlay_replace_file(path, pieces, count + 1, error);
  inlay_pool_free(&pool);
  return status;
}

uint64_t inlay_timeline_dropped(const inlay_timeline *timeline) {
  return timeline ? timeline->dropped : 0;
}
