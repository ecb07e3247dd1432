// RUN: dist-opt %s --dist-propagate | FileCheck %s
// RUN: dist-opt %s --dist-lower=cur-rank=2 --cse | FileCheck %s --check-prefix=SHORT
// RUN: dist-opt %s --dist-lower=cur-rank=3 | FileCheck %s --check-prefix=EMPTY

#tp = #dist.mesh<[tp = 4]>
#r = #dist.layout<#tp, [replicate]>
#s0 = #dist.layout<#tp, [shard(0)]>
#s1 = #dist.layout<#tp, [shard(1)]>
#lookup = {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
           iterator_types = ["parallel", "parallel"]}
!ids = tensor<4xi64>
!table = tensor<5x64xf32>
!rows = tensor<4x64xf32>

func.func private @embed(%ids: !ids, %table: !table) -> !rows {
  %c0 = arith.constant 0 : index
  %empty = tensor.empty() : !rows
  %0 = linalg.generic #lookup ins(%ids : !ids) outs(%empty : !rows) {
  ^bb0(%id: i64, %out: f32):
    %row = arith.index_cast %id : i64 to index
    %column = linalg.index 1 : index
    %count = tensor.dim %table, %c0 : !table
    %fits = arith.cmpi slt, %row, %count : index
    cf.assert %fits, "no such row"
    %element = tensor.extract %table[%row, %column] : !table
    linalg.yield %element : f32
  } -> !rows
  return %0 : !rows
}

// The 5 rows are cut into 2, 2, 1 and 0. The bounds check still sees the whole table.
// CHECK-LABEL: func @table_cut_by_rows
// CHECK-NOT:     dist.reshard
// CHECK:         linalg.generic {{.*}} [partial(sum)]
// SHORT-LABEL: func @table_cut_by_rows
// SHORT:         arith.cmpi slt, %[[ROW:.*]], %c5
// SHORT:         %[[LOCAL:.*]] = arith.subi %[[ROW]], %c4
// SHORT:         %[[HELD:.*]] = arith.cmpi ult, %[[LOCAL]], %c1
// SHORT:         %[[EXISTS:.*]] = arith.cmpi ult, %[[ROW]], %c5
// SHORT:         %[[ELSEWHERE:.*]] = arith.xori %[[EXISTS]], %[[HELD]]
// SHORT:         %[[SAFE:.*]] = arith.select %[[ELSEWHERE]], %c0{{.*}}, %[[LOCAL]]
// SHORT:         %[[ZERO:.*]] = arith.constant 0.0
// SHORT:         %[[ELEMENT:.*]] = tensor.extract %arg1[%[[SAFE]], {{.*}} : tensor<1x64xf32>
// SHORT:         arith.select %[[ELSEWHERE]], %[[ZERO]], %[[ELEMENT]]
// EMPTY-LABEL: func @table_cut_by_rows
// EMPTY-NOT:     tensor.extract
// EMPTY:         %[[ZERO:.*]] = arith.constant 0.0
// EMPTY-NEXT:    linalg.yield %[[ZERO]]
func.func @table_cut_by_rows(%ids: !ids {dist.layout = #r}, %table: !table {dist.layout = #s0}) -> !rows {
  %0 = call @embed(%ids, %table) : (!ids, !table) -> !rows
  return %0 : !rows
}

// CHECK-LABEL: func @table_cut_by_columns
// CHECK-NOT:     dist.reshard
// CHECK:         linalg.generic {{.*}} [shard(1)]
// SHORT-LABEL: func @table_cut_by_columns
// SHORT:         %[[COLUMN:.*]] = linalg.index 1
// SHORT:         tensor.extract %arg1[%{{.*}}, %[[COLUMN]]] : tensor<5x16xf32>
func.func @table_cut_by_columns(%ids: !ids {dist.layout = #r}, %table: !table {dist.layout = #s1}) -> !rows {
  %0 = call @embed(%ids, %table) : (!ids, !table) -> !rows
  return %0 : !rows
}

// The ids give up their shard for the look-up, and the rows take it back.
// CHECK-LABEL: func @ids_and_table_cut
// CHECK:         dist.reshard %arg0 {{.*}} [replicate]
// CHECK:         linalg.generic {{.*}} [partial(sum)]
// CHECK:         dist.reshard {{.*}} [shard(0)]
// CHECK-NEXT:    math.exp
func.func @ids_and_table_cut(%ids: !ids {dist.layout = #s0}, %table: !table {dist.layout = #s0, dist.name = "table"}) -> !rows {
  %0 = call @embed(%ids, %table) : (!ids, !table) -> !rows
  %1 = math.exp %0 : !rows
  return %1 : !rows
}

// Zeros for other ranks' rows would come out of the body as ones.
// CHECK-LABEL: func @body_is_not_linear_in_the_table
// CHECK:         dist.reshard %arg1
// CHECK-NOT:     partial
// CHECK:         return
func.func @body_is_not_linear_in_the_table(%ids: !ids {dist.layout = #r}, %table: !table {dist.layout = #s0}) -> !rows {
  %empty = tensor.empty() : !rows
  %0 = linalg.generic #lookup ins(%ids : !ids) outs(%empty : !rows) {
  ^bb0(%id: i64, %out: f32):
    %row = arith.index_cast %id : i64 to index
    %column = linalg.index 1 : index
    %element = tensor.extract %table[%row, %column] : !table
    %power = math.exp %element : f32
    linalg.yield %power : f32
  } -> !rows
  return %0 : !rows
}
