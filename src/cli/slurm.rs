//! `--slurm`: runs the shards of a plan as a job array, and joins their reports.

use crate::experiment::slurm::Array;
use crate::paths::this_program;
use crate::plan::secrets::{HANDOVER, Handover, without_private_flags};
use crate::plan::{Options, Plan, shard_report};
use crate::report::{self, Report, summary};
use crate::{Error, Result, paths};

/// For a worker's JVM, a checker's, and their share of the rest.
const MB_PER_WORKER: u64 = 2048;

/// Also gives whether every shard came back.
pub(super) fn run(plan: &Plan, flags: &Options, shards: usize) -> Result<(Report, bool)> {
    let reports: Vec<_> = (1..=shards)
        .map(|it| shard_report(&plan.slurm_folder, it))
        .collect();
    // A shard that was finished before has saved its classes, and takes no time again.
    reports.iter().for_each(|it| drop(std::fs::remove_file(it)));
    let cores = flags.jobs.unwrap_or(1);
    let mut words = vec![this_program()?.to_string_lossy().into_owned()];
    let given = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned());
    words.extend(without_private_flags(given));
    // A task may see all the cores of its node.
    words.extend(flags.jobs.is_none().then(|| "--jobs=1".into()));
    let pending = || {
        Ok((1..=shards)
            .filter(|it| !reports[it - 1].exists())
            .map(|it| [&words[..], &[format!("--task={it}")]].concat())
            .collect())
    };
    let array = Array {
        folder: paths::absolute(&plan.slurm_folder),
        memory_mb: Some(MB_PER_WORKER * cores as u64),
        time: None,
        environment: vec![(HANDOVER, Handover::encode(flags, &plan.jobs))],
        extra: &flags.sbatch_args,
        cores,
    };
    let lost = array.run(&pending)?;
    if lost == shards {
        return Err(Error::Failed(format!(
            "no shard came back\n  see the logs in {}",
            plan.slurm_folder.display()
        )));
    }
    let mut report = report::merge(
        reports
            .iter()
            .filter(|it| it.exists())
            .map(|it| Report::read(it))
            .collect::<Result<_>>()?,
    )?;
    if let Some(acceptance) = &plan.acceptance {
        acceptance.settle()?.add_to(&mut report);
    }
    report.write(&plan.report_path)?;
    super::print(&summary::summary(&report, &plan.report_path, plan.explain));
    Ok((report, lost == 0))
}
