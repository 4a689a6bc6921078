//! Slurm's commands, and what they print. A site may wrap each of them to print a banner too.

use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use knobwise_wording::{message, require};

/// Tells the lines of tasks from all else that `squeue` prints.
const TASK_LINE: &str = "knobwise-task ";

/// Asks some clusters, or without any, the local one.
#[derive(Clone)]
pub(crate) struct Client {
    /// As `--clusters` takes them.
    clusters: Option<String>,
}

impl Client {
    /// For the clusters among which `sbatch` chooses, given these arguments.
    pub fn for_options(options: &[String]) -> Self {
        let inherited = || {
            ["SLURM_CLUSTERS", "SBATCH_CLUSTERS"]
                .into_iter()
                .find_map(|name| std::env::var(name).ok())
        };
        Self { clusters: named_clusters(options).map(str::to_owned).or_else(inherited) }
    }

    /// The number of tasks that one array may have. Their indexes start at 0.
    pub fn most_tasks(&self) -> Result<usize> {
        // `scontrol` asks one cluster at a time, and so cannot ask `all`.
        let named = self.clusters.as_deref().unwrap_or("all").split(',');
        let mut most = usize::MAX;
        for name in named {
            let one = Self { clusters: (name != "all").then(|| name.to_owned()) };
            let limit = array_limit(&one.ask("scontrol", &["show", "config"])?);
            most = most.min(limit.ok_or_else(
                || message!("this cluster allows no job arrays"; "use --shard in jobs of your own"),
            )?);
        }
        Ok(most)
    }

    /// Returns the job's id, unless the arguments silence `sbatch`, and a client for its cluster.
    pub fn submit(&self, arguments: &[String]) -> Result<(Option<String>, Self)> {
        let reply = output(Command::new("sbatch").arg("--parsable").args(arguments))?;
        let (job, cluster) = submitted(&reply).unzip();
        let clusters = cluster.flatten().map(str::to_owned).or_else(|| self.clusters.clone());
        Ok((job.map(str::to_owned), Self { clusters }))
    }

    /// The state of each task of this name that has not ended. Asking by id instead would be an
    /// error once Slurm has forgotten the job.
    pub fn states(&self, name: &str) -> Result<Vec<String>> {
        let format = format!("--format={TASK_LINE}%T (%r)");
        let queue =
            self.ask("squeue", &["--noheader", "--all", "--array", &format, "--name", name])?;
        Ok(queue.lines().filter_map(|line| line.strip_prefix(TASK_LINE)).map(Into::into).collect())
    }

    pub fn cancel(&self, name: &str) {
        // There is nothing more to try if this fails, and the tasks do no harm.
        let _ = self.ask("scancel", &["--name", name]);
    }

    fn ask(&self, program: &str, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new(program);
        // Such variables as `SQUEUE_STATES` and `SCANCEL_PARTITION` would hide our tasks.
        let prefix = format!("{}_", program.to_uppercase());
        for (name, _) in std::env::vars_os() {
            if name == "SLURM_CLUSTERS" || name.as_encoded_bytes().starts_with(prefix.as_bytes()) {
                command.env_remove(name);
            }
        }
        let clusters = self.clusters.iter().map(|names| format!("--clusters={names}"));
        output(command.args(clusters).args(arguments))
    }
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().with_context(|| {
        format!("cannot start `{program}`; run this where Slurm's commands are installed")
    })?;
    require!(
        output.status.success(),
        "`{program}` failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The value of the last `--clusters`, `--cluster` or `-M`.
fn named_clusters(options: &[String]) -> Option<&str> {
    options.iter().enumerate().rev().find_map(|(position, option)| {
        let joined = ["--clusters=", "--cluster=", "-M"];
        match option.as_str() {
            "--clusters" | "--cluster" | "-M" => options.get(position + 1).map(String::as_str),
            _ => joined.into_iter().find_map(|flag| option.strip_prefix(flag)),
        }
    })
}

/// The last line of the form `ID` or `ID;CLUSTER`.
fn submitted(reply: &str) -> Option<(&str, Option<&str>)> {
    reply.lines().rev().map(str::trim).find_map(|line| {
        let (job, cluster) = line.split_once(';').map_or((line, None), |(a, b)| (a, Some(b)));
        let is_name = |name: &str| !name.is_empty() && !name.contains(char::is_whitespace);
        (job.parse::<u32>().is_ok() && cluster.is_none_or(is_name)).then_some((job, cluster))
    })
}

/// `MaxArraySize` bounds the indexes, and `max_array_tasks` how many of them one array has.
fn array_limit(settings: &str) -> Option<usize> {
    fn value_of<'a>(name: &str, mut pairs: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        pairs.find_map(|pair| {
            let (key, value) = pair.split_once('=')?;
            key.trim().eq_ignore_ascii_case(name).then_some(value.trim())
        })
    }
    let size: usize = value_of("MaxArraySize", settings.lines())?.parse().ok()?;
    let tasks = value_of("SchedulerParameters", settings.lines())
        .and_then(|list| value_of("max_array_tasks", list.split(','))?.parse().ok());
    Some(size.min(tasks.unwrap_or(size))).filter(|&limit| limit > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_job_is_found_among_banners() {
        assert_eq!(submitted("Welcome; 3 nodes are down\n17\nBye\n"), Some(("17", None)));
        assert_eq!(submitted("17;far\n12; hours left\n"), Some(("17", Some("far"))));
        assert_eq!(submitted(""), None);
    }

    #[test]
    fn the_lower_limit_counts() {
        let limit = |list| array_limit(&format!("MaxArraySize  = 9\nSchedulerParameters = {list}"));
        assert_eq!(
            ["(null)", "a=1,max_array_tasks=3,b", "max_array_tasks=20"].map(limit),
            [9, 3, 9].map(Some)
        );
        assert_eq!(array_limit("MaxArraySize = 0"), None);
    }

    #[test]
    fn clusters_are_named_in_any_of_sbatch_s_spellings() {
        for options in ["--clusters=a,b", "--cluster=x -M a,b --hold", "-Ma,b", "--clusters a,b"] {
            let options: Vec<_> = options.split(' ').map(String::from).collect();
            assert_eq!(named_clusters(&options), Some("a,b"));
        }
        assert_eq!(named_clusters(&["--cluster-constraint=fast".into()]), None);
    }
}
