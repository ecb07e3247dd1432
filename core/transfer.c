#include "core/transfer.h"

const char *dist_transfer_name(DistTransferKind kind, DistReduceKind reduce) {
  static const char *const names[] = {
      [DIST_TRANSFER_LOCAL] = "dist.local_copy",
      [DIST_TRANSFER_REDUCE_SCATTER] = "dist.reduce_scatter",
      [DIST_TRANSFER_ALLGATHER] = "dist.allgather",
      [DIST_TRANSFER_ALLTOALL] = "dist.alltoall",
      [DIST_TRANSFER_BROADCAST] = "dist.broadcast",
      [DIST_TRANSFER_REDUCE] = "dist.reduce",
      [DIST_TRANSFER_SEND] = "dist.send",
      [DIST_TRANSFER_RECV] = "dist.recv",
      [DIST_TRANSFER_EXCHANGE] = "dist.exchange",
  };
  static const char *const allreduces[] = {
      [DIST_REDUCE_SUM] = DIST_ALLREDUCE_PREFIX "sum",
      [DIST_REDUCE_AVG] = DIST_ALLREDUCE_PREFIX "avg",
      [DIST_REDUCE_MAX] = DIST_ALLREDUCE_PREFIX "max",
      [DIST_REDUCE_MIN] = DIST_ALLREDUCE_PREFIX "min",
      [DIST_REDUCE_PROD] = DIST_ALLREDUCE_PREFIX "prod",
      [DIST_REDUCE_ANY] = DIST_ALLREDUCE_PREFIX "any",
      [DIST_REDUCE_ALL] = DIST_ALLREDUCE_PREFIX "all",
  };
  return kind == DIST_TRANSFER_ALLREDUCE ? allreduces[reduce] : names[kind];
}
