//! Claims cores, so that no two runs on a machine share one.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use super::system;
use crate::{Error, Result};

/// Cores that are ours until this is dropped.
pub(in crate::experiment) struct CoreClaim {
    pub cores: Vec<usize>,
    /// Scratch space on this machine. PIT and Randoop cannot work where a path has a space, as an experiment's may.
    pub scratch: PathBuf,
    _locks: Vec<File>,
}

pub(in crate::experiment) fn available_cores() -> usize {
    system::allowed_cores().len()
}

impl CoreClaim {
    /// Waits until enough cores are free, and claims them.
    pub fn take(count: usize) -> Result<Self> {
        let allowed = system::allowed_cores();
        if allowed.len() < count {
            return Err(Error::Usage(format!(
                "a run is to have {count} cores, and there are {}\n  lower cores",
                allowed.len()
            )));
        }
        let folder =
            std::env::temp_dir().join(format!("testsmith-cores-{}", crate::unpack::user()));
        let failed = Error::cannot("write in", &folder);
        crate::unpack::create_own_folder(&folder).map_err(failed)?;
        loop {
            let mut taken = Vec::new();
            for &core in &allowed {
                let file = File::options()
                    .create(true)
                    .append(true)
                    .open(folder.join(core.to_string()))
                    .map_err(failed)?;
                taken.extend(file.try_lock().ok().map(|()| (core, file)));
                if taken.len() == count {
                    let (cores, _locks) = taken.into_iter().unzip();
                    return Ok(Self {
                        scratch: folder.join(format!("work-{core}")),
                        cores,
                        _locks,
                    });
                }
            }
            drop(taken);
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}
