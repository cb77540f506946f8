//! Sends tasks to Slurm as job arrays, until each has left its result in a shared folder.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::workspace::{self};
use crate::paths::text;
use crate::report::files::write_atomically;
use crate::{Error, Result};

const ATTEMPTS: usize = 3;
/// Below Slurm's default `MaxArraySize`.
const LARGEST_ARRAY: usize = 1000;
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// How many times in a row Slurm may fail to answer.
const MAX_FAILED_POLLS: usize = 20;

pub(crate) struct Array<'a> {
    /// The folder for scripts and logs.
    pub folder: PathBuf,
    pub cores: usize,
    pub memory_mb: Option<u64>,
    pub time: Option<Duration>,
    /// Variables for the tasks, which are written to no file of ours.
    pub environment: Vec<(&'static str, String)>,
    /// The user's options for `sbatch`, which override ours.
    pub extra: &'a [String],
}

impl Array<'_> {
    /// Submits the commands that `pending` returns, which are those of the tasks without a result.
    /// Returns how many tasks never got one.
    pub fn run(&self, pending: &dyn Fn() -> Result<Vec<Vec<String>>>) -> Result<usize> {
        workspace::make(&self.folder)?;
        // An earlier testsmith may have been killed while its jobs kept running.
        self.wait()?;
        for attempt in 1..=ATTEMPTS {
            let commands = pending()?;
            if commands.is_empty() {
                return Ok(0);
            }
            let verb = if attempt == 1 {
                "submitting"
            } else {
                "resubmitting"
            };
            eprintln!(
                "{verb} {} to Slurm, with logs in {}",
                crate::report::summary::counted(commands.len(), "task"),
                self.folder.display()
            );
            let mut jobs = String::new();
            for part in commands.chunks(LARGEST_ARRAY) {
                jobs += &(self.submit(part)? + "\n");
                write_atomically(&self.folder.join("jobs"), &jobs)?;
            }
            self.wait()?;
        }
        Ok(pending()?.len())
    }

    /// Submits one job array, and returns the job's number.
    fn submit(&self, commands: &[Vec<String>]) -> Result<String> {
        let script = self.folder.join("array.sh");
        write_atomically(&script, self::script(commands)?)?;
        let mut sbatch = Command::new("sbatch");
        sbatch.envs(self.environment.clone());
        let logs = text(&self.folder).replace('%', "%%");
        sbatch.args([
            "--parsable",
            "--job-name=testsmith",
            "--ntasks=1",
            &format!("--array=0-{}", commands.len() - 1),
            &format!("--cpus-per-task={}", self.cores),
            &format!("--output={logs}/%A_%a.log"),
        ]);
        sbatch
            .args(self.memory_mb.map(|it| format!("--mem={it}M")))
            .args(
                self.time
                    .map(|it| format!("--time={}", it.as_secs().div_ceil(60))),
            );
        let answer = output(sbatch.args(self.extra).arg(script))
            .map_err(|why| Error::Usage(format!("sbatch failed: {why}")))?;
        Ok(answer.trim().split(';').next().unwrap_or_default().into())
    }

    fn wait(&self) -> Result<()> {
        let listing = self.folder.join("jobs");
        let jobs = std::fs::read_to_string(&listing).unwrap_or_default();
        let (mut pause, mut silences) = (Duration::from_millis(500), 0);
        while !jobs.is_empty() {
            // squeue fails for the number of a job that it has forgotten, so it is asked by name.
            match output(Command::new("squeue").args([
                "--noheader",
                "--name=testsmith",
                "--format=%F",
            ])) {
                Ok(queue)
                    if !queue
                        .lines()
                        .any(|it| jobs.lines().any(|job| job == it.trim())) =>
                {
                    break;
                }
                Ok(_) => silences = 0,
                Err(why) if silences == MAX_FAILED_POLLS => {
                    return Err(Error::Failed(format!(
                        "squeue failed: {why}\n  run the command again to wait for its jobs"
                    )));
                }
                Err(_) => silences += 1,
            }
            std::thread::sleep(pause);
            pause = pause.mul_f64(1.1).min(LONGEST_PAUSE);
        }
        drop(std::fs::remove_file(listing));
        Ok(())
    }
}

fn script(commands: &[Vec<String>]) -> Result<String> {
    let mut script = String::from("#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n");
    for (number, words) in commands.iter().enumerate() {
        let line = shlex::try_join(words.iter().map(String::as_str))
            .map_err(|it| Error::Usage(format!("cannot pass an argument to Slurm: {it}")))?;
        script += &format!("{number}) exec {line} ;;\n");
    }
    Ok(script + "esac\n")
}

fn output(command: &mut Command) -> std::result::Result<String, String> {
    match command
        .output()
        .map_err(|it| format!("{it}\n  run this where Slurm's commands are on PATH"))?
    {
        output if output.status.success() => {
            Ok(String::from_utf8_lossy(&output.stdout).into_owned())
        }
        output => Err(String::from_utf8_lossy(&output.stderr).trim().into()),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn an_argument_stays_text_in_the_script() {
        let odd = "it's $(a) `b` \"c\"; é\nd";
        let script = script(&[
            vec!["false".into()],
            ["printf", "%s", odd].map(String::from).into(),
        ])
        .unwrap();

        assert_eq!(
            output(
                Command::new("sh")
                    .args(["-c", &script])
                    .env("SLURM_ARRAY_TASK_ID", "1")
            )
            .unwrap(),
            odd
        );
    }
}
