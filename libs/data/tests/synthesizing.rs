//! Made-up measurements are what they claim to be.

use itertools::Itertools;
use knobwise_data::{Data, Planting, RandomTerms, Result, SYSTEMS, Synthesis, System};
use knobwise_expr::Expr;
use knobwise_wording::Message;

fn synthesis(formula: Expr) -> Synthesis {
    Synthesis { target: "time".into(), formula, noise: 0.0, clamp: true, seed: 0 }
}

fn measure(model: &Data, synthesis: &Synthesis) -> Result<(Data, Vec<Message>)> {
    synthesis.run(
        model.space().clone(),
        model.encoding().clone(),
        &model.space().enumerate().unwrap(),
    )
}

fn model(text: &str) -> Data {
    let model = knobwise_space::FeatureModel::read(text.as_bytes()).unwrap();
    knobwise_data::Load::default().run(Some(&model), Vec::new()).unwrap().0
}

fn values(data: &Data) -> &[f64] {
    &data.target().unwrap().values
}

fn bell(system: &str) -> Data {
    let system = System::named(system).unwrap();
    measure(&system.data(), &synthesis(system.formula("bell").unwrap())).unwrap().0
}

fn planting(seed: u64) -> Planting {
    Planting { subgroups: 2, conditions: 1..=4, share: 0.05..=0.3, width: 0.1, shuffle: true, seed }
}

/// The standardised moment of the given order.
fn moment(values: &[f64], order: i32) -> f64 {
    let mean = |of: &dyn Fn(f64) -> f64| {
        values.iter().map(|&value| of(value)).sum::<f64>() / values.len() as f64
    };
    let centre = mean(&|value| value);
    mean(&|value| (value - centre).powi(order))
        / mean(&|value| (value - centre).powi(2)).sqrt().powi(order)
}

#[test]
fn only_what_noise_takes_to_zero_or_less_is_raised() {
    let model = model("options: [{B: mandatory}, D, G, a, b, c]");
    let formula = synthesis(Expr::parse("5 + 3*B - 9*D + 2*G").unwrap());
    let (data, notes) = measure(&model, &formula).unwrap();
    assert_eq!(values(&data).iter().step_by(8).collect::<Vec<_>>(), [&8.0, &10.0, &-1.0, &1.0]);
    assert!(notes.is_empty());

    let noisy = Synthesis { noise: 2.0, ..formula };
    let (raised, notes) = measure(&model, &noisy).unwrap();
    let (raw, _) = measure(&model, &Synthesis { clamp: false, ..noisy }).unwrap();
    assert!(notes[0].fact.starts_with("raised "));
    for (row, exact) in values(&data).iter().enumerate() {
        let (raised, raw) = (values(&raised)[row], values(&raw)[row]);
        assert!(if *exact > 0.0 && raw <= 0.0 { raised > 0.0 } else { raised == raw });
    }
}

#[test]
fn a_formula_sees_values_members_and_texts() {
    let model =
        model("options: {ref: {mandatory: true, alternative: [ref_1, ref_5]}, GC mode: [a, b]}");
    let run = |text| measure(&model, &synthesis(Expr::parse(text).unwrap()));
    assert_eq!(
        values(&run("ref + 10*ref_5 + 100*(`GC mode` == 'b')").unwrap().0),
        [1.0, 101.0, 15.0, 115.0]
    );
    for (text, expected) in [("1 / (ref - 5)", "at (ref == 5)"), ("reff", "did you mean `ref`")] {
        let message = run(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn noise_has_the_size_asked_for() {
    let model = SYSTEMS[1].data();
    let noisy = |seed| {
        measure(&model, &Synthesis { noise: 0.05, seed, ..synthesis(Expr::Number(200.0)) })
            .unwrap()
            .0
    };
    let squares: f64 = values(&noisy(1)).iter().map(|value| (value - 200.0).powi(2)).sum();
    assert!(((squares / 6900.0).sqrt() - 10.0).abs() < 0.3);
    assert_eq!(noisy(1).to_bytes(), noisy(1).to_bytes());
    assert_ne!(noisy(1).to_bytes(), noisy(2).to_bytes());
}

#[test]
fn the_six_systems_have_the_published_structure() {
    let structure = |system: &System| {
        let data = system.data();
        let (numeric, binary): (Vec<_>, Vec<_>) =
            data.space().options().iter().partition(|option| option.is_numeric());
        (
            binary.len(),
            numeric.len(),
            data.space().enumerate().unwrap().len(),
            system.properties.len(),
        )
    };
    let published = [
        (3, 3, 1344, 4),
        (0, 3, 6900, 4),
        (5, 1, 352, 4),
        (7, 1, 72, 3),
        (7, 1, 80, 3),
        (11, 2, 1400, 3),
    ];
    assert_eq!(SYSTEMS.iter().map(structure).collect_vec(), published);
}

#[test]
fn each_property_has_the_shape_of_its_name() {
    for (system, (name, _)) in SYSTEMS
        .iter()
        .flat_map(|system| system.properties.iter().map(move |property| (system, property)))
    {
        let data = measure(&system.data(), &synthesis(system.formula(name).unwrap())).unwrap().0;
        let sorted = values(&data).iter().copied().sorted_by(f64::total_cmp).collect_vec();
        let range = sorted[sorted.len() - 1] - sorted[0];
        let gaps = sorted
            .iter()
            .tuple_windows()
            .map(|(low, high)| (high - low) / range)
            .filter(|&gap| gap > 0.05)
            .collect_vec();
        let (skew, kurtosis) = (moment(&sorted, 3), moment(&sorted, 4));
        let fits = match *name {
            "bell" => skew.abs() < 0.2 && (2.3..3.2).contains(&kurtosis),
            "bell_tailed" => (0.2..0.9).contains(&skew) && (2.5..4.0).contains(&kurtosis),
            "bulks" => gaps.len() >= 3,
            "dumbbell" => gaps.len() == 1 && gaps[0] > 0.5 && kurtosis < 1.2,
            _ => skew > 1.2,
        };
        assert!(sorted[0] > 0.0, "{} {name} has values that no time could be", system.name);
        assert!(fits, "{} {name}: {skew} {kurtosis} {gaps:?}", system.name);
    }
}

#[test]
fn random_formulas_have_the_terms_asked_for_and_each_term_matters() {
    let model = model(
        "options: [a, {b: {mandatory: true, alternative: [x, y]}, n: [0, 5, 4000], c: [p, q, r]}]",
    );
    let rows = model.space().enumerate().unwrap();
    let draw = |interactions, seed| {
        RandomTerms { terms: Some(3), interactions: Some(interactions), order: 3, seed }
            .formula(model.space(), &rows)
    };
    for seed in 0..20 {
        let formula = draw(5, seed).unwrap();
        assert_eq!(Expr::parse(&formula.to_string()).unwrap(), formula);
        let terms = &formula.operands()[1..];
        assert_eq!(
            terms.iter().map(|term| term.operands().len() > 2).collect_vec(),
            [[false; 3].to_vec(), [true; 5].to_vec()].concat()
        );
        for &term in terms {
            let (data, _) =
                measure(&model, &Synthesis { clamp: false, ..synthesis(term.clone()) }).unwrap();
            let largest = values(&data).iter().copied().fold(0.0, f64::max);
            assert!((2.0..51.0).contains(&largest), "{term}");
        }
    }
    assert!(draw(1000, 0).unwrap_err().to_string().contains("lower it, or raise `order`"));
}

#[test]
fn planted_subgroups_are_their_rules_and_span_a_tenth_of_the_range() {
    let data = bell("dataset-6");
    let range = |values: &mut dyn Iterator<Item = f64>| {
        values.minmax().into_option().map(|(low, high)| high - low).unwrap()
    };
    let whole = range(&mut values(&data).iter().copied());
    for seed in 0..20 {
        let planted =
            Data::from_bytes(&planting(seed).run(&data, Default::default()).unwrap().to_bytes())
                .unwrap();
        assert_eq!(planted.planted().len(), 2);
        assert!(planted.planted().iter().flat_map(|subgroup| &subgroup.members).all_unique());
        for subgroup in planted.planted() {
            assert_eq!(subgroup.members, data.space().filter(&subgroup.rule, data.rows()).unwrap());
            assert!((70..=420).contains(&subgroup.members.len()));
            let width =
                range(&mut subgroup.members.iter().map(|&row| values(&planted)[row as usize]));
            assert!((width / whole - 0.1).abs() < 1e-9);
        }
    }
}

#[test]
fn planting_keeps_the_other_rows_unless_it_shuffles_and_refuses_the_impossible() {
    let data = bell("dataset-3");
    let planted = Planting { subgroups: 1, shuffle: false, ..planting(0) }
        .run(&data, Default::default())
        .unwrap();
    let changed = values(&data).iter().zip(values(&planted)).positions(|(old, new)| old != new);
    assert_eq!(changed.map(|row| row as u32).collect_vec(), planted.planted()[0].members);
    assert!(
        Planting { subgroups: 30, ..planting(0) }
            .run(&data, Default::default())
            .unwrap_err()
            .to_string()
            .contains("found no rule")
    );
}
