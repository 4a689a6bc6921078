//! The compiled form of a formula.

use crate::Lit;
use crate::lists::Lists;

/// The first nodes are the literals, by their index. Every other stands after its children.
pub(crate) type Node = u32;

const NO_VARIABLE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) enum Kind<'a> {
    Literal(Lit),
    /// Its children share no variable.
    All(&'a [Node]),
    /// The solutions in which a variable is false, and those in which it is true. Both children
    /// set the same variables.
    Decision(usize, [Node; 2]),
}

/// The solutions of a formula over its counted variables, as a smooth decision-DNNF: a graph of
/// decisions and of independent parts. Every node has a solution.
pub struct Dnnf {
    variables: usize,
    children: Lists<Node>,
    /// By node, the variable of a decision.
    decided: Vec<u32>,
}

impl Dnnf {
    pub(crate) fn new(variables: usize) -> Self {
        let mut dnnf = Self { variables, children: Lists::default(), decided: Vec::new() };
        // After the literals comes the node that sets nothing.
        (0..=2 * variables).for_each(|_| _ = dnnf.push(NO_VARIABLE, &[]));
        dnnf
    }

    fn push(&mut self, decided: u32, children: &[Node]) -> Node {
        self.children.push(children);
        self.decided.push(decided);
        self.len() as Node - 1
    }

    pub(crate) fn all_of(&mut self, children: &[Node]) -> Node {
        let nothing = 2 * self.variables as Node;
        match *children {
            [] => nothing,
            [only] => only,
            _ if children.contains(&nothing) => {
                let others = children.iter().copied().filter(|&child| child != nothing);
                self.all_of(&others.collect::<Vec<_>>())
            }
            _ => self.push(NO_VARIABLE, children),
        }
    }

    pub(crate) fn decision(&mut self, variable: usize, children: [Node; 2]) -> Node {
        self.push(variable as u32, &children)
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.children.truncate(len);
        self.decided.truncate(len);
    }

    /// Only the nodes that `root` reaches, so that it is the last.
    pub(crate) fn rooted_at(self, root: Node) -> Self {
        let mut is_reached = vec![false; self.len()];
        is_reached[root as usize] = true;
        for node in (0..self.len()).rev() {
            if is_reached[node] {
                self.children[node].iter().for_each(|&child| is_reached[child as usize] = true);
            }
        }
        let (mut rooted, mut children) = (Self::new(self.variables), Vec::new());
        let mut renamed: Vec<Node> = (0..self.len() as Node).collect();
        for node in (rooted.len()..self.len()).filter(|&node| is_reached[node]) {
            children.clear();
            children.extend(self.children[node].iter().map(|&child| renamed[child as usize]));
            renamed[node] = rooted.push(self.decided[node], &children);
        }
        rooted.push(NO_VARIABLE, &[renamed[root as usize]]);
        rooted
    }

    pub(crate) fn root(&self) -> Node {
        self.len() as Node - 1
    }

    pub(crate) fn len(&self) -> usize {
        self.decided.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        8 * self.len() + 4 * self.children.items().len()
    }

    /// Of all nodes.
    pub(crate) fn all_children(&self) -> &[Node] {
        self.children.items()
    }

    /// Those that are not counted included.
    pub(crate) fn variables(&self) -> usize {
        self.variables
    }

    pub(crate) fn kind(&self, node: Node) -> Kind<'_> {
        if (node as usize) < 2 * self.variables {
            return Kind::Literal(Lit(node));
        }
        let children = &self.children[node as usize];
        match self.decided[node as usize] {
            NO_VARIABLE => Kind::All(children),
            variable => Kind::Decision(variable as usize, [children[0], children[1]]),
        }
    }

    /// A value for each node, from its kind and the values of the nodes before it.
    pub(crate) fn fold<T>(&self, mut value: impl FnMut(Kind<'_>, &[T]) -> T) -> Vec<T> {
        let mut values = Vec::with_capacity(self.len());
        for node in 0..self.len() as Node {
            values.push(value(self.kind(node), &values));
        }
        values
    }

    /// Follows one solution from `top` down. `decide` gives the value of each decision's variable,
    /// and `visit` is shown the literals for as long as it returns true. Says whether it did.
    pub(crate) fn walk(
        &self,
        top: Node,
        mut decide: impl FnMut(Node, usize, [Node; 2]) -> bool,
        mut visit: impl FnMut(Lit) -> bool,
    ) -> bool {
        let (mut next, mut pending) = (Some(top), Vec::new());
        while let Some(node) = next.take().or_else(|| pending.pop()) {
            match self.kind(node) {
                Kind::Literal(literal) if !visit(literal) => return false,
                Kind::Literal(_) => {}
                Kind::All(children) => pending.extend(children),
                Kind::Decision(variable, children) => {
                    next = Some(children[usize::from(decide(node, variable, children))]);
                }
            }
        }
        true
    }

    /// The same, to the end.
    pub(crate) fn follow(
        &self,
        top: Node,
        mut decide: impl FnMut(Node, [Node; 2]) -> bool,
        mut visit: impl FnMut(Lit),
    ) {
        let visit = |literal| {
            visit(literal);
            true
        };
        self.walk(top, |node, _, children| decide(node, children), visit);
    }
}
