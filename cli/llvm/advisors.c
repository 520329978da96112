#include "llvm/advisors.h"

#include <string.h>
#include <strings.h>

#include "base/report.h"

/* Features of one type and size, whose names have spaces between them. */
typedef struct feature_group {
  inlay_type type;
  size_t count;
  bool in_llvm_14;
  const char *names;
} feature_group;

enum { MAX_GROUPS = 3, EVICTION_CANDIDATES = 33 };

struct advisor {
  const char *title, *class_name;
  policy_port decision;
  feature_group groups[MAX_GROUPS];
};

static const advisor advisors[] = {
    {"inliner",
     "InlinerSizeModel",
     {"inlining_decision", INLAY_INT64, 1},
     {{INLAY_INT64, 1, true,
       "sroa_savings sroa_losses load_elimination call_penalty call_argument_setup "
       "load_relative_intrinsic lowered_call_arg_setup indirect_call_penalty jump_table_penalty "
       "case_cluster_penalty switch_penalty unsimplified_common_instructions num_loops dead_blocks "
       "simplified_instructions constant_args constant_offset_ptr_args callsite_cost "
       "cold_cc_penalty last_call_to_static_bonus is_multiple_blocks nested_inlines "
       "nested_inline_cost_estimate threshold callee_basic_block_count callsite_height node_count "
       "nr_ctant_params cost_estimate edge_count caller_users caller_conditionally_executed_blocks "
       "caller_basic_block_count callee_conditionally_executed_blocks callee_users"},
      {INLAY_INT64, 1, false,
       "switch_default_dest_penalty is_callee_avail_external is_caller_avail_external"}}},
    {"eviction advisor",
     "RegAllocEvictModel",
     {"index_to_evict", INLAY_INT64, 1},
     {{INLAY_INT64, EVICTION_CANDIDATES, true, "mask is_free is_hint is_local max_stage min_stage"},
      {INLAY_FLOAT32, EVICTION_CANDIDATES, true,
       "nr_urgent nr_broken_hints nr_rematerializable nr_defs_and_uses weighed_reads_by_max "
       "weighed_writes_by_max weighed_read_writes_by_max weighed_indvars_by_max "
       "hint_weights_by_max start_bb_freq_by_max end_bb_freq_by_max hottest_bb_freq_by_max "
       "liverange_size use_def_density"},
      {INLAY_FLOAT32, 1, true, "progress"}}},
};
enum { ADVISOR_COUNT = sizeof advisors / sizeof *advisors };

const policy_port model_selector = {"model_selector", INLAY_UINT64, 2};

const advisor *find_advisor(const char *class_name, port_list outputs) {
  /* LLVM 14 spells one of them in another case. */
  for (int i = 0; i < ADVISOR_COUNT; i++)
    if (strcasecmp(class_name, advisors[i].class_name) == 0) return &advisors[i];
  for (int i = 0; i < ADVISOR_COUNT; i++)
    if (find_port(outputs, advisors[i].decision.name) >= 0) return &advisors[i];
  return NULL;
}

static port_list features_of(const advisor *self, bool only_llvm_14) {
  port_list features = {0};
  for (const feature_group *group = self->groups; group < self->groups + MAX_GROUPS; group++) {
    if (!group->names || (only_llvm_14 && !group->in_llvm_14)) continue;
    for (char *rest = format("%s", group->names), *name; (name = strsep(&rest, " "));)
      add_port(&features, (policy_port){name, group->type, group->count});
  }
  return features;
}

static bool check_decision(const advisor *self, const char *path, port_list outputs) {
  int index = find_port(outputs, self->decision.name);
  if (index < 0) {
    comma_list names = {0};
    for (int i = 0; i < outputs.count; i++) comma_list_add(&names, outputs.items[i].name);
    return FAIL("%s: LLVM's %s reads an output named %s, but the signature has: %s", path,
                self->title, self->decision.name, names.count ? names.text : "none");
  }
  return ports_agree(outputs.items[index], self->decision) ||
         FAIL("%s: output %s holds %s, but LLVM's %s reads %s; export the model with that", path,
              self->decision.name, port_text(outputs.items[index]), self->title,
              port_text(self->decision));
}

/* Policies from TF-Agents and ml-compiler-opt have these, and do not use them. */
static bool is_only_for_training(const char *name) {
  static const char *const names[] = {"step_type", "reward", "discount", "inlining_default"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strcmp(name, names[i]) == 0) return true;
  return false;
}

bool check_for_advisor(const advisor *self, const char *path, port_list inputs, port_list outputs) {
  if (!check_decision(self, path, outputs)) return false;
  port_list features = features_of(self, false);
  add_port(&features, model_selector);
  comma_list unknown = {0}, wrong = {0};
  for (int i = 0; i < inputs.count; i++) {
    const policy_port *input = &inputs.items[i];
    int index = find_port(features, input->name);
    if (index < 0 && !is_only_for_training(input->name)) comma_list_add(&unknown, input->name);
    if (index >= 0 && !ports_agree(*input, features.items[index]))
      comma_list_add(&wrong, format("%s holds %s and not %s", input->name, port_text(*input),
                                    port_text(features.items[index])));
  }
  if (wrong.count)
    return FAIL("%s: export the model with the inputs that LLVM's %s writes: %s", path, self->title,
                wrong.text);
  if (unknown.count)
    WARN("%s: these inputs are not features of LLVM's %s, and stay zero unless it writes them: %s",
         path, self->title, unknown.text);
  return true;
}

void add_required_features(const advisor *self, port_list *inputs) {
  const port_list required = features_of(self, true);
  for (int i = 0; i < required.count; i++)
    if (find_port(*inputs, required.items[i].name) < 0) add_port(inputs, required.items[i]);
}
