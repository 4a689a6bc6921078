//! Covering arrays and coverage, checked by brute force and by a SAT solver that reads the clauses itself.

use std::collections::BTreeSet;

use batsat::{BasicSolver, Lit, SolverInterface, lbool};
use itertools::Itertools;
use knobwise_expr::Value;
use knobwise_numeric::Random;
use knobwise_space::{Column, Configurations, Coverage, Covering, Entries, Size};

use crate::brute_force::distinct;
use crate::properties::for_each_sampler;
use crate::published::{shared, system};
use crate::{shown, size, space, whole};

fn quick(t: usize, coverage: Coverage, seed: u64) -> Covering<'static> {
    Covering { effort: 0.003, seed, ..Covering::new(t, coverage) }
}

fn combinations<'a>(
    rows: impl IntoIterator<Item = &'a [u32]>,
    columns: &[Column],
    t: usize,
    coverage: Coverage,
) -> BTreeSet<Vec<(usize, u32)>> {
    let values = |row: &[u32]| {
        let selected = |(at, column): (usize, &Column)| match column.entries {
            Entries::Numbers(_) => Some((at, row[column.position])),
            _ => (column.value(row[column.position]) == Value::Number(1.0)).then_some((at, 1)),
        };
        match coverage {
            Coverage::All => row.iter().copied().enumerate().collect_vec(),
            Coverage::Selected => columns.iter().enumerate().filter_map(selected).collect(),
        }
    };
    rows.into_iter().flat_map(|row| values(row).into_iter().combinations(t)).collect()
}

#[test]
fn arrays_extensions_and_tallies_agree_with_brute_force() {
    for_each_sampler(|sampler, valid, columns, seed| {
        for (t, coverage) in itertools::iproduct!(1..=3, [Coverage::All, Coverage::Selected]) {
            let held = |sets: &[&Configurations]| {
                combinations(sets.iter().flat_map(|rows| rows.iter()), columns, t, coverage)
            };
            let (all, request) = (held(&[valid]), quick(t, coverage, seed));
            let rows = sampler.covering(request).unwrap().rows;
            assert!(distinct(rows.iter()).is_subset(&distinct(valid.iter())), "seed {seed}");
            assert_eq!(held(&[&rows]), all, "seed {seed}");
            if valid.len() < 4 || all.is_empty() {
                continue;
            }

            let old = sampler.random(Size::rows(2), seed).unwrap().rows;
            let given = &[(sampler.space(), &old)];
            let (tally, _) = sampler.coverage(t, coverage, given).unwrap();
            assert_eq!(tally.covered, held(&[&old]).len() as u64, "seed {seed}");
            assert_eq!(tally.combinations, all.len() as u64, "seed {seed}");
            let new = sampler.covering(Covering { given, ..request }).unwrap().rows;
            assert_eq!(held(&[&old, &new]), all, "seed {seed}");

            for count in [1, rows.len().min(valid.len() - 2), valid.len() - 2] {
                let size = Some(Size::rows(count));
                let new = sampler.covering(Covering { given, size, ..request }).unwrap();
                let both = distinct(old.iter().chain(new.rows.iter()));
                assert!(both.is_subset(&distinct(valid.iter())), "seed {seed}");
                assert_eq!((new.rows.len(), both.len()), (count, count + 2), "seed {seed}");
                let covered = held(&[&old, &new.rows]).len();
                let stated = format!("{covered} of the {} ", all.len());
                let notes = new.notes.iter().map(|note| &note.fact).collect_vec();
                match covered == all.len() {
                    true => assert!(notes.is_empty(), "seed {seed}: {notes:?}"),
                    false => assert!(notes[0].starts_with(&stated), "seed {seed}: {notes:?}"),
                }
            }
            let size = Some(Size::rows(valid.len() - 1));
            let error = sampler.covering(Covering { given, size, ..request }).unwrap_err();
            assert!(error.to_string().contains("besides the given rows"), "{error}");
        }
    });
}

/// A DIMACS file, as a solver of its own sees it.
struct Judge {
    solver: BasicSolver,
    /// Each variable off, then on.
    literals: Vec<Lit>,
}

impl Judge {
    fn new(dimacs: &str) -> Self {
        let (mut solver, mut literals) = (BasicSolver::default(), Vec::new());
        for words in dimacs.lines().map(|line| line.split_whitespace().collect_vec()) {
            match words[..] {
                [] | ["c", ..] => {}
                ["p", _, variables, _] => {
                    let variables =
                        (0..variables.parse().unwrap()).map(|_| solver.new_var_default());
                    literals.extend(
                        variables.flat_map(|own| [false, true].map(|on| Lit::new(own, on))),
                    );
                }
                _ => {
                    let numbers = words.iter().map(|word| word.parse::<isize>().unwrap());
                    let literal =
                        |own: isize| literals[2 * own.unsigned_abs() - 1 - usize::from(own < 0)];
                    solver.add_clause_reuse(
                        &mut numbers.filter(|&own| own != 0).map(literal).collect(),
                    );
                }
            }
        }
        Self { solver, literals }
    }

    fn allows(&mut self, values: &[usize]) -> bool {
        let assumed = values.iter().map(|&value| self.literals[value]).collect_vec();
        self.solver.solve_limited(&assumed) == lbool::TRUE
    }

    /// That each row is valid, and that no valid row has `t` values which none of `rows` has.
    fn confirm(&mut self, rows: &Configurations, t: usize) {
        let mut holders = vec![vec![0u64; rows.len().div_ceil(64)]; self.literals.len()];
        for (index, row) in rows.iter().enumerate() {
            let values = row.iter().enumerate().map(|(at, &on)| 2 * at + on as usize).collect_vec();
            assert!(2 * values.len() == self.literals.len() && self.allows(&values), "row {index}");
            values.iter().for_each(|&value| holders[value][index / 64] |= 1 << (index % 64));
        }
        let all = (0..self.literals.len()).collect_vec();
        self.extend(&mut Vec::new(), &vec![u64::MAX; holders[0].len()], &all, &holders, t);
    }

    fn extend(
        &mut self,
        chosen: &mut Vec<usize>,
        rows: &[u64],
        open: &[usize],
        holders: &[Vec<u64>],
        t: usize,
    ) {
        let both =
            |value: usize| rows.iter().zip(&holders[value]).map(|(left, right)| left & right);
        let (held, lacking): (Vec<usize>, Vec<usize>) =
            open.iter().partition(|&&value| both(value).any(|word| word != 0));
        for value in lacking {
            assert!(!self.allows(&[&chosen[..], &[value]].concat()), "{chosen:?} with {value}");
        }
        for (at, &value) in held.iter().enumerate().filter(|_| t > 1) {
            chosen.push(value);
            self.extend(chosen, &both(value).collect_vec(), &held[at + 1..], holders, t - 1);
            chosen.pop();
        }
    }
}

#[test]
fn a_solver_confirms_arrays_under_random_clauses() {
    for seed in 0..40 {
        let mut random = Random::new(seed, "clauses");
        // Implications force and equate options. Long clauses hide what is impossible from propagation.
        let (variables, short, long) = [(40, 30, 10), (30, 8, 70), (60, 0, 235)][seed as usize % 3];
        let mut dimacs = format!("p cnf {variables} {}\n", short + long);
        for length in std::iter::repeat_n(2, short).chain(std::iter::repeat_n(3, long)) {
            for _ in 0..length {
                dimacs +=
                    &format!("{}{} ", ["", "-"][random.below(2)], 1 + random.below(variables));
            }
            dimacs += "0\n";
        }
        let (mut judge, t) =
            (Judge::new(&dimacs), if variables < 60 { 2 + seed as usize % 2 } else { 2 });
        if judge.allows(&[]) {
            let request = Covering { effort: 0.1, ..quick(t, Coverage::All, seed) };
            judge.confirm(&whole(&space(&dimacs)).covering(request).unwrap().rows, t);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_solver_confirms_arrays_of_real_models_that_are_no_larger_than_the_published() {
    let published = std::fs::read_to_string(shared("expected/covering-sizes.csv")).unwrap();
    for line in published.lines().skip(1) {
        let (file, t, _, mean, _) = line.split(',').collect_tuple().unwrap();
        let (t, mean): (usize, f64) = (t.parse().unwrap(), mean.parse().unwrap());
        // Confirming billions of triples takes minutes.
        if t == 2 || mean < 150.0 {
            let dimacs = std::fs::read_to_string(shared("data").join(file)).unwrap();
            let array = whole(&space(&dimacs)).covering(Covering::new(t, Coverage::All)).unwrap();
            Judge::new(&dimacs).confirm(&array.rows, t);
            assert!(array.rows.len() as f64 <= mean, "{line}: {}", array.rows.len());
        }
    }
    let selected = Covering::new(3, Coverage::Selected);
    assert_eq!(whole(&system("LLVM")).covering(selected).unwrap().rows.len(), 1);
}

fn free(options: usize, levels: usize) -> knobwise_space::Space {
    let option = |index| format!("o{index}x: [{}]", (1..=levels).join(", "));
    space(&format!("options: {{{}}}", (0..options).map(option).join(", ")))
}

#[test]
fn the_search_reaches_sizes_that_are_known_to_be_least() {
    for (options, levels, t, least) in [(4, 3, 2, 9), (35, 2, 2, 8), (11, 2, 3, 12), (5, 4, 2, 16)]
    {
        let array = whole(&free(options, levels)).covering(Covering::new(t, Coverage::All));
        assert_eq!(array.unwrap().rows.len(), least, "{options} options of {levels} values");
    }
}

#[test]
fn a_size_is_used_as_well_as_it_can_be() {
    // No pair stands twice in any six rows of the orthogonal array of nine.
    let (space, size) = (free(4, 3), Some(size("6")));
    let sample = whole(&space).covering(Covering { size, ..Covering::new(2, Coverage::All) });
    assert!(sample.unwrap().notes[0].fact.starts_with("36 of the 54 "));
}

#[test]
fn rows_of_another_model_cover_what_they_share_with_this_one() {
    let earlier = space("options: {gone: [p, q], n: [1, 2, 3], a: optional}");
    let later = space(
        "options: {a: optional, new: optional, n: [1, 2], core: mandatory}\nconstraints: [a => n == 1]",
    );
    let rows = earlier.enumerate().unwrap();
    let given = &[(&earlier, &rows)];
    let (tally, notes) = whole(&later).coverage(2, Coverage::All, given).unwrap();
    // All but the four pairs of `new` with each of `a` and `n`, and the two with `core`.
    assert_eq!((tally.covered, tally.combinations), (7, 17));
    assert!(notes[0].fact.contains("lack 2 of") && notes[1].fact.starts_with("6 of the 12 given"));
    let new = whole(&later).covering(Covering { given, ..quick(1, Coverage::All, 0) }).unwrap();
    assert_eq!(new.rows.len(), 2);

    let other = space("options: [x]");
    let error = whole(&other).coverage(2, Coverage::All, given).unwrap_err();
    assert!(error.to_string().contains("none of the sampled options"));
}

#[test]
fn a_range_counts_by_its_ends_and_middle_alone() {
    let space = space("options: {r: {low: 0.0, high: 1.0}, a: optional}");
    let (sampler, request) = (whole(&space), Covering::new(2, Coverage::All));
    let between = sampler.random(size("5"), 0).unwrap().rows;
    let given = &[(&space, &between)];
    assert_eq!(sampler.coverage(2, Coverage::All, given).unwrap().0.covered, 0);
    let rows = sampler.covering(Covering { given, ..request }).unwrap().rows;
    let expected = ["0.0 0", "0.0 1", "0.5 0", "0.5 1", "1.0 0", "1.0 1"];
    assert_eq!(shown(&space, &rows).into_iter().sorted().collect_vec(), expected);
    let many = sampler.covering(Covering { size: Some(size("40")), ..request }).unwrap().rows;
    assert_eq!(distinct(many.iter()).len(), 40);
    assert_eq!(sampler.coverage(2, Coverage::All, &[(&space, &many)]).unwrap().0.covered, 6);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    for (options, levels, t, fact) in
        [(200, 2, 5, "fewer than 5 values"), (3, 300, 3, "or more rows")]
    {
        let error = whole(&free(options, levels)).covering(Covering::new(t, Coverage::All));
        assert!(error.unwrap_err().to_string().contains(fact), "{fact}");
    }
}
