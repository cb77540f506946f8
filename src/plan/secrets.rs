//! Keeps the values of `--jvm-arg` and `--build-arg` out of every file that a run writes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Job;
use super::Options;
use super::config::Config;
use crate::project::build::secrets::{PrivateValues, names_credential};
use crate::project::jvm_options::{is_free_of_secrets, name, normalised};
use crate::report::{ModuleSettings, Withheld};
use crate::{Error, Result};

/// The variable through which a run gives its shards on a cluster what their script must not hold.
pub(crate) const HANDOVER: &str = "TESTSMITH_HANDOVER";

/// Gives a module the user's options for its workers, and notes what a replay will need again.
pub(crate) fn add_options(settings: &mut ModuleSettings, config: &Config) {
    let environment = PrivateValues::of_environment();
    settings.withheld = Withheld::default();
    for option in normalised(&config.jvm_args) {
        if is_free_of_secrets(&option) {
            // A module from a report has it already.
            if !settings.jvm_args.contains(&option) {
                settings.jvm_args.push(option);
            }
            continue;
        }
        settings.withheld.jvm_args.push(label(&option));
        // Whatever the search sees may end up in a test.
        let is_secret = option.starts_with("-D")
            && (names_credential(name(&option))
                || environment.occur_in(&option[name(&option).len()..]));
        match &mut settings.build {
            Some(build) if is_secret => build.private_jvm_args.push(option),
            None if is_secret => eprintln!(
                "warning: {} looks like a secret, so the code under test is not given it",
                name(&option)
            ),
            _ => settings.unrecorded_jvm_args.push(option),
        }
    }
    if settings.build.is_some() {
        settings.withheld.build_args = config
            .build_args
            .iter()
            .map(|argument| label(argument))
            .collect();
    }
}

/// What a report may say of an argument.
fn label(argument: &str) -> String {
    match argument.get(..=name(argument).len()) {
        _ if !argument.starts_with('-') => "...".into(),
        Some(name_and_separator) => format!("{name_and_separator}..."),
        None => argument.into(),
    }
}

/// A report may come from anywhere, so a replay takes no other argument for the build from it.
fn chooses_profiles(argument: &str) -> bool {
    argument.starts_with("-P") && !argument.contains(['=', ':'])
}

/// Adds what a replay needs from the project's own configuration, and insists on the rest.
pub(super) fn arguments_for_replay(
    withheld: &Withheld,
    given: &Config,
    of_project: &Config,
) -> Result<Config> {
    let has = |arguments: &[String], wanted: &str| {
        arguments.iter().any(|argument| label(argument) == wanted)
    };
    let mut jvm_args = normalised(&given.jvm_args);
    for option in normalised(&of_project.jvm_args) {
        if withheld
            .jvm_args
            .iter()
            .any(|wanted| *wanted == label(&option))
            && !has(&normalised(&given.jvm_args), &label(&option))
        {
            jvm_args.push(option);
        }
    }
    let mut build_args = of_project.build_args.clone();
    build_args.extend_from_slice(&given.build_args);
    for argument in &withheld.build_args {
        if chooses_profiles(argument) && !build_args.contains(argument) {
            build_args.push(argument.clone());
        }
    }
    let missing = |flag: &str, wanted: &[String], arguments: &[String]| -> Vec<String> {
        let absent = wanted.iter().filter(|wanted| !has(arguments, wanted));
        absent.map(|wanted| format!("{flag} {wanted}")).collect()
    };
    let missing = [
        missing("--jvm-arg", &withheld.jvm_args, &jvm_args),
        missing("--build-arg", &withheld.build_args, &build_args),
    ]
    .concat();
    if !missing.is_empty() {
        return Err(Error::Usage(format!(
            "that run had arguments whose values a report does not hold, as they may be secret\n  give them again: {}",
            missing.join(" ")
        )));
    }
    Ok(Config {
        jvm_args,
        build_args,
        offline: given.offline || of_project.offline,
        ..Config::default()
    })
}

/// What shards get through their environment, since their script and their build are files.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Handover {
    jvm_args: Vec<String>,
    build_args: Vec<String>,
    /// The private options and variables of each module's tests.
    modules: BTreeMap<String, (Vec<String>, BTreeMap<String, String>)>,
}

impl Handover {
    pub fn encode(flags: &Options, jobs: &[Job]) -> String {
        let private = |job: &Job| {
            let build = job.module.build.clone()?;
            Some((
                job.module.name.clone(),
                (build.private_jvm_args, build.private_environment),
            ))
        };
        let handover = Self {
            jvm_args: flags.jvm_args.clone(),
            build_args: flags.build_args.clone(),
            modules: jobs.iter().filter_map(private).collect(),
        };
        serde_json::to_string(&handover).unwrap_or_default()
    }

    pub fn receive() -> Result<Self> {
        let json = std::env::var(HANDOVER).ok();
        json.and_then(|json| serde_json::from_str(&json).ok())
            .ok_or_else(|| {
                Error::Usage(format!(
                    "this shard did not get the variable {HANDOVER}\n  name it in sbatch's --export"
                ))
            })
    }

    pub fn restore_flags(self, flags: &mut Options) {
        (flags.jvm_args, flags.build_args) = (self.jvm_args, self.build_args);
    }

    pub fn restore_site(mut self, settings: &mut ModuleSettings) {
        if let Some((build, private)) = settings
            .build
            .as_mut()
            .zip(self.modules.remove(&settings.name))
        {
            (build.private_jvm_args, build.private_environment) = private;
        }
    }
}

/// A command line without the flags that `Handover` carries.
pub(crate) fn without_private_flags(mut words: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        let is_private = |flag: &str| ["--jvm-arg", "--build-arg"].contains(&flag);
        match word.split_once('=') {
            Some((flag, _)) if is_private(flag) => {}
            None if is_private(&word) => drop(words.next()),
            _ => kept.push(word),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shards_command_holds_no_value_for_the_build_or_the_jvm() {
        let line = "generate --jvm-arg -Da=1 --build-arg=-Db=2 --seed=3";

        assert_eq!(
            without_private_flags(line.split(' ').map(String::from)),
            ["generate", "--seed=3"]
        );
    }

    #[test]
    fn a_replay_takes_withheld_options_from_the_configuration_and_names_the_others() {
        let withheld = Withheld {
            jvm_args: vec!["-Dregion=...".into()],
            build_args: vec!["-Pci".into(), "-Dtoken=...".into()],
        };
        let of_project = Config {
            jvm_args: vec!["-Xmx1g".into(), "-Dregion=north".into()],
            ..Config::default()
        };
        let given = Config {
            build_args: vec!["-Dtoken=abc".into()],
            ..Config::default()
        };

        let error = arguments_for_replay(&withheld, &Config::default(), &of_project).unwrap_err();
        let settled = arguments_for_replay(&withheld, &given, &of_project).unwrap();

        assert!(
            error
                .to_string()
                .ends_with("again: --build-arg -Dtoken=...")
        );
        assert_eq!(settled.jvm_args, ["-Dregion=north"]);
        assert_eq!(settled.build_args, ["-Dtoken=abc", "-Pci"]);
    }
}
