//! The two operations that compiling needs. Each gives up at a limit of steps, since a small result
//! may still take very long.

use super::{Bdd, ENDS, FALSE, Node, Pointer, TRUE};

/// Makes diagrams, and keeps its memory from one to the next.
#[derive(Default)]
pub struct Maker {
    /// The pairs of nodes that may still be combined.
    pub steps_left: u64,
    most_nodes: usize,
    nodes: Vec<Node>,
    /// The pointers of `nodes` by open addressing. A free slot holds [`FALSE`].
    slots: Vec<Pointer>,
    /// Pairs and their results. A newer one takes the place of an older.
    memo: Vec<[Pointer; 3]>,
    /// The steps until the memo is due to grow.
    memo_room: usize,
    pending: Vec<Task>,
}

/// A pair whose children are being combined.
struct Task {
    pair: [Pointer; 2],
    variable: u32,
    if_true: [Pointer; 2],
    result_if_false: Option<Pointer>,
}

/// `length` is a power of two. The hash is fixed, since it bears on the number of steps.
fn slot([one, other]: [Pointer; 2], salt: u32, length: usize) -> usize {
    let key = (u64::from(one) << 32 | u64::from(other)) ^ u64::from(salt) << 20;
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - length.ilog2())) as usize
}

impl Maker {
    pub fn new(steps: u64) -> Self {
        Self { steps_left: steps, ..Self::default() }
    }

    /// None if the steps run out, or the result would have over `most_nodes`.
    pub fn and(&mut self, left: &Bdd, right: &Bdd, most_nodes: usize) -> Option<Bdd> {
        self.begin(left.size() + right.size(), most_nodes);
        let settled = |[one, other]: [Pointer; 2]| match one.min(other) {
            FALSE => Some(FALSE),
            _ => (one.max(other) == TRUE).then_some(TRUE),
        };
        let read = |_: &[Node], [one, other]: [Pointer; 2]| [left.node(one), right.node(other)];
        let root = self.combine([left.root(), right.root()], settled, read)?;
        Some(self.finish(root))
    }

    /// The diagram over the variables that are not `dropped`. It may hold nodes that its root does
    /// not reach, and they count towards `most_nodes`.
    pub fn project(&mut self, bdd: &Bdd, dropped: &[bool], most_nodes: usize) -> Option<Bdd> {
        self.begin(bdd.size(), most_nodes);
        let settled = |[one, other]: [Pointer; 2]| match one.min(other) {
            _ if one == TRUE || other == TRUE => Some(TRUE),
            least => (least == FALSE || one == other).then_some(one.max(other)),
        };
        let read = |nodes: &[Node], pair: [Pointer; 2]| pair.map(|pointer| nodes[pointer as usize]);
        let mut made = vec![FALSE, TRUE];
        for &Node { variable, children } in bdd.0.iter().skip(2) {
            let children = children.map(|child| made[child as usize]);
            made.push(match dropped[variable as usize] {
                true => self.combine(children, settled, read)?,
                false => self.make(Node { variable, children })?,
            });
        }
        Some(self.finish(made[bdd.root() as usize]))
    }

    fn begin(&mut self, expected_nodes: usize, most_nodes: usize) {
        knobwise_cores::stop_if_cancelled();
        let length = (2 * expected_nodes).next_power_of_two();
        self.most_nodes = most_nodes;
        ENDS[..].clone_into(&mut self.nodes);
        self.pending.clear();
        self.slots.clear();
        self.slots.resize(length, FALSE);
        self.memo.clear();
        self.memo.resize(length, [FALSE; 3]);
        self.memo_room = length;
    }

    fn finish(&self, root: Pointer) -> Bdd {
        Bdd(self.nodes[..=root as usize].to_vec())
    }

    /// `settled` gives the result of a pair if that needs no look at its children.
    fn combine(
        &mut self,
        mut pair: [Pointer; 2],
        settled: impl Fn([Pointer; 2]) -> Option<Pointer>,
        read: impl Fn(&[Node], [Pointer; 2]) -> [Node; 2],
    ) -> Option<Pointer> {
        loop {
            let Some(mut result) = settled(pair).or_else(|| self.recall(pair)) else {
                self.steps_left = self.steps_left.checked_sub(1)?;
                let nodes = read(&self.nodes, pair);
                let variable = nodes[0].variable.min(nodes[1].variable);
                let [if_false, if_true] = [0, 1].map(|value| {
                    [0, 1].map(|side| {
                        if nodes[side].variable == variable {
                            nodes[side].children[value]
                        } else {
                            pair[side]
                        }
                    })
                });
                self.pending.push(Task { pair, variable, if_true, result_if_false: None });
                pair = if_false;
                continue;
            };
            pair = loop {
                let Some(task) = self.pending.last_mut() else { return Some(result) };
                let Some(if_false) = task.result_if_false.replace(result) else {
                    break task.if_true;
                };
                let Task { pair, variable, .. } = self.pending.pop().expect("just seen");
                result = self.make(Node { variable, children: [if_false, result] })?;
                self.remember(pair, result);
            };
        }
    }

    fn recall(&self, pair: [Pointer; 2]) -> Option<Pointer> {
        let [one, other, result] = self.memo[slot(pair, 0, self.memo.len())];
        ([one, other] == pair).then_some(result)
    }

    fn remember(&mut self, pair: [Pointer; 2], result: Pointer) {
        const LONGEST_MEMO: usize = 1 << 24;
        self.memo_room = self.memo_room.saturating_sub(1);
        if self.memo_room == 0 && self.memo.len() < LONGEST_MEMO {
            let mut longer = vec![[FALSE; 3]; 2 * self.memo.len()];
            for &entry @ [one, other, _] in self.memo.iter().filter(|entry| entry[0] != FALSE) {
                longer[slot([one, other], 0, 2 * self.memo.len())] = entry;
            }
            (self.memo_room, self.memo) = (self.memo.len(), longer);
        }
        let at = slot(pair, 0, self.memo.len());
        self.memo[at] = [pair[0], pair[1], result];
    }

    /// The slot that has `node`, or else the free one for it.
    fn find(&self, node: Node, may_exist: bool) -> usize {
        let mut at = slot(node.children, node.variable, self.slots.len());
        while self.slots[at] != FALSE && !(may_exist && self.nodes[self.slots[at] as usize] == node)
        {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    fn make(&mut self, node: Node) -> Option<Pointer> {
        if node.children[0] == node.children[1] {
            return Some(node.children[0]);
        }
        // Nothing stands above the newest node yet.
        let next = self.nodes.len() as Pointer;
        let at = self.find(node, !node.children.contains(&(next - 1)));
        if self.slots[at] != FALSE {
            return Some(self.slots[at]);
        }
        self.slots[at] = next;
        self.nodes.push(node);
        if 2 * self.nodes.len() > self.slots.len() {
            self.slots = vec![FALSE; 4 * self.slots.len()];
            for pointer in 2..=next {
                let at = self.find(self.nodes[pointer as usize], false);
                self.slots[at] = pointer;
            }
        }
        (self.nodes.len() <= self.most_nodes).then_some(next)
    }
}
