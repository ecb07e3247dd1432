// The passes, the pipelines and their options. The table in C and the reference are generated from
// this file; pipelines.c lists the passes of each pipeline.

include "mlir/Pass/PassBase.td"

// Options reach dist_options_set as text, and their defaults are in dist_options_default.
class DistOption<string name, string description> : Option<name, name, "std::string", "", description>;

def CurRank : DistOption<"cur-rank", "The rank to lower for (default: from RANK, "
    "OMPI_COMM_WORLD_RANK, PMI_RANK, SLURM_PROCID or PADDLE_TRAINER_ID)">;
def MaxScratch : DistOption<"max-scratch",
    "Bytes that a reshard or bucket may use beyond its sources and destinations (default: 64 MiB)">;
def RanksPerNode : DistOption<"ranks-per-node",
    "Ranks kN to kN + N - 1 share a node, and plans send the least across nodes (default: unknown)">;
def BucketBytes : DistOption<"bucket-bytes",
    "Bytes of tensors that may travel together; 0 turns buckets off (default: 32 MiB)">;
def Entry : DistOption<"entry", "The function that is the program (default: main)">;
def Prefetch : DistOption<"prefetch", "How many FSDP buckets to gather ahead (default: 1)">;
def Checkpoint : DistOption<"checkpoint",
    "What to recompute in the backward pass: always, except_last or never (the default)">;
def PipelineAxis : DistOption<"pipeline-axis", "The mesh axis whose positions are pipeline stages">;
def Balance : DistOption<"balance",
    "The number of layers in each stage, as A,B,... (default: by estimated work)">;
def Chunks : DistOption<"chunks", "The number of micro-batches (default: 1)">;
def Schedule : DistOption<"schedule", "gpipe, or 1f1b (the default with a backward pass)">;
def NarrowReductions : DistOption<"narrow-reductions",
    "If true, any partial sum may pass a truncf, and be reduced in the narrow type (default: false)">;
def When : DistOption<"when", "Run always (the default), only if an earlier pass has asked, or only "
    "on a module with no-compute whose signatures lack layouts">;

class DistFlag<string macro, string name, list<Option> flagOptions>
    : Pass<"dist-" # name, "ModuleOp"> {
  let options = flagOptions;
  string row = macro # "(" # !subst("-", "_", name) # ", \"" # argument # "\", \"" #
      summary # "\"" # !interleave(!foreach(option, options,
          ", {\"" # option.argument # "\", \"" # option.description # "\"}"), "") # ", {0})\n";
}
// `DistPass<"to-dense">` is the flag --dist-to-dense and the function dist_pass_to_dense.
class DistPass<string name, list<Option> passOptions = []>
    : DistFlag<"DIST_PASS", name, passOptions>;
// A pipeline hands each of its passes the options that the pass declares.
class DistPipeline<string name, list<Option> pipelineOptions>
    : DistFlag<"DIST_PIPELINE", name, pipelineOptions>;

// ---- Passes ----

def RecordWorld : DistPass<"record-world"> {
  let summary = "Note the number of ranks, before any op that names one is dropped";
  let description = [{
    Sets `dist.world` on a global module.
  }];
}

def Propagate : DistPass<"propagate", [When, NarrowReductions]> {
  let summary = "Give every value a layout, and insert reshards where neighbours disagree";
  let description = [{
    Sets `dist.layout` on every tensor argument and result, and `dist.layouts` on compute ops.
    [propagation.md](../propagation.md) has the rules.
  }];
}

def FsdpStore : DistPass<"fsdp-store", [Checkpoint, PipelineAxis, Chunks]> {
  let summary = "Store marked parameters sharded, with a reshard at each use and gradient";
  let description = [{
    The first step of `--dist-fsdp`. It asks for `--dist-propagate` if there is work for the last.
  }];
}

def FsdpSchedule : DistPass<"fsdp-schedule", [BucketBytes, Prefetch, Checkpoint, PipelineAxis,
                                              Chunks]> {
  let summary = "Join each layer's gathers and scatters, and order them around its compute";
  let description = [{
    The last step of `--dist-fsdp`. It also repeats the work that `checkpoint` asks for, unless the
    options ask for a pipeline.
  }];
}

def PipelinePrepare : DistPass<"pipeline-prepare", [PipelineAxis, Balance, Entry]> {
  let summary = "Check the pipeline's options, and note which results have a stated layout";
  let description = [{
    The first step of `--dist-pipeline`. A result with no stated layout stays on its stage.
  }];
}

def PipelineUnroll : DistPass<"pipeline-unroll", [PipelineAxis, Balance, Chunks, Schedule,
                                                  Checkpoint, Entry]> {
  let summary = "Give each op a stage, and unroll the entry over the schedule's micro-batches";
  let description = [{
    The main step of `--dist-pipeline`. It needs `--dist-pipeline-prepare` and then layouts.
  }];
}

def FoldReshards : DistPass<"fold-reshards", [MaxScratch, RanksPerNode]> {
  let summary = "Fold chains and round trips of reshards, share equal ones and drop unused ones";
  let description = [{
    A reshard of a reshard's result starts from the first tensor instead, unless going by way of
    the layout between them moves fewer bytes. Nothing folds across a `dist.barrier`.
  }];
}

def FoldViews : DistPass<"fold-views", [MaxScratch, RanksPerNode]> {
  let summary = "Make one move of the views, casts and reshards between two stored tensors";
  let description = [{
    The views lose their layouts, get `dist.view` and lead to one reshard.
    [views.md](../views.md) says which chains are folded.
  }];
}

def BucketReshards : DistPass<"bucket-reshards", [BucketBytes, MaxScratch, RanksPerNode]> {
  let summary = "Let independent reshards travel together";
  let description = [{
    Joins reshards that communicate into `dist.bucket` ops. Only reshards that stay on one mesh and
    do not grow a rank's piece move past compute to join one, so gathers stay next to their uses.
  }];
}

def ReshardRank : DistPass<"reshard-rank", [CurRank, MaxScratch, RanksPerNode]> {
  let summary = "Replace each reshard by one rank's communication, once every tensor has a layout";
  let description = [{
    The source and destination layouts pick a rule, and the rank decides what it emits. Types stay
    global, and the new ops carry layouts. The module records `dist.rank` and `dist.world`.
  }];
}

def ToDense : DistPass<"to-dense", [CurRank]> {
  let summary = "Give one rank's program local shapes, and drop other ranks' work";
  let description = [{
    Runs after `--dist-reshard`, for the same rank. No op keeps a layout. Signatures lose the tensors
    that the rank does not hold, and the rest carry their first position as `dist.index`.
  }];
}

// ---- Pipelines ----

def Fsdp : DistPipeline<"fsdp", [BucketBytes, Prefetch, Checkpoint, NarrowReductions]> {
  let summary = "Store marked parameters sharded, and gather each layer's only while it runs";
  let description = [{
    A pipeline. It rewrites the public functions that have `dist.fsdp` marks, propagates layouts
    and removes the marks. [fsdp.md](../fsdp.md) has the schedule.
  }];
}

def Pipeline : DistPipeline<"pipeline", [PipelineAxis, Balance, Chunks, Schedule, Checkpoint, Entry,
                                         BucketBytes, NarrowReductions]> {
  let summary = "Put layers on stages, and run the batch through them in micro-batches";
  let description = [{
    A pipeline, which includes the passes of `--dist-fsdp`. It records the schedule on the entry.
    With no axis and one chunk it does nothing. [pipelining.md](../pipelining.md) has the rules.
  }];
}

def Reshard : DistPipeline<"reshard", [CurRank, MaxScratch, RanksPerNode]> {
  let summary = "Replace each reshard by one rank's communication";
  let description = [{
    A pipeline that ends in `--dist-reshard-rank`. Before that it handles any `dist.fsdp` marks, and
    gives layouts to a module with no compute. Any other module needs `--dist-propagate` first.
  }];
}

def Lower : DistPipeline<"lower", [CurRank, Entry, MaxScratch, RanksPerNode, BucketBytes, Prefetch,
                                   Checkpoint, PipelineAxis, Balance, Chunks, Schedule,
                                   NarrowReductions]> {
  let summary = "Run the whole pipeline for one rank";
  let description = [{
    Gives the program that `dist-compile` makes for that rank with the same options.
  }];
}

def PassTable {
  string text = !interleave(!foreach(pass, !instances<DistFlag>(), pass.row), "");
}
