/* The compiled kind, and the cache example. */
#include <stdlib.h>
#include <string.h>

#include "host.h"

#define HOST \
  "-I. -I" SOURCE_FOLDER "/include " SOURCE_FOLDER "/tests/runner/programs/compiled_host.c"

TEST(a_compiled_host_links_no_reader_or_planner) {
  save_policy(10, "m.tflite");
  succeed(COMPILE "--isa portable");
  succeed("%s -fsyntax-only " HOST, cxx_compiler());
  /* With no -ljansson or -lprotobuf-c, and nothing to drop unused code. */
  succeed("%s %s " HOST " m.c " STATIC_LIBRARY " -lm -o host", c_compiler(),
          *BUILD_SANITIZE ? "-fsanitize=" BUILD_SANITIZE : "");
  expect_prints("./host",
                "zeroed bonus, spare used 0\n0\n0\n40\nfailed with 7\n"
                "m: 3 mismatches, to mend in the specs or the model: 'slot' is float64[1], but "
                "int64[1] in the model; 'weights' is float32[1,2], but float32[3] in the model; "
                "there is no output for 'pick' (the model has 'scaled', 'pick')\n");
  const char *symbols = succeed(BUILD_NM " host");
  expect_contains(symbols, "inlay_runner_evaluate");
  static const char *const absent[] = {"inlay_model_", "inlay_session_", "inlay_plan", "tflite",
                                       "inlay_op_",    "json_",          "protobuf"};
  for (int i = 0; i < (int)COUNT(absent); i++)
    EXPECT(!strstr(symbols, absent[i]), "the host links %s", absent[i]);
}

static double hit_rate(const char *report, const char *policy) {
  const char *line = strstr(report, policy);
  EXPECT(line, "no %s in\n%s", policy, report);
  return strtod(line + strlen(policy), NULL);
}

static void expect_gain(const char *report) {
  double model = hit_rate(report, "model");
  EXPECT(model > hit_rate(report, "LRU") + 8 && model <= hit_rate(report, "oracle"), "%s", report);
}

TEST(the_cache_learns_from_its_log) {
  expect_gain(succeed(CACHE));
  succeed("INLAY=$0 CACHE_DEV=" CACHE_DEV " " CACHE_SOURCES "/learn.sh .");
  succeed("%s %s -DCOMPILED_POLICY -I. -I" SOURCE_FOLDER "/include " CACHE_SOURCES
          "/*.c eviction.c " STATIC_LIBRARY " -march=native -lm -o cache",
          c_compiler(), *BUILD_SANITIZE ? "-fsanitize=" BUILD_SANITIZE : "");
  const char *compiled = succeed("./cache");
  expect_gain(compiled);
  expect_prints("mv eviction.tflite model.tflite && " CACHE_DEV " --model . --log decisions",
                compiled);
  expect_contains(succeed("inlay log decisions"), "\nwait ");
  expect_failure(CACHE_DEV " --model absent", 1, "absent");
}

TEST_MAIN(CASE(a_compiled_host_links_no_reader_or_planner), CASE(the_cache_learns_from_its_log))
