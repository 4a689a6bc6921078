//! What is proposed: valid points, each once, in an order that only the seed and the trials decide.

use std::collections::HashSet;

use knobwise_search::{Method, Reason};

use super::*;

fn distinct(proposals: &[Proposal]) -> usize {
    proposals.iter().map(|proposal| format!("{:?}", proposal.point)).collect::<HashSet<_>>().len()
}

#[test]
fn a_small_space_is_used_up_without_a_repeat() {
    for method in [Method::Model, Method::Random] {
        let settings = Settings { method, ..seeded(1) };
        let whole = Dimension::Range { low: 1.0, high: 9.0, is_whole: true, is_log: true };
        let space = free(vec![whole, Dimension::Categorical(4)], settings);
        for mut search in [grid(&[9, 4], settings), space] {
            let proposals = run(&mut search, 50, |point| Outcome::value(bowl(point, 2.0)));
            assert_eq!((proposals.len(), distinct(&proposals)), (36, 36));
            assert_eq!(best_value(&search), 0.0);
        }
    }
}

#[test]
fn a_repeated_row_is_proposed_once() {
    let rows = [[Some(0.0)], [None], [Some(0.0)], [Some(1.0)], [None]];
    let table = Table::new(vec![Dimension::Categorical(2)], rows).unwrap();
    let mut search = Search::new(Candidates::Table(table), seeded(0)).unwrap();
    let proposals = run(&mut search, 5, |_| Outcome::value(1.0));
    assert_eq!((proposals.len(), distinct(&proposals)), (3, 3));
    assert!(proposals.iter().all(|proposal| proposal.point == rows[proposal.row.unwrap()]));
}

/// A journal, a checkpoint that only journal 2 has, and a cache that must exceed the checkpoint.
struct Database([Dimension; 3]);

fn is_valid(point: &Point) -> bool {
    (point[0] == Some(2.0)) == point[1].is_some() && point[1] < point[2]
}

impl Space for Database {
    fn dimensions(&self) -> &[Dimension] {
        &self.0
    }

    fn draw(&self, random: &mut Random) -> Option<Point> {
        self.repair(self.0.iter().map(|kind| Some(kind.draw(random))).collect(), 0, random)
    }

    fn repair(&self, mut point: Point, _: usize, random: &mut Random) -> Option<Point> {
        let checkpoint = point[1].unwrap_or_else(|| self.0[1].draw(random));
        point[1] = (point[0] == Some(2.0)).then_some(checkpoint);
        is_valid(&point).then_some(point)
    }
}

#[test]
fn conditions_and_constraints_hold_in_a_space_too_large_to_list() {
    let size = Dimension::Range { low: 1.0, high: 1e12, is_whole: true, is_log: true };
    let space = Database([Dimension::Categorical(3), size.clone(), size]);
    let mut search = Search::new(Candidates::Space(Box::new(space)), seeded(2)).unwrap();
    let proposals = run(&mut search, 50, |point| {
        let checkpoint = if point[1].is_nan() { 5.0 } else { (libm::log10(point[1]) - 6.0).abs() };
        Outcome::value(1.0 + 2.0 * checkpoint + libm::log10(point[2]))
    });
    assert_eq!(distinct(&proposals), 50);
    assert!(proposals.iter().all(|proposal| is_valid(&proposal.point)));
    assert!(best_value(&search) < 7.5, "{}", best_value(&search));
}

#[test]
fn a_search_that_is_told_the_same_trials_goes_on_alike() {
    let measure = |point: &[f64]| match point[0] {
        6.0 => Outcome::Failed,
        _ => Outcome::value(1.0 + bowl(point, 3.0)),
    };
    let start = |seed| grid(&[6, 6, 6], Settings { is_noisy: true, ..seeded(seed) });
    let (mut whole, mut resumed) = (start(3), start(3));
    let proposals = run(&mut whole, 30, measure);
    for trial in &whole.trials()[..17] {
        resumed.tell(&trial.point, trial.outcome.clone()).unwrap();
        resumed.best();
    }
    assert_eq!(run(&mut resumed, 13, measure), proposals[17..]);
    assert_ne!(run(&mut start(4), 30, measure), proposals);
}

#[test]
fn a_long_search_is_the_same_on_two_cores_and_when_resumed() {
    let measure = |point: &[f64]| Outcome::value(1.0 + bowl(point, 3.0));
    let start = || grid(&[6, 6, 6], seeded(8));
    let (mut whole, mut resumed) = (start(), start());
    let cores = knobwise_cores::Cores::new(2, Default::default());
    let (proposals, _) = cores.work(|| run(&mut whole, 112, measure));
    for trial in &whole.trials()[..105] {
        resumed.tell(&trial.point, trial.outcome.clone()).unwrap();
    }
    assert_eq!(run(&mut resumed, 7, measure), proposals[105..]);
}

#[test]
fn points_that_are_still_out_are_not_proposed_again() {
    let mut search = grid(&[5, 5], seeded(5));
    let mut proposals = run(&mut search, 12, |point| Outcome::value(bowl(point, 2.0)));
    proposals.extend(std::iter::from_fn(|| search.ask()));
    assert_eq!((proposals.len(), distinct(&proposals)), (25, 25));
}

#[test]
fn proposals_give_their_reasons() {
    let mut search = grid(&[8, 8, 8], seeded(6));
    let proposals = run(&mut search, 40, |point| Outcome::value(10.0 + bowl(point, 3.0)));
    let (cover, later) = proposals.split_at(10);
    assert!(cover.iter().all(|p| p.reason == Reason::Cover && p.predicted.is_empty()));
    assert!(later.iter().all(|p| p.reason != Reason::Cover && p.predicted.len() == 1));
    let trial = search.best().unwrap();
    for reason in [Reason::Improve, Reason::Explore, Reason::Challenge { trial }] {
        assert!(later.iter().any(|proposal| proposal.reason == reason), "{reason}");
    }
    let last = &proposals[39];
    let error = last.predicted[0] / (10.0 + bowl(&numbers(&last.point), 3.0)) - 1.0;
    assert!(error.abs() < 0.1, "{error}");
}

/// Stored searches are resumed by running them again, so a change here needs a new method version.
#[test]
fn the_sequence_is_pinned() {
    let mut search = grid(&[7, 5, 2, 9], seeded(7));
    let proposals = run(&mut search, 20, |point| Outcome::value(1.0 + bowl(point, 2.2)));
    let rows: Vec<usize> = proposals.iter().map(|proposal| proposal.row.unwrap()).collect();
    assert_eq!(rows[..10], [258, 567, 66, 368, 578, 320, 112, 539, 324, 100]);
    assert_eq!(rows[10..], [37, 99, 154, 91, 263, 75, 9, 118, 136, 290]);
    assert_eq!(proposals[19].predicted, [9.678709922799854]);
}
