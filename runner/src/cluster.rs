//! Filling the cache from a Slurm cluster.

use std::collections::BTreeSet;
use std::path::absolute;

use anyhow::{Context, Result};
use knobwise_engine::{CellId, Evaluation, Event, RunId};
use knobwise_wording::require;

use crate::slurm::{Array, ArrayEvent, Client};
use crate::{Project, shard};

#[derive(Clone)]
pub struct Cluster {
    /// The most tasks in one array.
    pub tasks: usize,
    /// The cells that each task runs at once.
    pub cpus: usize,
    /// Further arguments of `sbatch`.
    pub options: Vec<String>,
}

impl Cluster {
    /// Runs `cells` in waves: on the nodes all that can be, then here the gathers and measurements
    /// that they made ready, and so on. An ordinary run follows, to give each cell its outcome.
    pub fn fill(
        &self,
        project: &Project,
        evaluation: &mut Evaluation,
        cells: &[CellId],
        run: RunId,
        observe_here: &(dyn Fn(Event) + Sync),
        observe_array: &dyn Fn(ArrayEvent),
    ) -> Result<()> {
        require!(project.study.path.is_file(), "the nodes cannot read a study that is only a text"; "save it as a file");
        let graph = evaluation.graph;
        let mut is_tried = vec![false; graph.cell_count()];
        // A bad file is reported before anything is queued.
        let mut local: Vec<_> =
            cells.iter().copied().filter(|&cell| graph.is_source(cell)).collect();
        for wave in 0.. {
            evaluation.run(&graph.with_ancestors(local.iter().copied()), run, observe_here)?;
            if evaluation.has_stopped() {
                break;
            }
            local.iter().for_each(|&cell| is_tried[cell] = true);
            evaluation.look_up_rest();
            let mut remote = shard::distributable(evaluation, cells);
            remote.retain(|&cell| !is_tried[cell]);
            if !remote.is_empty() {
                let failed =
                    self.submit(project, evaluation, &remote, (run, wave), observe_array)?;
                if let Some(failed) = failed {
                    // Running that task's cells here finds the one that failed, and its error.
                    local = failed;
                    evaluation.look_up_rest();
                    continue;
                }
                remote.iter().for_each(|&cell| is_tried[cell] = true);
                evaluation.look_up_rest();
            }
            let is_over = |cell| is_tried[cell] || evaluation.outcome(cell).is_some();
            let is_next = |&cell: &CellId| {
                !is_over(cell) && shard::stays_local(graph, cell) && graph.inputs(cell).all(is_over)
            };
            local = cells.iter().copied().filter(is_next).collect();
            if local.is_empty() && remote.is_empty() {
                break;
            }
        }
        evaluation.adopt(run);
        Ok(())
    }

    /// In a run that fails fast, returns the cells of the first task in which one has failed.
    fn submit(
        &self,
        project: &Project,
        evaluation: &Evaluation,
        cells: &[CellId],
        (run, wave): (RunId, usize),
        observe: &dyn Fn(ArrayEvent),
    ) -> Result<Option<Vec<CellId>>> {
        let count = self.tasks.min(Client::for_options(&self.options).most_tasks()?);
        let leaves = || shard::leaves(evaluation.graph, cells, count);
        let tasks: BTreeSet<_> = leaves().map(|(_, shard)| shard).collect();
        let name = format!("knobwise-{}-{wave}", run.0);
        let folder = absolute(project.cache_folder.join(&name))?;
        let options: Vec<_> = [format!("--cpus-per-task={}", self.cpus)]
            .into_iter()
            .chain(self.options.iter().cloned())
            .collect();
        let command = format!(
            "{} --shard \"$SLURM_ARRAY_TASK_ID/{count}\"",
            self.command(project, evaluation, cells, run)?
        );
        // The nodes must see what ran here, and afterwards this process what ran there.
        evaluation.cache.seal()?;
        let failed =
            Array::new(name, &folder, &options, &command, &project.surroundings.cancellation)?
                .run(tasks, evaluation.fails_fast, observe)?;
        // Cancelled tasks may still write there.
        if failed.is_none() {
            fs_err::remove_dir_all(folder)?;
        }
        evaluation.cache.reload()?;
        Ok(failed.map(|task| {
            leaves().filter(|(_, shard)| *shard == task).map(|(leaf, _)| leaf).collect()
        }))
    }

    /// `knobwise run` for the steps of `cells`, quoted for a shell.
    fn command(
        &self,
        project: &Project,
        evaluation: &Evaluation,
        cells: &[CellId],
        run: RunId,
    ) -> Result<String> {
        let text = |path| {
            absolute(path)?.into_os_string().into_string().ok().context("a path is not UTF-8")
        };
        let helper = &project.surroundings.helper;
        // The nodes look a bare name up in PATH.
        let is_bare = helper.components().count() == 1;
        let mut words = vec![
            if is_bare { helper.display().to_string() } else { text(helper.clone())? },
            "run".to_owned(),
            text(project.study.path.clone())?,
        ];
        words.extend(evaluation.graph.by_step(cells).map(|(step, _)| step.name.clone()));
        words.push(format!("--cache={}", text(project.cache_folder.clone())?));
        words.extend([format!("--jobs={}", self.cpus), format!("--part-of={}", run.0)]);
        words.extend(evaluation.fails_fast.then(|| "--fail-fast".to_owned()));
        words.push(format!("--expect={}", project.digest()));
        words.extend(project.portable_overrides().iter().map(|text| format!("--set={text}")));
        Ok(shlex::try_join(words.iter().map(String::as_str))?)
    }
}
