/* A recurrent layer that is written as a loop projects all its inputs ahead of the loop. */
#include <inlay/inspect.h>
#include <string.h>

#include "harness/harness.h"
#include "support/control.h"

enum { TIME, INPUTS, STATE, WEIGHTS };
enum { STEPS = 7, FEATURES = 20, WIDTH = 33 };
typedef enum { PLAIN, CHANGES_INPUTS, CHANGES_WEIGHTS, STAYS_ON_ONE_ROW } variant;

static tensors goes_on(tensors x, const void *context) {
  (void)context;
  return kept(TENSORS(with_scalar(OP_LESS, x.at[TIME], STEPS)));
}

static tensors turn(tensors x, const void *context) {
  const variant kind = *(const variant *)context;
  tensor *index = kind == STAYS_ON_ONE_ROW ? with_scalar(OP_MUL, x.at[TIME], 0) : x.at[TIME];
  tensor *drive = fully_connected(gather(x.at[INPUTS], index, 0, 0), x.at[WEIGHTS], NULL, false);
  return kept(TENSORS(with_scalar(OP_ADD, x.at[TIME], 1),
                      kind == CHANGES_INPUTS ? unary(OP_NEG, x.at[INPUTS]) : x.at[INPUTS],
                      unary(OP_TANH, binary(OP_ADD, drive, x.at[STATE])),
                      kind == CHANGES_WEIGHTS ? unary(OP_NEG, x.at[WEIGHTS]) : x.at[WEIGHTS]));
}

static bool projects_ahead(variant kind, int batch, bool constant_weights) {
  subgraph *g = new_graph();
  const ints shape = SHAPE(WIDTH, FEATURES);
  tensor *weights = constant_weights ? add_weights(g, shape, 0.3) : floats(g, shape);
  tensors y = loop(goes_on, turn,
                   TENSORS(add_scalar(g, INLAY_INT32, 1), floats(g, SHAPE(STEPS, batch, FEATURES)),
                           floats(g, SHAPE(batch, WIDTH)), weights),
                   &kind);
  CHECK(y.at[STATE], LONG_SUMS, "variant %d, batch %d", kind, batch);
  const inlay_session *session = start_session(open_graph(g, NULL), NULL);
  bool ahead = false;
  for (int i = 0; strcmp(inlay_session_step(session, i)->kernel, "jump") != 0; i++)
    ahead |= strcmp(inlay_session_step(session, i)->kernel, "matmul") == 0;
  return ahead;
}

TEST(a_fixed_sequence_is_projected_at_once) {
  for (int batch = 1; batch <= 3; batch += 2) {
    assert_true(projects_ahead(PLAIN, batch, true));
    assert_true(projects_ahead(PLAIN, batch, false));
  }
}

TEST(other_products_stay_in_the_loop) {
  assert_false(projects_ahead(CHANGES_INPUTS, 2, true));
  assert_false(projects_ahead(CHANGES_WEIGHTS, 2, true));
  assert_false(projects_ahead(STAYS_ON_ONE_ROW, 2, true));
}

TEST_MAIN(CASE(a_fixed_sequence_is_projected_at_once), CASE(other_products_stay_in_the_loop))
