//! A configuration space: its options and which of their combinations are valid.

mod compiling;
mod conditions;
mod conflict;
mod context;
mod listed;
mod live;
mod ranges;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use knobwise_expr::Expr;
use knobwise_wording::{message, suggestion};
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use crate::diagram::BitDiagram;
use crate::error::{Result, refuse};
use crate::logic::{Builder, Circuit, Cnf, Phase, Solver, Term, Wire};
use crate::model::{Lowered, Rule};
use crate::option::Literal;
use crate::projection::{Attempts, BackEnd, Derived, Effort, Projection};
use crate::{ConfigOption, Configurations, Error, FeatureModel, RowIndex};

pub(crate) use listed::Listed;

/// Propagation is fastest on plain clauses while they are few.
const SPELLED_OUT: usize = 200;

/// Equal spaces serialise to equal bytes. What is derived from one is kept for later calls.
#[derive(Debug, Serialize, Deserialize)]
pub struct Space {
    options: Vec<ConfigOption>,
    circuit: Circuit,
    rules: Vec<Rule>,
    /// If set, the valid configurations are just these, distinct and sorted.
    pub(crate) rows: Option<Configurations>,
    /// By the name that the model gave an option or a member of a one-hot group.
    pub(crate) tree: BTreeMap<String, Place>,
    /// The options as a walk down the tree meets them.
    tree_order: Vec<u32>,
    #[serde(skip)]
    pub(crate) back_end: Option<BackEnd>,
    #[serde(skip)]
    memo: Memo,
}

/// What the option-wise samplers need to know of a model beyond its valid configurations.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Place {
    pub parent: Option<String>,
    /// Neither mandatory nor an alternative.
    pub optional: bool,
    /// Each `b` of a constraint `this => b`.
    pub implies: Vec<String>,
}

#[derive(Default)]
struct Memo {
    /// Of the options, by their given names.
    indexes: OnceLock<BTreeMap<String, u32>>,
    cnf: OnceLock<Cnf>,
    live_levels: OnceLock<Result<Vec<Vec<u32>>>>,
    all_levels: OnceLock<Vec<Vec<u32>>>,
    bit_diagrams: Attempts<BitDiagram>,
    pieces: OnceLock<Box<Listed>>,
    conditions: OnceLock<conditions::Conditions>,
    projections: Mutex<BTreeMap<Vec<u32>, Arc<Derived>>>,
}

impl std::fmt::Debug for Memo {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("..")
    }
}

impl Space {
    /// Alternative groups whose names differ only in a number become numeric options, unless
    /// `keep_binary` names their parent or a member. A contradictory model is an error.
    pub fn from_model(model: &FeatureModel, keep_binary: &[String]) -> Result<Self> {
        let space = Self::unchecked(model, model.lower(&model.hidden_options(keep_binary)?)?);
        if !space.is_satisfiable()? {
            refuse!(
                "the model is contradictory: no configuration satisfies the rule that {} together \
                 with those before it", space.first_contradiction().text;
                "correct or remove one of them; `knobwise model info` lists those that conflict"
            );
        }
        Ok(space)
    }

    pub(crate) fn unchecked(model: &FeatureModel, lowered: Lowered) -> Self {
        let Lowered { options, circuit, mut rules } = lowered;
        rules.retain(|rule| rule.wire != Wire::TRUE);
        let mut space = Self {
            options,
            circuit,
            rules,
            rows: None,
            tree: places(model),
            tree_order: Vec::new(),
            back_end: None,
            memo: Memo::default(),
        };
        let terms = space.terms();
        let option = |node| terms[model.name_of(node)].option() as u32;
        let order =
            itertools::Itertools::unique(model.preorder().into_iter().map(option)).collect();
        space.tree_order = order;
        space
    }

    /// The space of a table without a model: its rows, over all `options`, are the valid ones.
    /// [`crate::fold_one_hot`] finds its numeric options first.
    pub fn from_rows(options: Vec<ConfigOption>, rows: &Configurations) -> Self {
        let tree_order = (0..options.len() as u32).collect();
        let (circuit, rules, tree, back_end, memo) = Default::default();
        Self {
            options,
            circuit,
            rules,
            rows: Some(rows.sorted()),
            tree,
            tree_order,
            back_end,
            memo,
        }
    }

    /// The same options and tree, with only `rows`, which are valid and over all options.
    pub fn with_rows(&self, rows: &Configurations) -> Self {
        let (tree, tree_order) = (self.tree.clone(), self.tree_order.clone());
        Self {
            tree,
            tree_order,
            back_end: self.back_end,
            ..Self::from_rows(self.options.clone(), rows)
        }
    }

    pub fn options(&self) -> &[ConfigOption] {
        &self.options
    }

    /// Whether it is just some rows of a table, which are not all combinations of their values.
    pub fn lacks_combinations(&self) -> bool {
        let combinations =
            || self.live_levels().iter().map(|levels| levels.len() as f64).product::<f64>();
        self.rows.as_ref().is_some_and(|rows| (rows.len() as f64) < combinations())
    }

    /// The indexes of all options.
    pub fn all_options(&self) -> Vec<u32> {
        (0..self.options.len() as u32).collect()
    }

    /// The names of the options and of the members of their one-hot groups.
    pub fn given_names(&self) -> impl Iterator<Item = &str> {
        self.options.iter().flat_map(|option| {
            let members = option.one_hot.iter().flat_map(|group| group.members.iter().flatten());
            std::iter::once(&option.name).chain(members).map(String::as_str)
        })
    }

    fn terms(&self) -> BTreeMap<&str, Term> {
        let mut terms = BTreeMap::new();
        for (index, option) in self.options.iter().enumerate() {
            terms.insert(option.name.as_str(), Term::Option(index));
            let switch = |(name, level)| (name, Term::Switch(Literal::is(index, level)));
            terms.extend(option.member_levels().map(switch));
        }
        terms
    }

    /// The index of the option with this name, or with a one-hot member of this name.
    pub fn find_option(&self, name: &str) -> Result<u32> {
        let index_of = |(name, term): (&str, Term)| (name.to_owned(), term.option() as u32);
        let indexes =
            self.memo.indexes.get_or_init(|| self.terms().into_iter().map(index_of).collect());
        match indexes.get(name) {
            Some(&index) => Ok(index),
            None => {
                let advice = suggestion(name, self.given_names());
                Err(message!("`{name}` is not an option").advise(advice).into())
            }
        }
    }

    /// Which of `rows`, over all options, satisfy `test`. Its names are [`Self::given_names`]:
    /// a numeric option stands for its value, and a member of its group for 1 or 0.
    pub fn filter(&self, test: &Expr, rows: &Configurations) -> Result<Vec<u32>> {
        let (bound, terms) = self.bind(test)?;
        let mut kept = Vec::new();
        for (index, row) in (0..).zip(rows.iter()) {
            let entry = |term: usize| terms[term].value(&self.options, row);
            kept.extend(bound.test(&entry).map_err(|error| Error::new(error.0))?.then_some(index));
        }
        Ok(kept)
    }

    fn bind(&self, test: &Expr) -> Result<(knobwise_expr::Bound, Vec<Term>)> {
        let (names, terms): (Vec<&str>, Vec<Term>) = self.terms().into_iter().unzip();
        Ok((test.bind(&names).map_err(|error| error.message)?, terms))
    }

    /// The part of the space that satisfies `test`, read as by [`Self::filter`].
    /// Options keep their levels, so configurations need no recoding.
    pub fn restrict(&self, test: &Expr) -> Result<Self> {
        let space = match &self.rows {
            Some(rows) => self.with_rows(&rows.take(&self.filter(test, rows)?)),
            None => {
                let (bound, terms) = self.bind(test)?;
                let mut builder = Builder::new(self.circuit.clone(), &self.options);
                let rule = Rule {
                    wire: builder.test(&bound, &terms)?,
                    text: format!("`{test}` must hold"),
                };
                let rules = self.rules.iter().cloned().chain([rule]).collect();
                let nothing = Configurations::new(Vec::new());
                Self { circuit: builder.circuit, rules, rows: None, ..self.with_rows(&nothing) }
            }
        };
        if !space.is_satisfiable()? {
            refuse!("no valid configuration satisfies `{test}`"; "loosen it");
        }
        Ok(space)
    }

    /// For each of `rows`, over all options, a rule that it breaks, if any. The rule is a clause
    /// such as "`a` can only be on when `b` is".
    pub fn broken_rules(&self, rows: &Configurations) -> Vec<Option<&str>> {
        if let Some(valid) = &self.rows {
            let index = RowIndex::new(valid);
            let missing = |row| index.find(valid, row).is_none();
            return rows
                .iter()
                .map(|row| missing(row).then_some("it must be a row of the table"))
                .collect();
        }
        let broken = self.first_false(&self.wires(), rows);
        broken.into_iter().map(|rule| Some(self.rules[rule? as usize].text.as_str())).collect()
    }

    /// The number of valid rows. It is that of the valid configurations, unless a range has values
    /// between its levels: see [`Self::exact_count`].
    pub fn count(&self) -> Result<BigUint> {
        self.project(&self.all_options()).count()
    }

    /// As [`Self::exact_count`], if a few seconds' effort finds it.
    pub fn quick_count(&self) -> Option<BigUint> {
        self.exact_count_within(Effort::Quick).ok()
    }

    /// Every valid configuration, unless they are too many to hold.
    pub fn enumerate(&self) -> Result<Configurations> {
        self.project(&self.all_options()).all()
    }

    /// The same, unless counting them takes more than a few seconds' effort.
    pub fn quick_enumeration(&self) -> Result<Configurations> {
        if !self.has_ranges() {
            self.exact_count_within(Effort::Quick)?;
        }
        self.enumerate()
    }

    fn wires(&self) -> Vec<Wire> {
        self.rules.iter().map(|rule| rule.wire).collect()
    }

    pub(crate) fn cnf(&self) -> &Cnf {
        self.memo.cnf.get_or_init(|| self.cnf_of(&self.wires()))
    }

    fn cnf_of(&self, wires: &[Wire]) -> Cnf {
        Cnf::of(&self.options, &self.circuit, wires, SPELLED_OUT)
    }

    /// Without the clauses that give each option exactly one level.
    pub(crate) fn cnf_of_rules(&self) -> Cnf {
        let mut cnf = Cnf::new(&self.options);
        cnf.require(&self.options, &self.circuit, &self.wires(), SPELLED_OUT);
        cnf
    }

    pub(crate) fn is_satisfiable(&self) -> Result<bool> {
        match &self.rows {
            Some(rows) => Ok(!rows.is_empty()),
            None if self.has_ranges() => self.pieces().space.is_satisfiable(),
            None => has_solution(self.cnf()),
        }
    }

    /// Rules that are too hard to decide count as satisfiable, so a later one may be named.
    fn first_contradiction(&self) -> &Rule {
        if self.has_ranges() {
            return self.pieces().space.first_contradiction();
        }
        let wires = self.wires();
        let holds = |&last: &usize| has_solution(&self.cnf_of(&wires[..=last])).unwrap_or(true);
        &self.rules[(0..wires.len()).collect::<Vec<_>>().partition_point(holds)]
    }

    /// The valid combinations of the options with these ascending indexes.
    pub(crate) fn project(&self, options: &[u32]) -> Projection<'_> {
        let mut known = self.memo.projections.lock().unwrap_or_else(|poison| poison.into_inner());
        Projection::new(self, options, known.entry(options.to_vec()).or_default().clone())
    }
}

fn has_solution(cnf: &Cnf) -> Result<bool> {
    Ok(Solver::new(cnf, &[], Phase::Off).solve(&[])?.is_some())
}

fn places(model: &FeatureModel) -> BTreeMap<String, Place> {
    let place = |node: &crate::model::Node| {
        let parent = node.parent.map(|parent| model.name_of(parent).to_owned());
        (node.option.name.clone(), Place { parent, optional: !node.mandatory, implies: Vec::new() })
    };
    let mut places: Vec<(String, Place)> = model.nodes.iter().map(place).collect();
    for group in model.groups.iter().filter(|group| group.is_alternative()) {
        group.members.iter().for_each(|&member| places[member].1.optional = false);
    }
    let indexes = model.indexes();
    for constraint in &model.constraints {
        if let Expr::Implies(left, right) = &constraint.expr
            && let (Expr::Name(left), Expr::Name(right)) = (&**left, &**right)
        {
            places[indexes[left.as_str()]].1.implies.push(right.clone());
        }
    }
    places.into_iter().collect()
}
