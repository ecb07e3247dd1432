#include "core/mesh.h"

#include <string.h>

int64_t dist_mesh_size(const DistMesh *mesh) {
  return dist_mesh_group_size(mesh, ~0u);
}

int64_t dist_mesh_rank(const DistMesh *mesh, int64_t position) {
  return mesh->ranks ? mesh->ranks[position] : position;
}

int64_t dist_mesh_highest_rank(const DistMesh *mesh) {
  int64_t size = dist_mesh_size(mesh), highest = size - 1;
  for (int64_t position = 0; mesh->ranks && position < size; position++)
    if (mesh->ranks[position] > highest)
      highest = mesh->ranks[position];
  return highest;
}

int64_t dist_mesh_position(const DistMesh *mesh, int64_t rank) {
  int64_t size = dist_mesh_size(mesh);
  int64_t guess = rank - dist_mesh_rank(mesh, 0); // right for a run of ranks
  if (guess >= 0 && guess < size && dist_mesh_rank(mesh, guess) == rank)
    return guess;
  for (int64_t position = 0; mesh->ranks && position < size; position++)
    if (mesh->ranks[position] == rank)
      return position;
  return -1;
}

void dist_mesh_coordinates(const DistMesh *mesh, int64_t position, int64_t *out_coordinates) {
  for (int axis = mesh->axis_count - 1; axis >= 0; axis--) {
    out_coordinates[axis] = position % mesh->sizes[axis];
    position /= mesh->sizes[axis];
  }
}

int dist_mesh_find_axis(const DistMesh *mesh, const char *name) {
  for (int axis = 0; axis < mesh->axis_count; axis++)
    if (mesh->names[axis] && strcmp(mesh->names[axis], name) == 0)
      return axis;
  return -1;
}

bool dist_mesh_same_ranks(const DistMesh *a, const DistMesh *b) {
  int64_t size = dist_mesh_size(a);
  if (size != dist_mesh_size(b))
    return false;
  for (int64_t position = 0; a->ranks != b->ranks && position < size; position++)
    if (dist_mesh_rank(a, position) != dist_mesh_rank(b, position))
      return false;
  return true;
}

bool dist_mesh_same_grid(const DistMesh *a, const DistMesh *b) {
  bool same = a->axis_count == b->axis_count;
  for (int axis = 0; same && axis < a->axis_count; axis++)
    same = a->sizes[axis] == b->sizes[axis];
  return same;
}

bool dist_mesh_covers(const DistMesh *outer, const DistMesh *inner) {
  if (!outer->ranks)
    return dist_mesh_highest_rank(inner) < dist_mesh_size(outer);
  if (dist_mesh_same_ranks(outer, inner))
    return true;
  // A window of ranks at a time, as a set of bits.
  enum { WINDOW = 1 << 15 };
  int64_t outer_size = dist_mesh_size(outer), inner_size = dist_mesh_size(inner);
  int64_t highest = dist_mesh_highest_rank(inner);
  for (int64_t first = 0; first <= highest; first += WINDOW) {
    uint8_t held[WINDOW / 8] = {0};
    for (int64_t position = 0; position < outer_size; position++) {
      int64_t bit = dist_mesh_rank(outer, position) - first;
      if (bit >= 0 && bit < WINDOW)
        held[bit / 8] |= 1U << bit % 8;
    }
    for (int64_t position = 0; position < inner_size; position++) {
      int64_t bit = dist_mesh_rank(inner, position) - first;
      if (bit >= 0 && bit < WINDOW && !(held[bit / 8] >> bit % 8 & 1))
        return false;
    }
  }
  return true;
}

bool dist_mesh_equal(const DistMesh *a, const DistMesh *b) {
  return dist_mesh_same_grid(a, b) && dist_mesh_same_ranks(a, b);
}

int64_t dist_mesh_group_size(const DistMesh *mesh, DistAxes axes) {
  int64_t size = 1;
  for (int axis = 0; axis < mesh->axis_count; axis++)
    if (axes >> axis & 1)
      size *= mesh->sizes[axis];
  return size;
}

void dist_mesh_group(const DistMesh *mesh, int64_t position, const int *axes, int axis_count,
                     int64_t *out_ranks) {
  int64_t strides[DIST_MAX_AXES], first = position, size = 1;
  for (int i = 0; i < axis_count; i++) {
    strides[i] = dist_mesh_group_size(mesh, ~0u << (axes[i] + 1));
    first -= position / strides[i] % mesh->sizes[axes[i]] * strides[i];
    size *= mesh->sizes[axes[i]];
  }
  for (int64_t member = 0; member < size; member++) {
    int64_t at = first, inner = size;
    for (int i = 0; i < axis_count; i++) {
      inner /= mesh->sizes[axes[i]];
      at += member / inner % mesh->sizes[axes[i]] * strides[i];
    }
    out_ranks[member] = dist_mesh_rank(mesh, at);
  }
}
