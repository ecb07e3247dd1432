// Several threads, its lanes, share a row. In each stage they take its vectors in turns, and then
// combine what they have reduced: with shuffles within a warp, and through shared memory between
// warps. Every lane ends up with the total.
//
// If a lane's share is short, its turns are unrolled and it loads each element once. LLVM then also
// finds the values that stages have in common.
#include "passes/kernels/codegen/gpu.h"

typedef struct Row {
  DistEmitter *emitter;
  DistStages stages;
  LLVMValueRef lane, vectors;
  LLVMValueRef accumulators[DIST_MAX_OUTPUTS];
  size_t held_count;
  DistExpr *held_loads[DIST_MAX_HELD_LOADS];
  LLVMValueRef held[DIST_MAX_TURNS][DIST_MAX_HELD_LOADS];
} Row;

static void go_to_vector(const Row *row, LLVMValueRef number) {
  DistEmitter *emitter = row->emitter;
  const DistNest *nest = &emitter->kernel->nest;
  dist_emit_indices(emitter, nest->parallel_count, nest->loop_count,
                    dist_emit_with(emitter, LLVMMul, number, emitter->width));
}

// A lane that fails a guard stops early, but must still meet the others.
static void take_turns_in_loop(Row *row, size_t stage) {
  DistEmitter *emitter = row->emitter;
  LLVMBasicBlockRef counted = dist_emit_block(emitter);
  emitter->abandon = counted;
  LLVMBasicBlockRef after = dist_emit_if_row_counts(emitter);
  DistLoop loop = dist_emit_loop(emitter, row->lane, row->vectors,
                                 dist_emit_index(emitter, emitter->kernel->gpu.lanes));
  emitter->abandon = loop.exit;
  go_to_vector(row, loop.index);
  dist_emit_step(emitter, row->stages.stepping[stage], row->accumulators);
  dist_emit_loop_end(emitter, &loop);
  if (after)
    dist_emit_end_if(emitter, after);
  dist_emit_end_if(emitter, counted);
}

static void hold_load(void *context, const DistExpr *expr) {
  Row *row = context;
  if (expr->kind != DIST_EXPR_LOAD ||
      !(expr->loops & dist_nest_inner_loops(&row->emitter->kernel->nest)))
    return;
  for (size_t i = 0; i < row->held_count; i++)
    if (row->held_loads[i] == expr)
      return;
  row->held_loads[row->held_count++] = (DistExpr *)expr;
}

// Goes to a turn's vector, and gives whether the row has it. Only the last turn may be incomplete.
static LLVMValueRef go_to_turn(const Row *row, uint32_t turn) {
  DistEmitter *emitter = row->emitter;
  uint32_t lanes = emitter->kernel->gpu.lanes;
  LLVMValueRef number = dist_emit_with(emitter, LLVMAdd, row->lane, (int64_t)turn * lanes);
  go_to_vector(row, number);
  if ((turn + 1ULL) * lanes <= LLVMConstIntGetZExtValue(row->vectors))
    return LLVMConstAllOnes(LLVMInt1TypeInContext(emitter->context));
  return LLVMBuildICmp(emitter->builder, LLVMIntULT, number, row->vectors, "");
}

static void load_turn(Row *row, uint32_t turn, size_t first) {
  DistEmitter *emitter = row->emitter;
  LLVMValueRef exists = go_to_turn(row, turn), *held = row->held[turn];
  LLVMBasicBlockRef from[2] = {LLVMGetInsertBlock(emitter->builder)};
  LLVMBasicBlockRef after = dist_emit_if(emitter, exists);
  for (size_t i = first; i < row->held_count; i++)
    held[i] = dist_emit_value(emitter, row->held_loads[i]);
  from[1] = LLVMGetInsertBlock(emitter->builder);
  dist_emit_end_if(emitter, after);
  for (size_t i = first; i < row->held_count; i++) {
    LLVMValueRef values[2] = {LLVMConstNull(LLVMTypeOf(held[i])), held[i]};
    held[i] = LLVMBuildPhi(emitter->builder, LLVMTypeOf(held[i]), "");
    LLVMAddIncoming(held[i], values, from, 2);
  }
}

// All loads come first, so that they are in flight together. Values are computed even where the row
// has ended, so that later stages can use them, and only their effects are left out.
static void take_held_turns(Row *row, size_t stage) {
  DistEmitter *emitter = row->emitter;
  const DistKernel *kernel = emitter->kernel;
  uint32_t outputs = row->stages.stepping[stage];
  size_t first_new = row->held_count;
  DIST_FOR_EACH_OUTPUT(output, outputs) {
    dist_expr_visit(emitter->exprs, &kernel->nest.values[output], 1, hold_load, row);
  }
  for (uint32_t turn = 0; turn < kernel->gpu.turns; turn++)
    load_turn(row, turn, first_new);
  for (uint32_t turn = 0; turn < kernel->gpu.turns; turn++) {
    LLVMValueRef exists = go_to_turn(row, turn);
    for (size_t i = 0; i < row->held_count; i++)
      dist_emit_assume(emitter, row->held_loads[i], row->held[turn][i]);
    DIST_FOR_EACH_OUTPUT(output, outputs) {
      DistExpr *value = kernel->nest.values[output];
      dist_emit_value(emitter, kernel->nest.initials[output] ? value->operands[1] : value);
    }
    LLVMBasicBlockRef after = dist_emit_if(emitter, exists);
    dist_emit_step(emitter, outputs, row->accumulators);
    dist_emit_end_if(emitter, after);
  }
}

static LLVMValueRef combine(DistEmitter *emitter, size_t output, LLVMValueRef one,
                            LLVMValueRef other) {
  return dist_emit_operation(emitter, emitter->kernel->nest.values[output],
                             (LLVMValueRef[3]){one, other});
}

static LLVMValueRef combine_all(DistEmitter *emitter, size_t output, LLVMValueRef *values,
                                uint32_t count) {
  for (; count > 1; count /= 2)
    for (uint32_t i = 0; i < count / 2; i++)
      values[i] = combine(emitter, output, values[i], values[i + count / 2]);
  return values[0];
}

// The bit of each thread of the warp that works on this row. Rows end at different times.
static LLVMValueRef fellow_lanes(DistEmitter *emitter) {
  uint32_t lanes = emitter->kernel->gpu.lanes;
  LLVMTypeRef word = dist_emit_type(emitter, DIST_I32);
  if (lanes >= DIST_WARP)
    return LLVMConstAllOnes(word);
  LLVMValueRef thread =
      LLVMBuildTrunc(emitter->builder, dist_emit_register(emitter, "tid.x"), word, "");
  return LLVMBuildShl(emitter->builder, LLVMConstInt(word, (1U << lanes) - 1, false),
                      dist_emit_with(emitter, LLVMAnd, thread, DIST_WARP - lanes), "");
}

// The value of the lane whose number differs in the bit `distance`. A shuffle moves 32 bits.
static LLVMValueRef shuffle(DistEmitter *emitter, DistElementType type, LLVMValueRef value,
                            uint32_t distance) {
  LLVMBuilderRef builder = emitter->builder;
  unsigned width = (unsigned)dist_element_bits(type);
  LLVMTypeRef word = dist_emit_type(emitter, DIST_I32);
  LLVMTypeRef integer = LLVMIntTypeInContext(emitter->context, width);
  LLVMValueRef bits = LLVMBuildBitCast(builder, value, integer, ""), moved = LLVMConstNull(integer);
  for (unsigned low = 0; low < width; low += 32) {
    LLVMValueRef arguments[] = {
        fellow_lanes(emitter),
        LLVMBuildIntCast2(builder, dist_emit_with(emitter, LLVMLShr, bits, low), word, false, ""),
        LLVMConstInt(word, distance, false), LLVMConstInt(word, DIST_WARP - 1, false)};
    LLVMValueRef part =
        dist_emit_intrinsic(emitter, "llvm.nvvm.shfl.sync.bfly.i32", NULL, arguments, 4);
    part =
        dist_emit_with(emitter, LLVMShl, LLVMBuildIntCast2(builder, part, integer, false, ""), low);
    moved = LLVMBuildOr(builder, moved, part, "");
  }
  return LLVMBuildBitCast(builder, moved, LLVMTypeOf(value), "");
}

static LLVMValueRef combine_in_warp(const Row *row, size_t output) {
  DistEmitter *emitter = row->emitter;
  DistElementType type = emitter->kernel->nest.values[output]->type;
  LLVMValueRef elements[DIST_MAX_WIDTH] = {0};
  LLVMValueRef share = dist_emit_running_value(emitter, output, row->accumulators[output]);
  for (uint32_t i = 0; i < emitter->width; i++)
    elements[i] = dist_emit_element(emitter, share, i);
  LLVMValueRef total = combine_all(emitter, output, elements, emitter->width);
  for (uint32_t distance = 1; distance < emitter->kernel->gpu.lanes && distance < DIST_WARP;
       distance *= 2)
    total = combine(emitter, output, total, shuffle(emitter, type, total, distance));
  return total;
}

static LLVMValueRef warp_address(DistEmitter *emitter, LLVMValueRef array, LLVMValueRef total,
                                 LLVMValueRef warp) {
  return LLVMBuildInBoundsGEP2(emitter->builder, LLVMTypeOf(total), array, &warp, 1, "");
}

// The totals are in `emitter->carried`.
static void combine_warps(const Row *row, uint32_t reductions) {
  DistEmitter *emitter = row->emitter;
  LLVMBuilderRef builder = emitter->builder;
  uint32_t warps = emitter->kernel->gpu.lanes / DIST_WARP;
  LLVMValueRef arrays[DIST_MAX_OUTPUTS] = {0}, *totals = emitter->carried;
  LLVMBasicBlockRef after = dist_emit_if(
      emitter,
      LLVMBuildIsNull(builder, dist_emit_with(emitter, LLVMURem, row->lane, DIST_WARP), ""));
  DIST_FOR_EACH_OUTPUT(output, reductions) {
    arrays[output] = dist_emit_shared_array(emitter, LLVMTypeOf(totals[output]), warps);
    LLVMValueRef warp = dist_emit_with(emitter, LLVMUDiv, row->lane, DIST_WARP);
    LLVMBuildStore(builder, totals[output],
                   warp_address(emitter, arrays[output], totals[output], warp));
  }
  dist_emit_end_if(emitter, after);
  dist_emit_barrier(emitter);
  DIST_FOR_EACH_OUTPUT(output, reductions) {
    LLVMValueRef parts[DIST_WARP] = {0};
    for (uint32_t warp = 0; warp < warps; warp++)
      parts[warp] = LLVMBuildLoad2(
          builder, LLVMTypeOf(totals[output]),
          warp_address(emitter, arrays[output], totals[output], dist_emit_index(emitter, warp)),
          "");
    totals[output] = combine_all(emitter, output, parts, warps);
  }
  dist_emit_barrier(emitter); // the next row writes the same arrays
}

// Only a kernel of one stage has guards, so no lane leaves for `end` while others still need it.
static void emit_stage(Row *row, size_t stage, bool held, LLVMBasicBlockRef end) {
  DistEmitter *emitter = row->emitter;
  const DistKernel *kernel = emitter->kernel;
  uint32_t reductions = row->stages.stepping[stage] & row->stages.reductions;
  dist_emit_new_step(emitter);
  DIST_FOR_EACH_OUTPUT(output, reductions) {
    LLVMValueRef identity = dist_emit_value(emitter, kernel->identities[output]);
    LLVMBuildStore(emitter->builder, dist_emit_spread(emitter, identity),
                   row->accumulators[output]);
  }
  (held ? take_held_turns : take_turns_in_loop)(row, stage);
  DIST_FOR_EACH_OUTPUT(output, reductions) {
    emitter->carried[output] = combine_in_warp(row, output);
  }
  if (reductions && kernel->gpu.lanes > DIST_WARP)
    combine_warps(row, reductions);
  emitter->abandon = end;
  dist_emit_new_step(emitter);
  DIST_FOR_EACH_OUTPUT(output, reductions) {
    LLVMValueRef initial = dist_emit_value(emitter, kernel->nest.initials[output]);
    emitter->carried[output] = combine(emitter, output, initial, emitter->carried[output]);
  }
}

void dist_emit_gpu_rows(DistEmitter *emitter, bool held) {
  const DistNest *nest = &emitter->kernel->nest;
  Row row = {.emitter = emitter, .stages = dist_kernel_stages(emitter->kernel)};
  row.lane = dist_emit_with(emitter, LLVMURem, dist_emit_register(emitter, "tid.x"),
                            emitter->kernel->gpu.lanes);
  row.vectors = dist_emit_with(
      emitter, LLVMUDiv, dist_emit_step_count(emitter, nest->parallel_count, nest->loop_count),
      emitter->width);
  dist_emit_accumulators(emitter, 1, row.accumulators);
  DistLoop rows = dist_emit_items(emitter, dist_emit_step_count(emitter, 0, nest->parallel_count));
  dist_emit_indices(emitter, 0, nest->parallel_count, rows.index);
  LLVMBasicBlockRef end = dist_emit_block(emitter);
  for (size_t stage = 0; stage < row.stages.count; stage++)
    emit_stage(&row, stage, held, end);
  LLVMBasicBlockRef after = dist_emit_if(emitter, LLVMBuildIsNull(emitter->builder, row.lane, ""));
  dist_emit_new_step(emitter);
  dist_emit_row_results(emitter, &row.stages);
  dist_emit_end_if(emitter, after);
  dist_emit_end_if(emitter, end);
  dist_emit_loop_end(emitter, &rows);
}
