use knobwise_column::Scalar;
use knobwise_figures::*;
use knobwise_numeric::Random;

fn levels(label: &str, names: &[&str], codes: impl IntoIterator<Item = usize>) -> Levels {
    let names = names.iter().map(|name| (*name).to_owned()).collect();
    Levels { label: label.into(), names, codes: codes.into_iter().collect(), ordered: false }
}

fn numbers(label: &str, values: &[f64]) -> Numbers {
    Numbers { label: label.into(), values: values.to_vec(), ..Numbers::default() }
}

fn chart(geometry: Geometry) -> Chart {
    Chart { geometry, colour: None, facet: None, free: (false, false) }
}

fn boxes(groups: Levels, values: Numbers) -> Chart {
    chart(Geometry::Groups { shape: Shape::Box, groups, values, horizontal: false })
}

fn every_geometry(groups: &Levels, values: &Numbers, horizontal: bool) -> Vec<Geometry> {
    let shapes = [Shape::Box, Shape::Violin, Shape::Bar(Band::Interval), Shape::Dot(Band::Range)];
    let (groups, values) = (|| groups.clone(), || values.clone());
    let mut all = shapes
        .map(|shape| Geometry::Groups { shape, groups: groups(), values: values(), horizontal })
        .to_vec();
    all.extend([
        Geometry::Line { x: Position::Levels(groups()), y: values(), band: Band::Interval },
        Geometry::Line { x: Position::Numbers(values()), y: values(), band: Band::Quartiles },
        Geometry::Scatter { x: values(), y: values(), diagonal: horizontal },
        Geometry::Histogram { values: values() },
        Geometry::Heat { x: groups(), y: groups(), values: values() },
    ]);
    all
}

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| node.text().map(str::to_owned)).collect()
}

#[test]
fn the_data_of_a_box_are_its_quartiles_and_whiskers() {
    let values = numbers("error", &[1.0, 2.0, 3.0, 4.0, 100.0]);
    let table = boxes(levels("method", &["a"], [0; 5]), values).figure().unwrap().data();
    assert_eq!(table.columns, ["method", "n", "whisker_low", "q1", "median", "q3", "whisker_high"]);
    assert_eq!(table.entries(), [["a", "5", "1", "2", "3", "4", "4"]]);
}

#[test]
fn each_series_of_a_histogram_adds_up_to_a_hundred_percent() {
    let mut chart = chart(Geometry::Histogram { values: numbers("time", &[1.0, 2.0, 9.0, 9.0]) });
    chart.colour = Some(levels("rows", &["all", "some"], [0, 0, 0, 1]));
    let table = chart.figure().unwrap().data();
    let percent = |row: &Vec<Scalar>| if let Scalar::Float(value) = row[3] { value } else { 0.0 };
    assert!((table.rows.iter().map(percent).sum::<f64>() - 200.0).abs() < 1e-9);
    assert_eq!(table.entries().last().unwrap()[3], "100.00");
}

#[test]
fn names_stay_text() {
    let names = ["<b>&amp;", "$a_b$", r"\$x\", "50%"];
    let mut figure =
        boxes(levels("\"'", &names, 0..4), numbers("a\u{1}b", &[1.0; 4])).figure().unwrap();
    figure.title = "</svg><script>".into();
    let texts = texts(&figure.svg());
    for name in names.into_iter().chain(["\"'", "a b", "</svg><script>"]) {
        assert!(texts.iter().any(|text| text == name), "{name} is not in {texts:?}");
    }
}

#[test]
fn all_formats_are_the_same_every_time() {
    let figure =
        boxes(levels("method", &["a"], [0; 2]), numbers("y", &[1.0, 2.0])).figure().unwrap();
    let (pdf, png) = (figure.pdf().unwrap(), figure.png().unwrap());
    assert!(pdf.starts_with(b"%PDF") && png.starts_with(b"\x89PNG"));
    assert_eq!((pdf, png), (figure.pdf().unwrap(), figure.png().unwrap()));
}

#[test]
fn a_log_axis_says_what_it_cannot_show() {
    let on_log_axis = |values: [f64; 3]| {
        let values = Numbers { log: true, ..numbers("time", &values) };
        boxes(levels("method", &["a"], [0; 3]), values).figure()
    };
    let notes = on_log_axis([0.0, 1.0, 10.0]).unwrap().notes;
    assert_eq!(notes[1], "1 of 3 values are too low for a log axis.");
    assert!(on_log_axis([0.0; 3]).unwrap_err().to_string().contains("remove `log`"));
}

#[test]
fn a_log_axis_says_so_once_and_the_data_keep_their_names() {
    for (label, title) in [("time", "time, log scale"), ("time (log)", "time (log)")] {
        let values = Numbers { log: true, ..numbers(label, &[1.0, 100.0]) };
        let (x, y) = (values.clone(), values);
        let figure = chart(Geometry::Scatter { x, y, diagonal: false }).figure().unwrap();
        assert_eq!(texts(&figure.svg()).iter().filter(|text| *text == title).count(), 2);
        assert_eq!(figure.data().columns[0], label);
    }
}

#[test]
fn no_two_lines_look_alike_in_grey() {
    let (x, y) =
        (levels("size", &["a", "b"], (0..48).map(|row| row % 2)), numbers("y", &[1.0; 48]));
    let mut chart = chart(Geometry::Line { x: Position::Levels(x), y, band: Band::None });
    chart.colour = Some(levels("method", &["m"; 24], (0..48).map(|row| row / 2)));
    let svg = chart.figure().unwrap().svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    // The legend comes first, with a marker after each line.
    let lines = document.descendants().filter(|node| node.attribute("stroke-width") == Some("1.7"));
    let looks = lines.take(24).map(|line| {
        let outline = line.next_sibling_element().unwrap().attribute("d").unwrap_or_default();
        let words = outline.split(['M', 'L', 'Z', ' ']);
        let numbers: Vec<f64> = words.filter_map(|word| word.parse().ok()).collect();
        let turn = |(from, to): (&f64, &f64)| ((to - from) / 3.0).round() as i32;
        let shape: Vec<i32> = numbers.iter().zip(numbers.iter().skip(2)).map(turn).collect();
        (line.attribute("stroke-dasharray"), shape)
    });
    assert_eq!(looks.collect::<std::collections::BTreeSet<_>>().len(), 24);
}

#[test]
fn a_heat_map_shows_every_number_or_says_that_it_shows_none() {
    let shown = |columns: usize| {
        let (x, y) =
            (levels("x", &vec!["c"; columns], 0..columns), levels("y", &["r"], vec![0; columns]));
        let values =
            Numbers { limits: Some((-1e5, 0.0)), ..numbers("time", &vec![-54321.0; columns]) };
        let mut figure = chart(Geometry::Heat { x, y, values }).figure().unwrap();
        figure.width = Some(340.0);
        let texts = texts(&figure.svg());
        (texts.iter().filter(|text| *text == "−54321").count(), figure.notes.concat())
    };
    assert_eq!(shown(40), (40, String::new()));
    assert_eq!(shown(41), (0, "With over 40 columns, the tiles show no numbers.".into()));
}

#[test]
fn too_many_categories_are_refused() {
    let names: Vec<String> = (0..500).map(|name| name.to_string()).collect();
    let groups = Levels { label: "seed".into(), names, codes: (0..500).collect(), ordered: true };
    let error = boxes(groups, numbers("y", &[1.0; 500])).figure().unwrap_err();
    assert!(error.to_string().starts_with("`seed` has 500 values"), "{error}");
}

#[test]
fn any_values_and_names_are_drawn_inside_the_picture() {
    const VALUES: [f64; 9] = [1.0, 0.0, 1.0 + 1e-15, 0.5, 1e-300, -7.0, 3e-9, 1e90, -1e90];
    let long = "a long name ".repeat(40);
    let mut random = Random::new(0, "figures");
    for _ in 0..60 {
        let (count, first) = (1 + random.below(12), random.below(VALUES.len()));
        let pool = &VALUES[first..=first + random.below(VALUES.len() - first)];
        let values: Vec<f64> = (0..count).map(|_| pool[random.below(pool.len())]).collect();
        let values = Numbers { log: random.below(2) == 0, ..numbers("value", &values) };
        let [groups, colour, facet] = [(); 3].map(|()| {
            levels("group", &["", "b", long.as_str()], (0..count).map(|_| random.below(3)))
        });
        for geometry in every_geometry(&groups, &values, random.below(2) == 0) {
            let free = (random.below(2) == 0, random.below(2) == 0);
            let chart =
                Chart { geometry, colour: Some(colour.clone()), facet: Some(facet.clone()), free };
            let Ok(mut figure) = chart.figure() else {
                assert!(values.log, "{chart:?}");
                continue;
            };
            figure.width = [None, Some(340.0)][random.below(2)];
            let svg = figure.svg();
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{chart:?}");
            let document = roxmltree::Document::parse(&svg).unwrap();
            let number =
                |node: roxmltree::Node, name| node.attribute(name).unwrap().parse::<f64>().unwrap();
            let root = document.root_element();
            for text in root.children().filter(|node| node.has_tag_name("text")) {
                assert!((0.0..number(root, "width")).contains(&number(text, "x")), "{chart:?}");
                assert!((0.0..number(root, "height")).contains(&number(text, "y")), "{chart:?}");
            }
        }
    }
}
