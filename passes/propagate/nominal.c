#include "passes/propagate/nominal.h"

#include "passes/propagate/build.h"
#include "passes/propagate/describe/reshape.h"

#include <math.h>

static const double unknown_size = 128;

static double volume(const double *sizes, DistDimRange range) {
  double product = 1;
  for (int dim = range.begin; dim < range.end; dim++)
    product *= sizes[dim];
  return product;
}

// The largest input dim that follows the same factor. A slice or a pad is taken to keep its size.
static double inherited_size(const DistNode *node, const DistPort *result, int dim) {
  const DistDescription *description = node->description;
  double size = 0;
  for (int i = 0; i < description->input_count; i++) {
    const DistPort *input = &description->ports.items[i];
    int from = result->factors[dim] != DIST_NO_FACTOR  ? dist_port_dim(input, result->factors[dim])
               : input->dim_count == result->dim_count ? dim
                                                       : -1;
    if (from >= 0)
      size = fmax(size, node->tensors[i]->sizes[from]);
  }
  return size > 0 ? size : unknown_size;
}

// Scales a `?` in each run, so that the run keeps its number of elements.
static void fit_reshape(const DistNode *node, const DistPort *result, double *sizes) {
  DistDimRun runs[DIST_MAX_DIMS];
  for (int i = 0, count = dist_reshape_runs(node->description, runs); i < count; i++) {
    double has = volume(sizes, runs[i].result);
    int dim = runs[i].result.begin;
    while (dim < runs[i].result.end && result->shape[dim] != DIST_DYNAMIC)
      dim++;
    if (dim < runs[i].result.end && has > 0)
      sizes[dim] = sizes[dim] * volume(node->tensors[0]->sizes, runs[i].source) / has;
  }
}

bool dist_tensor_measure(DistPool *pool, DistGraphTensor *tensor, const DistPort *port) {
  // Bounds what a chain of merges can make of a `?`.
  const double largest_size = 0x1p40;
  int64_t shape[DIST_MAX_DIMS];
  int dim_count = dist_shape_of(tensor->value, shape);
  double *sizes = DIST_NEW(pool, double, dim_count);
  if (!sizes)
    return false;
  const DistNode *node = tensor->producer;
  for (int dim = 0; dim < dim_count; dim++) {
    if (shape[dim] != DIST_DYNAMIC)
      sizes[dim] = (double)shape[dim];
    else
      sizes[dim] = node ? fmin(inherited_size(node, port, dim), largest_size) : unknown_size;
  }
  if (node && dist_op_is_reshape(node->op))
    fit_reshape(node, port, sizes);
  DistElementType element;
  bool is_storable = dist_element_from_type(dist_element_of(tensor->value), &element);
  tensor->sizes = sizes;
  tensor->bytes = (is_storable ? dist_element_info(element)->bytes : (double)sizeof(int64_t)) *
                  volume(sizes, (DistDimRange){0, dim_count});
  return true;
}
