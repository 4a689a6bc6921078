//! A study's steps as a picture: SVG, DOT or Mermaid.
//!
//! Step and method names hold only letters, digits, `_` and `-`, so none needs escaping.

use std::collections::BTreeSet;

use knobwise_engine::{Evaluation, Step};
use knobwise_wording::counted;
use serde::Serialize;

/// Sizes in pixels. The font is monospaced, so that the width of text is known without it.
const LETTER: usize = 8;
const LINE: usize = 17;
const PADDING: usize = 10;
const GAP: (usize, usize) = (24, 40);
/// The width of the slot that an edge takes in each layer that it passes.
const LANE: usize = 4;

#[derive(Serialize)]
pub struct Node {
    pub step: String,
    pub stage: &'static str,
    pub methods: BTreeSet<&'static str>,
    pub from: Vec<String>,
    pub cells: usize,
    /// Absent if the picture shows no state.
    pub cached: Option<usize>,
    /// What went wrong, in place of the number of cells.
    #[serde(skip)]
    pub trouble: Option<Trouble>,
    #[serde(skip)]
    inputs: Vec<usize>,
}

/// A few words without markup, such as `30 of 90 cells failed`.
pub struct Trouble {
    pub words: String,
    /// Whether cells failed in this very step.
    pub is_cause: bool,
}

impl Node {
    fn lines(&self) -> [String; 3] {
        let stage = match self.methods.first() {
            Some(only) if self.methods.len() == 1 => format!("{}: {only}", self.stage),
            Some(_) => format!("{}: {} methods", self.stage, self.methods.len()),
            None => self.stage.to_owned(),
        };
        let cells = counted(self.cells, "cell");
        let state = match (&self.trouble, self.cached) {
            (Some(trouble), _) => trouble.words.clone(),
            (None, Some(cached)) => format!("{cells}, {cached} cached"),
            (None, None) => cells,
        };
        [self.step.clone(), stage, state]
    }

    fn colour(&self) -> &'static str {
        match self.cached {
            _ if let Some(trouble) = &self.trouble => {
                if trouble.is_cause {
                    "#f8c4b8"
                } else {
                    "#fdebc8"
                }
            }
            Some(cached) if cached == self.cells => "#d5e8f7",
            Some(1..) => "#fdebc8",
            _ => "#f4f4f4",
        }
    }
}

pub fn nodes(evaluation: &Evaluation, with_state: bool) -> Vec<Node> {
    let steps = evaluation.graph.steps();
    let node = |step: &Step| Node {
        step: step.name.clone(),
        stage: step.stage,
        methods: step
            .recipes
            .iter()
            .filter_map(|recipe| recipe.method.declaration.method_name())
            .collect(),
        from: step.inputs().map(|input| steps[input].name.clone()).collect(),
        cells: step.cells.len(),
        cached: with_state.then(|| evaluation.completeness(step.cells.clone()).present),
        trouble: None,
        inputs: step.inputs().collect(),
    };
    steps.iter().map(node).collect()
}

fn edges(nodes: &[Node]) -> impl Iterator<Item = (usize, usize)> {
    nodes.iter().enumerate().flat_map(|(to, node)| node.inputs.iter().map(move |&from| (from, to)))
}

pub fn dot(nodes: &[Node]) -> String {
    let boxes = nodes.iter().map(|node| {
        format!(
            "  \"{}\" [label=\"{}\", fillcolor=\"{}\"];\n",
            node.step,
            node.lines().join("\\n"),
            node.colour()
        )
    });
    let arrows = edges(nodes)
        .map(|(from, to)| format!("  \"{}\" -> \"{}\";\n", nodes[from].step, nodes[to].step));
    format!(
        "digraph study {{\n  node [shape=box, style=\"rounded,filled\"];\n{}}}\n",
        boxes.chain(arrows).collect::<String>()
    )
}

/// Nodes are numbered, since a step may be named like a keyword, such as `end`.
pub fn mermaid(nodes: &[Node]) -> String {
    let shape = |(id, node): (usize, &Node)| {
        format!(
            "  s{id}[\"{}\"]\n  style s{id} fill:{},color:#111\n",
            node.lines().join("<br>"),
            node.colour()
        )
    };
    let arrows = edges(nodes).map(|(from, to)| format!("  s{from} --> s{to}\n"));
    format!(
        "flowchart TD\n{}",
        nodes.iter().enumerate().map(shape).chain(arrows).collect::<String>()
    )
}

/// A box, or the place where an edge crosses a layer.
struct Slot {
    layer: usize,
    width: usize,
    above: Vec<usize>,
    centre: usize,
}

/// Layers from the top, each sorted by where its inputs stand. Returns the slots, the first of
/// which are the nodes', each edge's slots, and the width.
fn lay_out(nodes: &[Node]) -> (Vec<Slot>, Vec<Vec<usize>>, usize) {
    let mut slots: Vec<Slot> = Vec::new();
    for node in nodes {
        let layer = node.inputs.iter().map(|&input| slots[input].layer + 1).max().unwrap_or(0);
        let letters = node.lines().iter().map(|line| line.chars().count()).max().unwrap_or(0);
        slots.push(Slot {
            layer,
            width: letters * LETTER + 2 * PADDING,
            above: Vec::new(),
            centre: 0,
        });
    }
    let mut paths = Vec::new();
    for (from, to) in edges(nodes) {
        let mut path = vec![from];
        for layer in slots[from].layer + 1..slots[to].layer {
            slots.push(Slot { layer, width: LANE, above: vec![path[path.len() - 1]], centre: 0 });
            path.push(slots.len() - 1);
        }
        slots[to].above.push(path[path.len() - 1]);
        path.push(to);
        paths.push(path);
    }
    let mut layers = vec![Vec::new(); slots.iter().map(|slot| slot.layer + 1).max().unwrap_or(0)];
    slots.iter().enumerate().for_each(|(index, slot)| layers[slot.layer].push(index));
    let widths: Vec<usize> = layers
        .iter()
        .map(|layer| layer.iter().map(|&slot| slots[slot].width + GAP.0).sum())
        .collect();
    let width = widths.iter().copied().max().unwrap_or(0);
    for (layer, own_width) in layers.iter_mut().zip(widths) {
        layer.sort_by_key(|&slot| {
            slots[slot].above.iter().map(|&above| slots[above].centre).sum::<usize>()
                / slots[slot].above.len().max(1)
        });
        let mut left = (width - own_width + GAP.0) / 2;
        for &slot in layer.iter() {
            slots[slot].centre = left + slots[slot].width / 2;
            left += slots[slot].width + GAP.0;
        }
    }
    (slots, paths, width)
}

pub fn svg(nodes: &[Node]) -> String {
    let (slots, paths, width) = lay_out(nodes);
    let box_height = 3 * LINE + PADDING;
    let top = |slot: &Slot| PADDING + slot.layer * (box_height + GAP.1);
    let height = slots.iter().map(top).max().unwrap_or(0) + box_height + PADDING;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" role="img" font-family="monospace" font-size="13" text-anchor="middle"><title>The study's steps</title>"##
    );
    for path in &paths {
        let mut line = String::new();
        for pair in path.windows(2) {
            let (from, to) = (&slots[pair[0]], &slots[pair[1]]);
            let (start, middle, end) = (top(from) + box_height, top(to) - GAP.1 / 2, top(to));
            let command = if line.is_empty() { 'M' } else { 'L' };
            line += &format!(
                "{command}{0} {start}C{0} {middle} {1} {middle} {1} {2}V{end}",
                from.centre,
                to.centre,
                end - 6
            );
        }
        svg += &format!(
            r##"<path d="{line}m-4 -7l4 7l4 -7" fill="none" stroke="#777" stroke-width="1.3"/>"##
        );
    }
    for (node, slot) in nodes.iter().zip(&slots) {
        let (left, y, colour) = (slot.centre - slot.width / 2, top(slot), node.colour());
        svg += &format!(
            r##"<rect x="{left}" y="{y}" width="{}" height="{box_height}" rx="6" fill="{colour}" stroke="#777"/>"##,
            slot.width
        );
        for (number, line) in node.lines().iter().enumerate() {
            let weight = if number == 0 { "bold" } else { "normal" };
            svg += &format!(
                r##"<text x="{}" y="{}" fill="#111" font-weight="{weight}">{line}</text>"##,
                slot.centre,
                y + (number + 1) * LINE
            );
        }
    }
    svg + "</svg>\n"
}
