// Each constraint on a shard's options.
// RUN: dist-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{unknown keyword 'part'; did you mean 'parts'?}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, part = [1])]>

// -----

// expected-error @+1 {{the shard has 'unit' twice; remove one}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, unit = 2, unit = 4)]>

// -----

// expected-error @+1 {{'repeat' takes no value}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, repeat = 1)]>

// -----

// expected-error @+1 {{parts and split exclude each other}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, parts = [1, 1], split = 2)]>

// -----

// expected-error @+1 {{it takes no other option but order}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, parts = [2], ranges = [[0:1], [1:2]])]>

// -----

// expected-error @+1 {{it takes no other option but order}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, split = 1, ranges = [[0:1], [1:2]])]>

// -----

// expected-error @+1 {{it takes no other option but order}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, unit = 2, ranges = [[0:1], [1:2]])]>

// -----

// expected-error @+1 {{it takes no other option but order}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, repeat, ranges = [[0:1], [1:2]])]>

// -----

// expected-error @+1 {{split = 0 is out of range}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, split = 0)]>

// -----

// expected-error @+1 {{split = -1 is out of range; give from 1 to 65536 parts}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, split = -1)]>

// -----

// expected-error @+1 {{split = 65537 is out of range; give from 1 to 65536 parts}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, split = 65537)]>

// -----

// expected-error @+1 {{unit = 0 is out of range}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, unit = 0)]>

// -----

// expected-error @+1 {{unit = -4 is out of range}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, unit = -4)]>

// -----

// expected-error @+1 {{parts lists 0 sizes; give from 1 to 65536}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, parts = [])]>

// -----

// expected-error @+1 {{part 1 has the negative size -2}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, parts = [4, -2])]>

// -----

// expected-error @+1 {{the parts add up to more than 2^48}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, parts = [1, 9223372036854775807])]>

// -----

// expected-error @+1 {{expected ':', as in ranges = [[0:2, 6:8], [2:6]]}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, ranges = [[0, 2], [2, 4]])]>

// -----

// expected-error @+1 {{expected '[', as in ranges = [[0:2, 6:8], [2:6]]}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, ranges = [0:2, 2:4])]>

// -----

// expected-error @+1 {{ranges gives position 1 the range 4:2; write begin:end}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, ranges = [[0:2], [4:2]])]>

// -----

// expected-error @+1 {{ranges gives position 0 the range -1:2}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, ranges = [[-1:2], [2:4]])]>

// -----

// expected-error @+1 {{ranges gives position 1 index 3 twice; only different positions may overlap}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, ranges = [[0:2], [3:5, 2:4]])]>

// -----

// expected-error @+1 {{ranges gives 2:3 to no position; add it to a list}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, ranges = [[0:2], [3:4]])]>

// -----

// expected-error @+1 {{shard(0, ranges = [[0:4]]) has 1 list, but its axis has size 2; give one for each position}}
#bad = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, ranges = [[0:4]])]>

// -----

// expected-error @+1 {{argument 0: the parts add up to 6 in shard(0, parts = [4, 2]), but dim 0 of tensor<8xf32> has size 8; make them cover it exactly}}
func.func @f(%x: tensor<8xf32> {dist.layout = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, parts = [4, 2])]>}) {
  return
}

// -----

// expected-error @+1 {{the parts add up to 9 in shard(0, parts = [1, 1, 1, 1, 1, 1, 1, 1, ...]), but dim 0}}
func.func @f(%x: tensor<8xf32> {dist.layout = #dist.layout<#dist.mesh<[x = 1]>, [shard(0, parts = [1, 1, 1, 1, 1, 1, 1, 1, 1])]>}) {
  return
}

// -----

// expected-error @+1 {{the ranges end at 9 in shard(0, ranges = [[0:4], [4:9]]), but dim 0 of tensor<8xf32> has size 8}}
func.func @f(%x: tensor<8xf32> {dist.layout = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, ranges = [[0:4], [4:9]])]>}) {
  return
}

// -----

// expected-error @+1 {{the ranges end at 7 in shard(0, ranges = [[0:4], [4:7]]), but dim 0 of tensor<8xf32> has size 8}}
func.func @f(%x: tensor<8xf32> {dist.layout = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, ranges = [[0:4], [4:7]])]>}) {
  return
}

// -----

// expected-error @+1 {{the parts add up to 4 in shard(0, parts = [3, 1]), but the earlier cuts of dim 0 of tensor<7xf32> leave some rank 3; make them cover that piece on every rank, or give the other cuts a higher order}}
func.func @f(%x: tensor<7xf32> {dist.layout = #dist.layout<#dist.mesh<[x = 2, y = 2]>, [shard(0), shard(0, parts = [3, 1])]>}) {
  return
}

// -----

// expected-error @+1 {{shard(0, unit = 2) cuts a dynamic dim}}
func.func @f(%x: tensor<?xf32> {dist.layout = #dist.layout<#dist.mesh<[x = 2]>, [shard(0, unit = 2)]>}) {
  return
}

// -----

// expected-error @+1 {{into as many as 4194304 boxes, over the limit of 1048576; use fewer parts or ranges}}
func.func @f(%x: tensor<4096x4096xf32> {dist.layout = #dist.layout<#dist.mesh<[x = 2, y = 2]>, [shard(0, split = 2048), shard(1, split = 2048)]>}) {
  return
}
