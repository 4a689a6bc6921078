use std::path::{Path, PathBuf};

use anyhow::Result;
use knobwise::cache::{self, FORMAT, Listing, Policy};
use knobwise::{Status, counted};
use serde_json::json;

use crate::print;
use crate::shared::Shared;

#[derive(clap::Subcommand)]
pub enum Cache {
    /// List the recorded runs and the cache's size
    Ls(Place),
    /// Check every digest, and name the results that rest on a damaged entry
    Verify {
        #[command(flatten)]
        place: Place,
        /// Also run some of the study's cached cells again, and compare the bytes
        #[arg(long, requires = "study")]
        recompute: bool,
        /// The share of each step's cells to recompute
        #[arg(long, default_value = "10%", requires = "recompute", value_parser = share)]
        share: f64,
    },
    /// Remove the results that no recent run uses
    Gc {
        #[command(flatten)]
        place: Place,
        /// How many of the latest runs to keep, for each study and each set of --set overrides
        #[arg(long, default_value_t = 1, value_name = "RUNS")]
        keep: usize,
        /// Also remove the measurements and timings that no kept run uses; they cannot be recomputed
        #[arg(long)]
        drop_measurements: bool,
        /// Only say what would be removed
        #[arg(long)]
        dry_run: bool,
    },
    /// Write a study with its files and results as one archive
    Export {
        study: PathBuf,
        /// [default: NAME.knobwise.tar.gz]
        archive: Option<PathBuf>,
    },
    /// Unpack an archive, so that its study reruns with nothing recomputed
    Import {
        archive: PathBuf,
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct Place {
    /// Use the cache beside this study [default: the one in the current folder]
    study: Option<PathBuf>,
}

impl Place {
    fn cache(&self, shared: &Shared) -> Result<cache::Cache> {
        cache::Cache::of(self.study.clone().unwrap_or_default(), &shared.settings)
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text
        .strip_suffix('%')
        .map_or(text.parse(), |percent| percent.parse().map(|percent: f64| percent / 100.0));
    share
        .ok()
        .filter(|share| *share > 0.0 && *share <= 1.0)
        .ok_or("expected a share such as 0.25 or 25%")
}

impl Cache {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        match self {
            Self::Ls(place) => list(&place.cache(shared)?, shared)?,
            Self::Verify { place, recompute, share } => {
                return verify(&place, recompute.then_some(share), shared);
            }
            Self::Gc { place, keep, drop_measurements, dry_run } => {
                return collect(&place, Policy { runs: keep, drop_measurements }, dry_run, shared);
            }
            Self::Export { study, archive } => return export(&study, archive, shared),
            Self::Import { archive, dir } => {
                let study = cache::import(archive, dir, &shared.settings)?;
                let advice = format!(
                    "imported {0}; `knobwise plan {0}` lists any commands that it would run",
                    study.display()
                );
                print::either(shared.json, &json!({"study": study}), advice)?;
            }
        }
        Ok(Status::Success)
    }
}

fn list(cache: &cache::Cache, shared: &Shared) -> Result<()> {
    let Listing { runs, results, bytes } = cache.list()?;
    if shared.json {
        return print::json(
            &json!({"format": FORMAT, "results": results, "bytes": bytes, "runs": runs.to_json()}),
        );
    }
    print::table(&runs)?;
    print::line(format_args!(
        "\n{}: {}, {}, format {FORMAT}",
        cache.folder().display(),
        counted(results, "result"),
        print::size(bytes)
    ))
}

fn verify(place: &Place, share: Option<f64>, shared: &Shared) -> Result<Status> {
    let cache = place.cache(shared)?;
    let study = share.and(place.study.as_ref()).map(|study| shared.open(study)).transpose()?;
    let found = cache.verify(study.zip(share))?;
    let mut lines: Vec<_> = found.damage.iter().map(|place| format!("damaged: {place}")).collect();
    for loss in &found.lost {
        let example = Some(&loss.cells[0])
            .filter(|cell| !cell.is_empty())
            .map(|cell| format!(" (first: {cell})"))
            .unwrap_or_default();
        let dependents = Vec::from_iter(loss.dependents.clone()).join(", ");
        let dependents = if dependents.is_empty() {
            dependents
        } else {
            format!("; resting on it: {dependents}")
        };
        lines.push(format!(
            "lost: {} of step {} of {}{example}{dependents}",
            counted(loss.cells.len(), "cell"),
            loss.step,
            loss.study
        ));
    }
    lines.extend(
        found
            .conflicts
            .iter()
            .map(|key| format!("conflict: the key {key:.16} has led to different results")),
    );
    lines.extend(found.mismatches.iter().map(|cell| format!("differs when recomputed: {cell}")));
    let verdict = match () {
        _ if found.is_sound() => "all sound",
        _ if found.mismatches.is_empty() && found.conflicts.is_empty() => {
            "restore what is damaged from a backup, or run the study to recompute what is lost; lost measurements are then made anew"
        }
        _ => {
            "a method is not deterministic, or has changed; rerun the study on an empty cache, and report it"
        }
    };
    lines.push(format!(
        "{} checked, {} recomputed: {verdict}",
        counted(found.checked, "digest"),
        found.recomputed
    ));
    print::either(shared.json, &found, lines.join("\n"))?;
    Ok(if found.is_sound() { Status::Success } else { Status::Faults })
}

fn collect(place: &Place, policy: Policy, dry_run: bool, shared: &Shared) -> Result<Status> {
    let cache = place.cache(shared)?;
    let done =
        if dry_run { Some(cache.plan_collection(policy)?) } else { cache.collect(policy)? };
    let Some(done) = done else { return Ok(Status::Faults) };
    let amount =
        |results, bytes| format!("{} ({})", counted(results, "result"), print::size(bytes));
    let (removed, kept) = (
        amount(done.removed_results, done.removed_bytes),
        amount(done.kept_results, done.kept_bytes),
    );
    let verbs = if dry_run { ["would remove", "would keep"] } else { ["removed", "kept"] };
    let spared = (done.spared_measurements > 0)
        .then(|| format!(", of which {} are measurements", done.spared_measurements));
    let runs = counted(done.removed_runs, "run");
    print::either(
        shared.json,
        &done,
        format!(
            "{} {removed} and the records of {runs}; {} {kept}{}",
            verbs[0],
            verbs[1],
            spared.unwrap_or_default()
        ),
    )?;
    Ok(Status::Success)
}

fn export(study: &Path, path: Option<PathBuf>, shared: &Shared) -> Result<Status> {
    let study = shared.open(study)?;
    let path = path.unwrap_or_else(|| format!("{}.knobwise.tar.gz", study.name()).into());
    let exported = study.export(&path)?;
    let content = format!(
        "{}, results of {}/{} cells",
        counted(exported.files, "file"),
        exported.results,
        exported.cells
    );
    print::either(
        shared.json,
        &exported,
        format!("wrote {} ({}): the study, {content}", path.display(), print::size(exported.bytes)),
    )?;
    Ok(if exported.results == exported.cells { Status::Success } else { Status::Faults })
}
