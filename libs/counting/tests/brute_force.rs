//! Every question, on small random formulas, against trying all assignments.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use knobwise_cancellation::{Cancellation, Cancelled};
use knobwise_cores::Cores;
use knobwise_counting::{
    Chances, Cheapest, Clauses, Condition, Dnnf, Limits, Lit, Numbering, TooHard,
};
use knobwise_numeric::Random;
use num_bigint::BigUint;

const AMPLE: Limits = Limits { steps: 1 << 40, bytes: 1 << 30 };

/// A solution has a bit for each variable.
struct Case {
    is_counted: Vec<bool>,
    dnnf: Arc<Dnnf>,
    solutions: BTreeSet<u32>,
    random: Random,
}

fn compile(
    clauses: &[Vec<i32>],
    is_counted: &[bool],
    limits: Limits,
) -> Result<Option<Dnnf>, TooHard> {
    let mut all = Clauses::default();
    clauses.iter().for_each(|clause| all.add(clause.iter().copied()));
    all.compile(is_counted, limits)
}

fn holds(literal: Lit, solution: u32) -> bool {
    (solution >> literal.variable() & 1 == 1) == literal.value()
}

/// From loose to contradictory. Every other one has variables that are not counted.
fn cases(count: u64, most_variables: usize) -> impl Iterator<Item = Case> {
    (0..count).filter_map(move |seed| {
        let mut random = Random::new(seed, "formula");
        let variables = 1 + random.below(most_variables);
        let (shortest, reach) = (2 + random.below(3), 3 + random.below(variables));
        let mut clauses = Vec::new();
        for _ in 0..random.below(variables * [2, 5, 10][shortest - 2]) {
            let length = if random.below(60) == 0 { 1 } else { shortest + random.below(3) / 2 };
            let first = random.below(variables);
            let mut literal = || {
                (1 + (first + random.below(reach)) % variables) as i32 * [1, -1][random.below(2)]
            };
            clauses.push((0..length).map(|_| literal()).collect::<Vec<_>>());
        }
        let is_counted: Vec<bool> =
            (0..variables).map(|_| seed % 2 == 0 || random.below(2) == 0).collect();
        let mask: u32 =
            (0..variables).map(|variable| u32::from(is_counted[variable]) << variable).sum();
        let satisfies = |&values: &u32| {
            clauses.iter().all(|clause| {
                clause.iter().any(|&literal| holds(Lit::from_dimacs(literal), values))
            })
        };
        let solutions: BTreeSet<u32> =
            (0..1 << variables).filter(satisfies).map(|values| values & mask).collect();
        let dnnf = compile(&clauses, &is_counted, AMPLE).unwrap();
        assert_eq!(
            dnnf.as_ref().map_or(BigUint::ZERO, Dnnf::count),
            solutions.len().into(),
            "seed {seed}"
        );
        Some(Case { is_counted, dnnf: dnnf?.into(), solutions, random })
    })
}

impl Case {
    fn literals(&self) -> Vec<Lit> {
        let counted = (0..self.is_counted.len()).filter(|&variable| self.is_counted[variable]);
        counted.flat_map(|variable| [false, true].map(|value| Lit::new(variable, value))).collect()
    }

    /// By the index of each literal.
    fn numbers(&mut self, bound: usize) -> Vec<u64> {
        (0..2 * self.is_counted.len()).map(|_| self.random.below(bound) as u64).collect()
    }

    fn own<'a>(&self, numbers: &'a [u64], solution: u32) -> impl Iterator<Item = u64> + use<'a> {
        let literals = self.literals().into_iter();
        literals
            .filter(move |&literal| holds(literal, solution))
            .map(|literal| numbers[literal.index()])
    }

    /// The solution whose literals `write` shows, each once.
    fn collect(&self, write: impl FnOnce(&mut dyn FnMut(Lit))) -> u32 {
        let mut literals = Vec::new();
        write(&mut |literal| literals.push(literal));
        assert_eq!(2 * literals.len(), self.literals().len());
        let solution =
            literals.iter().map(|literal| u32::from(literal.value()) << literal.variable()).sum();
        assert!(self.solutions.contains(&solution));
        solution
    }
}

#[test]
fn counts_and_shares_are_exact() {
    assert!(cases(1500, 15).count() > 700);
    for mut case in cases(400, 11) {
        let (counts, possible) =
            (case.dnnf.literal_counts(), case.dnnf.possible_literals().collect::<BTreeSet<_>>());
        for literal in case.literals() {
            let count = case.solutions.iter().filter(|&&solution| holds(literal, solution)).count();
            assert_eq!(counts[literal.index()], count.into());
            assert_eq!(possible.contains(&literal), count > 0);
        }
        let weights = case.numbers(4);
        let total: u64 = case
            .solutions
            .iter()
            .map(|&solution| case.own(&weights, solution).product::<u64>())
            .sum();
        assert_eq!(
            case.dnnf.weighted_count(|literal| weights[literal.index()].into()),
            total.into()
        );
        let is_counted = |variable: usize| case.is_counted.get(variable) == Some(&true);
        for values in (0u32..1 << case.is_counted.len())
            .filter(|values| (0..32).all(|at| values >> at & 1 == 0 || is_counted(at)))
        {
            assert_eq!(
                case.dnnf.contains(|variable| values >> variable & 1 == 1),
                case.solutions.contains(&values)
            );
        }
    }
}

/// A uniform rank is thus an exactly uniform solution.
#[test]
fn ranks_number_each_solution_of_a_size_once_also_under_a_condition() {
    for mut case in cases(400, 11) {
        let bound = 1 + case.random.below(4);
        let (sizes, excluded) = (case.numbers(bound), case.numbers(10));
        let numbering =
            Numbering::new(case.dnnf.clone(), |literal| sizes[literal.index()], AMPLE).unwrap();
        let some = numbering.without(|literal| excluded[literal.index()] == 0).unwrap();
        for (condition, least) in [(Condition::default(), 0), (some, 1)] {
            let selection = numbering.select(&condition);
            let mut found = Vec::new();
            for size in selection.sizes() {
                for rank in 0..u32::try_from(selection.count(size)).unwrap() {
                    found.push(case.collect(|visit| selection.solution(size, rank.into(), visit)));
                    let latest = found[found.len() - 1];
                    assert_eq!(case.own(&sizes, latest).sum::<u64>(), size);
                    // Like a solution is that solution, and like anything else one of its size.
                    let like = |wanted| {
                        let misfit = |literal| u64::from(!holds(literal, wanted));
                        case.collect(|visit| selection.solution_like(size, misfit, visit))
                    };
                    assert_eq!(like(latest), latest);
                    assert_eq!(case.own(&sizes, like(!latest)).sum::<u64>(), size);
                }
            }
            found.sort_unstable();
            let is_kept =
                |&solution: &u32| case.own(&excluded, solution).all(|number| number >= least);
            assert_eq!(found, case.solutions.iter().copied().filter(is_kept).collect::<Vec<_>>());
        }
    }
}

#[test]
fn the_cheapest_solution_is_found_with_each_literal() {
    for mut case in cases(400, 10) {
        let (costs, excluded) = (case.numbers(9), case.numbers(12));
        let cost = |solution| case.own(&costs, solution).map(|cost| cost as i64 - 4).sum::<i64>();
        let allowed = case
            .solutions
            .iter()
            .copied()
            .filter(|&solution| case.own(&excluded, solution).all(|number| number > 0));
        let cheapest = Cheapest::new(&case.dnnf, |literal| {
            (excluded[literal.index()] > 0).then(|| costs[literal.index()] as i64 - 4)
        });
        let found =
            cheapest.as_ref().map(|cheapest| case.collect(|visit| cheapest.solution(visit)));
        assert_eq!(found.map(cost), allowed.clone().map(cost).min());
        let Some(cheapest) = cheapest else { continue };
        let mut each = cheapest.with_each_literal(None);
        for literal in case.literals() {
            let least =
                allowed.clone().filter(|&solution| holds(literal, solution)).map(cost).min();
            assert_eq!(each.cost(literal), least);
            if let Some(least) = least {
                let found = case.collect(|visit| each.solution(Some(literal), visit));
                assert!(
                    holds(literal, found)
                        && cost(found) == least
                        && allowed.clone().any(|other| other == found)
                );
            }
        }
    }
}

#[test]
fn draws_follow_the_weights() {
    const DRAWS: usize = 4000;
    for mut case in cases(60, 5) {
        let weights: Vec<u64> = case.numbers(3).into_iter().map(|number| number + 1).collect();
        let chances = Chances::new(&case.dnnf, |literal| weights[literal.index()] as f64);
        let mut random = case.random.clone();
        let drawn: Vec<u32> =
            (0..DRAWS).map(|_| case.collect(|visit| chances.draw(&mut random, visit))).collect();
        let weight = |&solution: &u32| case.own(&weights, solution).product::<u64>() as f64;
        let total: f64 = case.solutions.iter().map(weight).sum();
        for solution in &case.solutions {
            let expected = DRAWS as f64 * weight(solution) / total;
            let count = drawn.iter().filter(|&other| other == solution).count() as f64;
            assert!((count - expected).abs() < 5.0 * expected.sqrt() + 2.0);
        }
    }
}

/// No two neighbours of a row of `n` are on: `C(n - k + 1, k)` ways to switch on `k`.
#[test]
fn counts_by_size_beyond_a_word_follow_the_formula() {
    let (n, free) = (400, 200);
    let clauses: Vec<_> = (1..n).map(|variable| vec![-variable, -variable - 1]).collect();
    let dnnf = Arc::new(compile(&clauses, &[true; 600], AMPLE).unwrap().unwrap());
    let choose = |n: u64, k: u64| {
        (0..k).fold(BigUint::from(1u32), |ways, at| ways * n.saturating_sub(at) / (at + 1))
    };
    let numbering = Numbering::new(dnnf.clone(), |literal| literal.value().into(), AMPLE).unwrap();
    let anything = Condition::default();
    let all = numbering.select(&anything);
    assert_eq!(all.sizes(), 0..401);
    for size in (0..=400).step_by(25) {
        let count: BigUint =
            (0..=size).map(|k| choose(n as u64 + 1 - k, k) * choose(free, size - k)).sum();
        assert_eq!(all.count(size), count);
        for rank in [BigUint::ZERO, &count / 3u32, count - 1u32] {
            let mut on = BTreeSet::new();
            all.solution(size, rank, |literal| {
                on.extend(literal.value().then_some(literal.variable()))
            });
            assert!(on.len() as u64 == size && dnnf.contains(|variable| on.contains(&variable)));
        }
    }
}

/// Too large to try out, and tight enough for many conflicts. Counting either half is another search.
#[test]
fn learned_clauses_lose_no_solution() {
    for seed in 0..40 {
        let mut random = Random::new(seed, "tight");
        let mut literal =
            |block: usize| (1 + 25 * block + random.below(30)) as i32 * [1, -1][random.below(2)];
        let mut clauses: Vec<Vec<i32>> =
            (0..190).map(|at| (0..3).map(|_| literal(at % 2)).collect()).collect();
        let is_counted: Vec<bool> =
            (0..55).map(|variable| seed % 2 == 0 || variable % 5 == 0).collect();
        let count = |clauses: &[Vec<i32>]| {
            compile(clauses, &is_counted, AMPLE).unwrap().map_or(BigUint::ZERO, |dnnf| dnnf.count())
        };
        let whole = count(&clauses);
        let mut parts = BigUint::ZERO;
        for [a, b] in [[1, 51], [1, -51], [-1, 51], [-1, -51]] {
            clauses.extend([vec![a], vec![b]]);
            parts += count(&clauses);
            clauses.truncate(190);
        }
        assert_eq!(whole, parts, "seed {seed}");
    }
}

/// Three groups of 40 have at least one on each, and no three in the same place are all on.
#[test]
fn long_clauses_that_cross_are_counted() {
    let mut clauses: Vec<Vec<i32>> =
        (0..3).map(|group| (1..=40).map(|at| 40 * group + at).collect()).collect();
    clauses.extend((1..=40).map(|at| vec![-at, -at - 40, -at - 80]));
    let dnnf = compile(&clauses, &[true; 120], Limits { steps: 10_000_000, ..AMPLE });
    let ways = |each: u32| BigUint::from(each).pow(40);
    assert_eq!(dnnf.unwrap().unwrap().count(), ways(7) + ways(2) * 3u32 - ways(4) * 3u32 - 1u32);
}

/// Over 200 variables.
fn hopeless() -> Vec<Vec<i32>> {
    let mut random = Random::new(0, "hard");
    let mut literal = || (1 + random.below(200)) as i32 * [1, -1][random.below(2)];
    (0..400).map(|_| vec![literal(), literal(), literal()]).collect()
}

#[test]
fn a_cancellation_ends_the_work() {
    let cancellation = Cancellation::default();
    cancellation.cancel().unwrap();
    let work =
        || Cores::new(1, cancellation).work(|| compile(&hopeless(), &[true; 200], AMPLE).is_ok());
    assert!(catch_unwind(AssertUnwindSafe(work)).unwrap_err().is::<Cancelled>());
}

#[test]
fn each_limit_ends_the_work() {
    let clauses = hopeless();
    let outcome = |limits| compile(&clauses, &[true; 200], limits).err();
    assert_eq!(outcome(Limits { steps: 100_000, ..AMPLE }), Some(TooHard::Steps));
    assert_eq!(outcome(Limits { bytes: 100_000, ..AMPLE }), Some(TooHard::Memory));
    let dnnf = compile(&[], &[true; 3], AMPLE).unwrap().unwrap();
    let sizes = Numbering::new(dnnf.into(), |literal| u64::from(literal.value()) << 40, AMPLE);
    assert_eq!(sizes.err(), Some(TooHard::Memory));
}
