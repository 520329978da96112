#include "bench/findings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/json.h"
#include "inspect/steps.h"

/* Linux names x86 CPUs only; for others this gives the architecture. */
static const char *cpu_name(void) {
  char line[256], name[128] = "";
  FILE *info = fopen("/proc/cpuinfo", "r");
  while (info && !*name && fgets(line, sizeof line, info))
    sscanf(line, "model name : %127[^\n]", name);
  if (info) fclose(info);
  struct utsname system;
  return format("%s", *name ? name : uname(&system) == 0 ? system.machine : "unknown");
}

static double gflops(double multiply_adds, double seconds) {
  return seconds > 0 ? 2e-9 * multiply_adds / seconds : 0;
}

static void print_profile(const findings *found) {
  int count = inlay_session_describe(found->loaded.session)->step_count;
  double total = 0;
  for (int i = 0; i < count; i++) total += found->step_seconds[i];
  printf("\n  %4s  %8s  %6s  %7s  %s\n", "step", "time", "share", "GFLOP/s", "kernel");
  for (int i = 0; i < count; i++) {
    const inlay_step_info *step = inlay_session_step(found->loaded.session, i);
    double seconds = found->step_seconds[i], rate = gflops(found->work.by_step[i], seconds);
    printf("  %4d  %8s  %5.1f%%  %7s  %s\n", i, seconds_text(seconds),
           total > 0 ? 100 * seconds / total : 0, rate > 0 ? format("%.1f", rate) : "",
           step_text(found->loaded.model, step));
  }
  printf("  %4s  %8s\n", "sum", seconds_text(total));
}

void print_findings_text(const findings *found) {
  const inlay_plan_info *plan = inlay_session_describe(found->loaded.session);
  const latency *times = &found->latency;
  double rate = gflops(found->work.total, times->median);
  printf("%s\n", printable(found->path));
  printf("  cpu        %s, %s, %d thread%s, %s executor\n", printable(cpu_name()),
         inlay_isa_name(plan->isa), found->threads, plural((size_t)found->threads),
         inlay_executor_name(found->executor));
  printf("  inputs     %s, %zu sample%s\n", found->inputs, found->sample_count,
         plural(found->sample_count));
  printf("  load       %s\n", seconds_text(found->load_seconds));
  printf("  first run  %s\n", seconds_text(times->first));
  printf("  median     %s over %zu run%s%s\n", seconds_text(times->median), times->runs,
         plural(times->runs), rate > 0 ? format(", %.3g GFLOP/s", rate) : "");
  printf("  p99        %s\n", seconds_text(times->p99));
  printf("  fastest    %s\n", seconds_text(times->fastest));
  printf("  weights    %s\n", bytes_text((double)plan->weight_bytes));
  printf("  arena      %s\n", bytes_text((double)(plan->tensor_bytes + plan->scratch_bytes)));
  printf("  heap       %s, at its peak %s\n", bytes_text((double)found->heap_bytes),
         bytes_text((double)found->peak_heap_bytes));
  if (found->step_seconds) print_profile(found);
}

static json_t *profile_json(const findings *found) {
  json_t *steps = steps_json(found->loaded.model, found->loaded.session), *json;
  size_t i;
  json_array_foreach(steps, i, json) {
    double seconds = found->step_seconds[i];
    json_object_set_new(json, "mean_seconds", json_real(seconds));
    json_object_set_new(json, "gflops", json_real(gflops(found->work.by_step[i], seconds)));
  }
  return steps;
}

/* Scripts rely on these keys: add to them, but change none. */
void print_findings_json(const findings *found) {
  const inlay_plan_info *plan = inlay_session_describe(found->loaded.session);
  const latency *times = &found->latency;
  json_t *json = json_object();
  json_object_set_new(json, "model", json_text(found->path));
  json_object_set_new(json, "version", json_text(inlay_version()));
  json_object_set_new(json, "cpu", json_text(cpu_name()));
  json_object_set_new(json, "isa", json_text(inlay_isa_name(plan->isa)));
  json_object_set_new(json, "threads", json_integer(found->threads));
  json_object_set_new(json, "executor", json_text(inlay_executor_name(found->executor)));
  json_object_set_new(json, "input_values", json_text(found->inputs));
  json_object_set_new(json, "sample_count", json_count(found->sample_count));
  json_object_set_new(json, "run_count", json_count(times->runs));
  json_object_set_new(json, "load_seconds", json_real(found->load_seconds));
  json_object_set_new(json, "first_run_seconds", json_real(times->first));
  json_object_set_new(json, "median_seconds", json_real(times->median));
  json_object_set_new(json, "p99_seconds", json_real(times->p99));
  json_object_set_new(json, "min_seconds", json_real(times->fastest));
  json_object_set_new(json, "multiply_adds", json_integer(llround(found->work.total)));
  json_object_set_new(json, "gflops", json_real(gflops(found->work.total, times->median)));
  json_object_set_new(json, "weight_bytes", json_count(plan->weight_bytes));
  json_object_set_new(json, "arena_bytes", json_count(plan->tensor_bytes + plan->scratch_bytes));
  json_object_set_new(json, "heap_bytes", json_count(found->heap_bytes));
  json_object_set_new(json, "peak_heap_bytes", json_count(found->peak_heap_bytes));
  if (found->step_seconds) json_object_set_new(json, "steps", profile_json(found));
  print_json_document(json);
}
