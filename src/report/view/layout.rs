//! Places a graph's nodes in columns, with callers to the left, by the method of Sugiyama, Tagawa
//! and Toda.
//!
//! Long edges to the same node share one line, which keeps a call graph small enough for a page.
//! `layout-rs` does not do this: at 80 nodes its drawings were two to six times as tall, and took up
//! to 14 seconds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::graph::{Graph, Node};

/// Sizes are for labels in a monospaced font of size 12.
const LETTER: f32 = 7.3;
const MAX_LETTERS: usize = 36;
pub(crate) const NODE_HEIGHT: f32 = 38.0;
pub(crate) const PADDING: f32 = 8.0;
const GAP: f32 = 10.0;
const COLUMN_GAP: f32 = 44.0;
const SWEEPS: usize = 7;

type Point = (f32, f32);

#[derive(Default, Serialize)]
pub(crate) struct Drawing {
    pub width: f32,
    pub height: f32,
    pub nodes: Vec<Placed>,
    pub edges: Vec<Route>,
    /// How many nodes there was no room for.
    pub omitted: usize,
}

#[derive(Serialize)]
pub(crate) struct Placed {
    #[serde(flatten)]
    pub node: Node,
    /// Its label, cut to fit.
    pub text: String,
    pub x: f32,
    pub y: f32,
    pub width: f32,
}

#[derive(Serialize)]
pub(crate) struct Route {
    pub from: usize,
    pub to: usize,
    /// From caller to callee. The line is horizontal at each point.
    pub points: Vec<Point>,
}

/// A position in a column. It holds a node, or the long edges that pass through to a later node.
#[derive(Default)]
struct Slot {
    column: usize,
    height: f32,
    middle: f32,
    /// Its neighbours in the column before, and in the one after.
    links: [Vec<usize>; 2],
}

impl Drawing {
    /// The connected components are packed in rows of about this width.
    pub fn of(whole: &Graph, max_nodes: usize, width: f32) -> Self {
        let graph = whole.most_important(max_nodes);
        let mut drawing = Self {
            nodes: graph.nodes.iter().map(Placed::new).collect(),
            omitted: whole.nodes.len() - graph.nodes.len(),
            ..Self::default()
        };
        let columns = columns(&graph);
        let (mut x, mut y) = (0.0, 0.0);
        for component in components(&graph) {
            let first_edge = drawing.edges.len();
            let size = drawing.arrange(&graph, &component, &columns);
            if x > 0.0 && (x + size.0 > width || drawing.height - y > 1.5 * size.1) {
                (x, y) = (0.0, drawing.height + 1.5 * GAP);
            }
            for &at in &component {
                drawing.nodes[at].x += x;
                drawing.nodes[at].y += y;
            }
            for point in drawing.edges[first_edge..]
                .iter_mut()
                .flat_map(|it| &mut it.points)
            {
                *point = (point.0 + x, point.1 + y);
            }
            drawing.width = drawing.width.max(x + size.0);
            drawing.height = drawing.height.max(y + size.1);
            x += size.0 + 1.5 * GAP;
        }
        drawing
    }

    /// Places one connected component at the origin, and gives its size.
    fn arrange(&mut self, graph: &Graph, component: &[usize], columns: &[usize]) -> Point {
        let mut slots: Vec<_> = component
            .iter()
            .map(|&node| Slot {
                column: columns[node],
                height: NODE_HEIGHT,
                ..Slot::default()
            })
            .collect();
        let mut numbers: BTreeMap<_, _> = component
            .iter()
            .map(|&it| (it, columns[it]))
            .zip(0..)
            .collect();
        let mut paths = Vec::new();
        for &from in component {
            for to in graph.callees(from).filter(|&to| to != from) {
                let (left, right) = if columns[from] < columns[to] {
                    (from, to)
                } else {
                    (to, from)
                };
                let mut path = vec![numbers[&(left, columns[left])]];
                for column in columns[left] + 1..=columns[right] {
                    let next = *numbers.entry((right, column)).or_insert_with(|| {
                        slots.push(Slot {
                            column,
                            ..Slot::default()
                        });
                        slots.len() - 1
                    });
                    let last = path[path.len() - 1];
                    slots[last].links[1].push(next);
                    slots[next].links[0].push(last);
                    path.push(next);
                }
                paths.push((from, to, path));
            }
        }
        let height = spread(&mut slots);

        let mut widths = vec![0.0_f32; slots.iter().map(|it| it.column + 1).max().unwrap_or(0)];
        component
            .iter()
            .for_each(|&it| widths[columns[it]] = widths[columns[it]].max(self.nodes[it].width));
        let left = |column: usize| {
            widths[..column]
                .iter()
                .map(|it| it + COLUMN_GAP)
                .sum::<f32>()
        };
        for (&at, slot) in component.iter().zip(&slots) {
            let node = &mut self.nodes[at];
            (node.x, node.y, node.width) = (
                left(slot.column),
                slot.middle - NODE_HEIGHT / 2.0,
                widths[slot.column],
            );
        }
        for (from, to, path) in paths {
            let sides = path.iter().map(|&it| &slots[it]).flat_map(|slot| {
                [0.0, widths[slot.column]].map(|offset| (left(slot.column) + offset, slot.middle))
            });
            let mut points: Vec<_> = sides.skip(1).take(2 * path.len() - 2).collect();
            if columns[from] > columns[to] {
                points.reverse();
            }
            self.edges.push(Route { from, to, points });
        }
        (left(widths.len()) - COLUMN_GAP, height)
    }
}

impl Placed {
    fn new(node: &Node) -> Self {
        // From Hangul on, most letters are twice as wide.
        let breadth = |letter: char| 1 + usize::from(letter >= '\u{1100}');
        let (mut text, mut letters) = (String::new(), 0);
        for letter in node.label.chars() {
            letters += breadth(letter);
            if letters > MAX_LETTERS {
                text.push('…');
                break;
            }
            text.push(letter);
        }
        let width = (LETTER * letters as f32).max(6.0 * node.detail.len() as f32);
        Self {
            node: node.clone(),
            x: 0.0,
            y: 0.0,
            width: (width + 2.0 * PADDING).ceil(),
            text,
        }
    }
}

/// Each node's column. Two nodes with an edge between them never share one.
fn columns(graph: &Graph) -> Vec<usize> {
    fn visit(graph: &Graph, node: usize, seen: &mut [bool], finished: &mut Vec<usize>) {
        if !std::mem::replace(&mut seen[node], true) {
            graph
                .callees(node)
                .for_each(|it| visit(graph, it, seen, finished));
            finished.push(node);
        }
    }
    let count = graph.nodes.len();
    let (mut seen, mut order) = (vec![false; count], Vec::new());
    (0..count).for_each(|it| visit(graph, it, &mut seen, &mut order));
    let mut ranks = vec![0; count];
    order
        .iter()
        .rev()
        .enumerate()
        .for_each(|(rank, &it)| ranks[it] = rank);
    // An edge that closes a cycle is turned round.
    let edges = graph.edges.iter().filter(|it| it.0 != it.1);
    let mut forward: Vec<_> = edges
        .map(|&(a, b)| if ranks[a] < ranks[b] { (a, b) } else { (b, a) })
        .collect();
    forward.sort_by_key(|it| ranks[it.0]);
    let mut columns = vec![0; count];
    for (from, to) in forward {
        columns[to] = columns[to].max(columns[from] + 1);
    }
    columns
}

/// The connected components, the largest first.
fn components(graph: &Graph) -> Vec<Vec<usize>> {
    let mut owners: Vec<_> = (0..graph.nodes.len()).collect();
    for &(from, to) in &graph.edges {
        let (kept, gone) = (owners[from].min(owners[to]), owners[from].max(owners[to]));
        owners
            .iter_mut()
            .filter(|it| **it == gone)
            .for_each(|it| *it = kept);
    }
    let members = |&owner: &usize| {
        (0..owners.len())
            .filter(|&it| owners[it] == owner)
            .collect()
    };
    let mut components: Vec<Vec<_>> = owners
        .iter()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(members)
        .collect();
    components.sort_by_key(|it| Reverse(it.len()));
    components
}

/// Moves each slot towards its neighbours, one column after another. Gives the height of them all.
fn spread(slots: &mut [Slot]) -> f32 {
    let mut columns: BTreeMap<_, Vec<_>> = BTreeMap::new();
    (0..slots.len()).for_each(|at| columns.entry(slots[at].column).or_default().push(at));
    let mut columns: Vec<_> = columns.into_values().collect();
    for sweep in 0..SWEEPS {
        for column in &columns {
            let target = |&at: &usize| match &slots[at].links[sweep % 2][..] {
                [] => (at, slots[at].middle),
                links => (
                    at,
                    links.iter().map(|&it| slots[it].middle).sum::<f32>() / links.len() as f32,
                ),
            };
            let mut targets: Vec<_> = column.iter().map(target).collect();
            targets.sort_by(|left, right| left.1.total_cmp(&right.1));
            stack(&targets, slots);
        }
        columns.reverse();
    }
    let top = slots
        .iter()
        .map(|it| it.middle - it.height / 2.0)
        .fold(f32::MAX, f32::min);
    slots
        .iter_mut()
        .for_each(|it| it.middle = (it.middle - top).round());
    slots
        .iter()
        .map(|it| it.middle + it.height / 2.0)
        .fold(0.0, f32::max)
}

/// Puts slots as near to their target positions as they can be without overlapping. Slots that
/// would overlap are pooled and moved together.
fn stack(targets: &[(usize, f32)], slots: &mut [Slot]) {
    let mut pools: Vec<(f32, usize)> = Vec::new();
    let mut taken = 0.0;
    for &(at, target) in targets {
        slots[at].middle = taken + slots[at].height / 2.0;
        taken += slots[at].height + GAP;
        let (mut sum, mut count) = (target - slots[at].middle, 1);
        while let Some(last) = pools.pop_if(|it| it.0 / it.1 as f32 > sum / count as f32) {
            (sum, count) = (sum + last.0, count + last.1);
        }
        pools.push((sum, count));
    }
    let shifts = pools
        .into_iter()
        .flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f32, count));
    targets
        .iter()
        .zip(shifts)
        .for_each(|(&(at, _), shift)| slots[at].middle += shift);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::report::Count;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn nodes_never_overlap_and_each_edge_joins_its_two(edges in prop::collection::btree_set((0..12_usize, 0..12_usize), 0..24)) {
            let node = |at: usize| Node::new("m".repeat(4 * at), (0, 0), Count::default(), Count::default(), (0, 0));
            let graph = Graph { nodes: (0..12).map(node).collect(), edges };

            let Drawing { nodes, edges, width, height, .. } = Drawing::of(&graph, 12, 600.0);

            for (at, a) in nodes.iter().enumerate() {
                prop_assert!(a.x >= 0.0 && a.y >= 0.0 && a.x + a.width <= width && a.y + NODE_HEIGHT <= height);
                let is_apart = |b: &Placed| a.x + a.width < b.x || b.x + b.width < a.x || (a.y - b.y).abs() > NODE_HEIGHT;
                prop_assert!(nodes[..at].iter().all(is_apart));
            }
            let touches = |it: &Placed, (x, y): Point| (x == it.x || x == it.x + it.width) && y == it.y + NODE_HEIGHT / 2.0;
            prop_assert_eq!(edges.len(), graph.edges.iter().filter(|it| it.0 != it.1).count());
            for Route { from, to, points } in &edges {
                prop_assert!(touches(&nodes[*from], points[0]) && touches(&nodes[*to], points[points.len() - 1]));
            }
        }
    }
}
