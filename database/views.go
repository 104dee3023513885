package database

import (
	"fmt"
	"maps"
	"slices"

	"github.com/twdb/twdb/featuremodel"
)

// A tuple is covered by the inner join of its own subtree, and a tree has many subtrees. But joining
// a row to its parents adds no rows, so one query can serve every subtree that has the same
// sources: the nodes that are no other's parent. That is one query for a table with all its
// parents, one for each table of a chain, and one for each few siblings.

const (
	maxViewNodes = 20 // more would make the engines' planners slow
	// blockCombinations bounds the combinations of values in a block of features; see split.
	blockCombinations = 64
	maxSplits         = 200
)

// view is one query: the values that some features take together.
type view struct {
	sources  []int
	nodes    map[int]bool
	features map[int]bool
	strength int
}

// views returns queries that between them show every tuple of the tree's sets.
func views(tree *featuremodel.Tree) []*view {
	var all []*view
	bySources := map[string][]*view{}
	for _, set := range tree.Sets {
		combinations(byNodes(tree, set), set.Strength, func(groups [][]int) {
			features := slices.Concat(groups...)
			if set.Split > 0 {
				first := func(f int) bool { return slices.Contains(set.Features[:set.Split], f) }
				if !first(features[0]) || first(features[len(features)-1]) {
					return
				}
			}
			nodes, edges := tree.Subtree(features)
			sources := slices.Clone(nodes)
			for _, e := range edges {
				sources = slices.DeleteFunc(sources, func(n int) bool { return n == tree.Edges[e].Parent })
			}
			slices.Sort(sources)
			key := fmt.Sprint(sources)
			at := slices.IndexFunc(bySources[key], func(v *view) bool { return v.fits(nodes) })
			if at < 0 {
				at = len(bySources[key])
				all = append(all, &view{sources: sources, nodes: map[int]bool{}, features: map[int]bool{}})
				bySources[key] = append(bySources[key], all[len(all)-1])
			}
			bySources[key][at].include(nodes, features, set.Strength)
		})
	}
	return all
}

func (v *view) fits(nodes []int) bool {
	more := 0
	for _, n := range nodes {
		if !v.nodes[n] {
			more++
		}
	}
	return more == 0 || len(v.nodes)+more <= maxViewNodes
}

func (v *view) include(nodes, features []int, strength int) {
	for _, n := range nodes {
		v.nodes[n] = true
	}
	for _, f := range features {
		v.features[f] = true
	}
	v.strength = max(v.strength, strength)
}

// byNodes groups a set's features by the nodes that they read, keeping the sides of a split apart and in order.
func byNodes(tree *featuremodel.Tree, set featuremodel.Set) (groups [][]int) {
	index := map[string]int{}
	for i, f := range set.Features {
		key := fmt.Sprint(i < set.Split, tree.Features[f].Nodes)
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], f)
	}
	return groups
}

// combinations visits every choice of one to most groups, in order.
func combinations(groups [][]int, most int, visit func([][]int)) {
	var extend func(chosen, rest [][]int)
	extend = func(chosen, rest [][]int) {
		for i, group := range rest {
			visit(append(chosen, group))
			if len(chosen)+1 < most {
				extend(append(chosen, group), rest[i+1:])
			}
		}
	}
	extend(nil, groups)
}

// edges returns the edges among the view's nodes, and the node to start from: the only source, or
// else a parent at which branches meet.
func (v *view) edges(tree *featuremodel.Tree) (root int, edges []int) {
	root, children := v.sources[0], map[int]int{}
	for i, e := range tree.Edges {
		if v.nodes[e.Child] && v.nodes[e.Parent] {
			edges = append(edges, i)
			if children[e.Parent]++; children[e.Parent] > max(1, children[root]) {
				root = e.Parent
			}
		}
	}
	return root, edges
}

// split cuts a view of siblings into views of a few features each. A parent's children can only
// multiply as far as they differ, so this bounds the work for each parent however many it has.
func (v *view) split(tree *featuremodel.Tree) []*view {
	var blocks [][]int
	size := blockCombinations + 1
	for _, f := range slices.Sorted(maps.Keys(v.features)) {
		values := len(tree.Features[f].Values)
		if size *= values; size > blockCombinations {
			size, blocks = values, append(blocks, nil)
		}
		blocks[len(blocks)-1] = append(blocks[len(blocks)-1], f)
	}
	choices := 1
	for i := range min(v.strength, len(blocks)) {
		if choices = choices * (len(blocks) - i) / (i + 1); choices > maxSplits {
			return []*view{v}
		}
	}
	var parts []*view
	combinations(blocks, v.strength, func(chosen [][]int) {
		features := slices.Concat(chosen...)
		nodes, _ := tree.Subtree(features)
		if len(chosen) == min(v.strength, len(blocks)) && !slices.ContainsFunc(v.sources, func(n int) bool { return !slices.Contains(nodes, n) }) {
			part := &view{sources: v.sources, nodes: map[int]bool{}, features: map[int]bool{}}
			part.include(nodes, features, v.strength)
			parts = append(parts, part)
		}
	})
	return parts
}
