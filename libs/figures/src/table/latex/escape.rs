//! Text and numbers as LaTeX prints them.

pub(super) fn number(text: &str) -> String {
    match text.split_once('e') {
        Some((digits, power)) => format!("${digits} \\times 10^{{{power}}}$"),
        None => text.replace('-', "$-$").replace('<', "$<$"),
    }
}

pub(super) fn escape(text: &str) -> String {
    let mut out = String::new();
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => out.extend(['\\', letter]),
            // At the start of a row, the line break before it would take these as its options.
            '[' | '*' => out.extend(['{', letter, '}']),
            // Pairs of these join into dashes and quotation marks.
            '-' | ',' if letters.peek() == Some(&letter) => out.extend([letter, '{', '}']),
            _ if letter.is_control() => out.push(' '),
            _ => match command(letter) {
                Some(command) => out.push_str(command),
                None => out.push(letter),
            },
        }
    }
    out
}

fn command(letter: char) -> Option<&'static str> {
    Some(match letter {
        '\\' => r"\textbackslash{}",
        '^' => r"\textasciicircum{}",
        '~' => r"\textasciitilde{}",
        '<' => r"\textless{}",
        '>' => r"\textgreater{}",
        '|' => r"\textbar{}",
        '`' => r"\textasciigrave{}",
        '\'' => r"\textquotesingle{}",
        // The default text font has no straight double quote.
        '"' => r"\texttt{\char34}",
        '≤' => r"\ensuremath{\leq}",
        '≥' => r"\ensuremath{\geq}",
        '±' => r"\ensuremath{\pm}",
        '−' => r"\ensuremath{-}",
        _ => return None,
    })
}
