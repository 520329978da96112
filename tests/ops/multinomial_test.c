/* MULTINOMIAL: what it draws, and when the draws repeat. */
#include <math.h>
#include <string.h>

#include "harness/harness.h"

enum { ROWS = 2, CLASSES = 5, DRAWS = 64 };

typedef struct draws {
  int64_t at[ROWS * DRAWS];
} draws;

static subgraph *sampler(int count, inlay_type type, int64_t seed, int64_t seed2) {
  const double *logits = VALUES(0, 1, 2, 1, 0, 0.5, 0, 0, -1, 1);
  tensor *x = input_of(new_graph(), INLAY_FLOAT32, SHAPE(ROWS, CLASSES), logits);
  return add_output(multinomial(x, count, type, seed, seed2), NULL)->graph;
}

static inlay_session *start_seeded(const subgraph *g, inlay_isa isa, uint64_t seed) {
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.isa = isa;
  options.seed = seed;
  inlay_session *session = start_session(open_graph(g, NULL), &options);
  feed_samples(session, g);
  return session;
}

static draws draw(inlay_session *session) {
  run(session);
  return *(const draws *)output_data(session, 0);
}

static bool same(draws a, draws b) { return memcmp(&a, &b, sizeof a) == 0; }

TEST(a_seed_repeats_and_reset_starts_again) {
  FOR_EACH_ISA (isa)
    for (int64_t in_file = 0; in_file < 2; in_file++) {
      const subgraph *g = sampler(DRAWS, INLAY_INT64, in_file, in_file);
      inlay_session *session = start_seeded(g, isa, 7), *twin = start_seeded(g, isa, 7);
      draws first = draw(session), second = draw(session);
      assert_false(same(first, second));
      assert_true(same(draw(twin), first));
      assert_true(same(draw(twin), second));
      assert_false(same(draw(start_seeded(g, isa, 8)), first));
      inlay_session_reset(session);
      assert_true(same(draw(session), first));
      assert_true(same(draw(start_seeded(g, isa, 0)), draw(start_seeded(g, isa, 0))));
    }
}

TEST(two_ops_draw_independently) {
  subgraph *g = sampler(DRAWS, INLAY_INT64, 0, 0);
  add_output(multinomial(g->inputs[0].tensor, DRAWS, INLAY_INT64, 0, 0), NULL);
  inlay_session *session = start_seeded(g, INLAY_ISA_BEST, 7);
  draws first = draw(session);
  assert_memory_not_equal(&first, output_data(session, 1), sizeof first);
}

TEST(constant_logits_still_draw_on_every_run) {
  tensor *logits = add_constant(new_graph(), INLAY_FLOAT32, SHAPE(ROWS, CLASSES), NULL);
  add_output(multinomial(logits, DRAWS, INLAY_INT64, 1, 2), NULL);
  inlay_session *session = start_seeded(logits->graph, INLAY_ISA_BEST, 0);
  assert_false(same(draw(session), draw(session)));
}

TEST(the_seed_in_the_file_draws_tensorflow_lites_numbers) {
  /* LiteRT's first two runs of this model. */
  static const int64_t recorded[2][ROWS * 6] = {{3, 3, 3, 3, 3, 2, 4, 2, 4, 4, 4, 3},
                                                {2, 3, 0, 3, 2, 3, 3, 4, 1, 4, 4, 0}};
  FOR_EACH_ISA (isa) {
    inlay_session *session = start_seeded(sampler(6, INLAY_INT64, 42, 7), isa, 0);
    for (int i = 0; i < COUNT(recorded); i++) {
      run(session);
      assert_memory_equal(output_data(session, 0), recorded[i], sizeof recorded[i]);
    }
  }
}

TEST(draws_follow_the_softmax_of_the_logits) {
  enum { MANY = 20000 };
  subgraph *g = sampler(MANY, INLAY_INT32, 0, 0);
  tensor *logits =
      set_values(g->inputs[0].tensor, VALUES(0, 1, 2, 1, -3, -INFINITY, 500, NAN, 501, 0));
  const double weights[ROWS][CLASSES] = {{1, M_E, M_E * M_E, M_E, exp(-3)}, {0, 1, 0, M_E, 0}};
  FOR_EACH_ISA (isa) {
    inlay_session *session = start_seeded(logits->graph, isa, 1);
    run(session);
    const int32_t *drawn = output_data(session, 0);
    for (int row = 0; row < ROWS; row++) {
      double counts[CLASSES] = {0}, total = 0;
      for (int i = 0; i < MANY; i++, drawn++) {
        assert_in_range(*drawn, 0, CLASSES - 1);
        counts[*drawn]++;
      }
      for (int i = 0; i < CLASSES; i++) total += weights[row][i];
      for (int i = 0; i < CLASSES; i++) {
        double expected = MANY * weights[row][i] / total;
        EXPECT(fabs(counts[i] - expected) <= 4 * sqrt(expected),
               "row %d drew class %d %g times, not about %g", row, i, counts[i], expected);
      }
    }
  }
}

TEST_MAIN(CASE(a_seed_repeats_and_reset_starts_again), CASE(two_ops_draw_independently),
          CASE(constant_logits_still_draw_on_every_run),
          CASE(the_seed_in_the_file_draws_tensorflow_lites_numbers),
          CASE(draws_follow_the_softmax_of_the_logits))
