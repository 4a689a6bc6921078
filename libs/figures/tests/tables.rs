use std::process::Command;

use knobwise_column::Scalar;
use knobwise_figures::{Layout, Notation, Table};

fn table(names: &[&str], numbers: &[f64]) -> Table {
    let row = |(name, &number): (&&str, &f64)| vec![Scalar::Text((*name).into()), number.into()];
    Table {
        columns: vec!["option".into(), "mean_error".into()],
        rows: names.iter().zip(numbers.iter().cycle()).map(row).collect(),
        bold: vec![0],
        caveats: vec!["One row has no a_b.".into()],
        note: "29/30 cells.".into(),
        ..Table::default()
    }
}

fn awkward() -> Table {
    table(&["a_b", "50%", "<$x"], &[-1.23456, 20.0, 3e-9])
}

#[test]
fn latex_has_rules_a_bold_best_row_and_literal_names() {
    let expected = r"\begin{tabular}{lr}
\toprule
option & mean\_error \\
\midrule
\textbf{a\_b} & \textbf{\boldmath $-$1.235} \\
50\% & 20.000 \\
\textless{}\$x & $3.00 \times 10^{-9}$ \\
\bottomrule
\end{tabular}";
    let latex = awkward().latex();
    assert!(latex.contains(expected), "{latex}");
    assert!(latex.contains("29/30 cells.\\par\nOne row has no a\\_b.\\par\n"), "{latex}");
}

#[test]
fn markdown_has_a_bold_best_row_and_literal_names() {
    let expected = r"| option | mean\_error |
| :-- | --: |
| **a\_b** | **-1.235** |
| 50% | 20.000 |
| \<\$x | 3.00e-9 |

29/30 cells.

One row has no a\_b.
";
    assert_eq!(awkward().markdown(), expected);
    assert!(table(&["a|b\nc"], &[1.0]).markdown().contains(r"| **a\|b c** | **1** |"));
}

#[test]
fn a_column_shares_its_decimals_and_no_value_becomes_zero() {
    let shown = |numbers: &[f64]| -> Vec<String> {
        let entries = table(&vec![""; numbers.len()], numbers).entries();
        entries.into_iter().map(|mut row| row.remove(1)).collect()
    };
    assert_eq!(shown(&[1.0, 2.5, 2.5]), ["1.0", "2.5", "2.5"]);
    assert_eq!(shown(&[0.43181, 0.5, -0.0]), ["0.4318", "0.5000", "0.0000"]);
    assert_eq!(shown(&[12345.6, 23456.7, 0.0421]), ["12345.60", "23456.70", "0.04"]);
    assert_eq!(shown(&[2e-7, 3e-5, 0.5]), ["2.00e-7", "3.00e-5", "5.00e-1"]);
}

#[test]
fn chosen_digits_hold_for_every_value() {
    let shown = |notation| -> Vec<String> {
        let layout = Layout { decimals: Some(2), notation, ..Layout::default() };
        let layouts = vec![Layout::default(), layout];
        let entries = Table { layouts, ..table(&[""; 3], &[0.5, 0.009, -0.0]) }.entries();
        entries.into_iter().map(|mut row| row.remove(1)).collect()
    };
    assert_eq!(shown(Notation::Plain), ["0.50", "0.01", "0.00"]);
    assert_eq!(shown(Notation::Chance), ["0.50", "<0.01", "<0.01"]);
}

#[test]
#[ignore = "needs pdflatex"]
fn a_table_of_awkward_names_compiles() {
    let punctuation: Vec<String> =
        ('!'..='~').filter(char::is_ascii_punctuation).map(|c| format!("{c}{c}x")).collect();
    let mut names = vec!["a_b", "50%", "<$x", r"\input{none}", "Größe ≤ 5 → µs", "two\n\nlines"];
    names.extend(punctuation.iter().map(String::as_str));
    let folder = tempfile::tempdir().unwrap();
    let document = r"\documentclass{article}\usepackage{booktabs}
        \begin{document}\input{table}\input{long}\end{document}";
    std::fs::write(folder.path().join("paper.tex"), document).unwrap();
    std::fs::write(folder.path().join("table.tex"), table(&names, &[-3e-9, 1.5]).latex()).unwrap();
    let long = table(&names.repeat(3), &[-3e-9, 1.5]).latex();
    std::fs::write(folder.path().join("long.tex"), long).unwrap();
    let run = Command::new("pdflatex")
        .args(["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"])
        .current_dir(&folder)
        .output()
        .expect("pdflatex is on the PATH");
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stdout));
}
