//! Reduced binary decision diagrams.

mod maker;

use num_bigint::BigUint;

pub use maker::Maker;

pub type Pointer = u32;

pub const FALSE: Pointer = 0;
const TRUE: Pointer = 1;
/// The variable of the two ends, which comes after all others.
const END: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub struct Node {
    pub variable: u32,
    /// For the variable's false and true.
    pub children: [Pointer; 2],
}

const ENDS: [Node; 2] =
    [Node { variable: END, children: [FALSE; 2] }, Node { variable: END, children: [TRUE; 2] }];

/// The two ends, or just the false one, and then each node after its children. The last is the root.
#[derive(Clone)]
pub struct Bdd(Vec<Node>);

impl Bdd {
    pub fn constant(value: bool) -> Self {
        Self(ENDS[..=usize::from(value)].to_vec())
    }

    /// Reads the `bits` of ascending variables until one differs, and gives `if_other(bit)` then.
    pub fn comparing(
        bits: impl DoubleEndedIterator<Item = (u32, bool)>,
        if_other: impl Fn(bool) -> bool,
    ) -> Self {
        let mut bdd = Self::constant(true);
        for (variable, bit) in bits.rev() {
            let mut children = [Pointer::from(if_other(bit)); 2];
            children[usize::from(bit)] = bdd.root();
            bdd.0.extend((children[0] != children[1]).then_some(Node { variable, children }));
        }
        bdd
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn root(&self) -> Pointer {
        self.0.len() as Pointer - 1
    }

    pub fn node(&self, pointer: Pointer) -> Node {
        self.0[pointer as usize]
    }

    pub fn is_true(&self) -> bool {
        self.root() == TRUE
    }

    pub fn negated(mut self) -> Self {
        if self.root() <= TRUE {
            return Self::constant(!self.is_true());
        }
        let children = self.0[2..].iter_mut().flat_map(|node| &mut node.children);
        children.filter(|child| **child <= TRUE).for_each(|end| *end ^= 1);
        self
    }

    pub fn count(&self, variables: u32) -> BigUint {
        let mut counts = vec![BigUint::ZERO, BigUint::from(1u32)];
        let from = |counts: &[BigUint], variable: u32, pointer: Pointer| {
            &counts[pointer as usize] << (self.node(pointer).variable.min(variables) - variable)
        };
        for &Node { variable, children: [off, on] } in self.0.iter().skip(2) {
            counts.push(from(&counts, variable + 1, off) + from(&counts, variable + 1, on));
        }
        from(&counts, 0, self.root())
    }
}
