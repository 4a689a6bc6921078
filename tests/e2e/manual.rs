//! Every study and command that the manual shows, run in a folder made by `knobwise init`.
//!
//! A fence's second word says what else a block needs: `cluster` for Slurm, `tools` for Python or a
//! compressor. With `name=FILE`, the block is saved for those after it. `fragment` and `shared` mark
//! what cannot run here: part of a study, or a command on the reader's own or on published data.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Reply, Sandbox, repository};

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([repository("README.md")])
        .collect()
}

/// Runs the blocks that have this need, and returns their number.
fn run_blocks(need: Option<&str>) -> usize {
    let folder = Path::new(env!("CARGO_BIN_EXE_knobwise")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for page in pages() {
        let (text, sandbox) = (fs::read_to_string(&page).unwrap(), Sandbox::new());
        sandbox.knobwise(&["init"]).succeeds();
        for (fence, body) in
            text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
        {
            let (names, words): (Vec<_>, Vec<_>) =
                fence.split(' ').partition(|word| word.starts_with("name="));
            let name = names.first().map_or("block.yaml", |name| &name["name=".len()..]);
            sandbox.write(name, format!("{body}\n"));
            let script = match words[0] {
                _ if words.get(1).copied() != need => continue,
                "yaml" if body.contains("steps:") && names.is_empty() => {
                    format!("knobwise run {name}")
                }
                "sh" if body.contains("knobwise ") => body.to_owned(),
                _ => continue,
            };
            let reply = Reply::of(
                Command::new("sh")
                    .args(["-ec", &script])
                    .env("PATH", &path)
                    .current_dir(sandbox.path("")),
            );
            assert_eq!(reply.status, 0, "{}:\n{body}\n{}", page.display(), reply.stderr);
            count += 1;
        }
    }
    count
}

#[test]
fn examples_run() {
    assert!(run_blocks(None) > 10);
}

#[test]
#[ignore = "needs Slurm"]
fn cluster_examples_run() {
    assert!(run_blocks(Some("cluster")) > 0);
}

#[test]
#[ignore = "needs zstd, xz, gcc, sqlite3, and Python with scikit-learn"]
fn examples_with_outside_programs_run() {
    assert!(run_blocks(Some("tools")) > 0);
}

/// The names by which GitHub links to the headings of a page.
fn anchors(page: &Path) -> Vec<String> {
    let is_kept = |char: &char| char.is_alphanumeric() || " -_".contains(*char);
    let anchor = |line: &str| {
        let heading = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
        Some(heading.chars().filter(is_kept).collect::<String>().replace(' ', "-"))
    };
    fs::read_to_string(page).unwrap().lines().filter_map(anchor).collect()
}

#[test]
fn links_lead_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_section = || anchors(&target).iter().any(|anchor| anchor == section);
            if !(target.exists() && (section.is_empty() || has_section())) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_reference_is_current() {
    let generated = Sandbox::new().knobwise(&["help", "stages"]).succeeds().stdout;
    assert!(
        fs::read_to_string(repository("docs/stages.md")).unwrap() == generated,
        "run `knobwise help stages > docs/stages.md`"
    );
}

#[test]
fn help_schema_and_completions_know_the_declarations() {
    let sandbox = Sandbox::new();
    sandbox.knobwise(&["help", "random-forest"]).succeeds().prints("`trees` (a whole number");
    sandbox.knobwise(&["help", "cache", "gc"]).succeeds().prints("--dry-run");
    sandbox.knobwise(&["help", "sampel"]).exits(2).says("did you mean `sample`?");
    sandbox.knobwise(&["completions", "bash"]).succeeds().prints("--executor");
    let schema = sandbox.knobwise(&["schema"]).succeeds().json();
    let learn = &schema["definitions"]["stages"]["definitions"]["learn"];
    assert!(learn["properties"]["trees"].to_string().contains("integer"));
}
