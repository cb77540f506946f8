//! Linux's sandbox around a worker: Landlock for writes, seccomp for what Landlock leaves open.
//!
//! Both bind the calling thread and every thread that it starts later. Both are best effort,
//! since the agent's guards must be enough alone on the systems that have neither.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::CStr;
use std::path::Path;

use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

type Attempt<T> = Result<T, Box<dyn Error>>;

/// Calls newer than libc's tables. They have the same numbers on every architecture.
const FCHMODAT2: libc::c_long = 452;
const SETXATTRAT: libc::c_long = 463;
const REMOVEXATTRAT: libc::c_long = 466;

/// `socketpair` is not here, because file channels need it.
const REFUSED: &[libc::c_long] = &[
    libc::SYS_socket,
    libc::SYS_connect,
    libc::SYS_bind,
    libc::SYS_execveat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_fork,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_vfork,
];

/// What reaches into other processes, or past the filter.
const MEDDLING: &[libc::c_long] = &[
    libc::SYS_io_uring_setup,
    libc::SYS_tkill,
    libc::SYS_pidfd_send_signal,
    libc::SYS_ptrace,
    libc::SYS_process_vm_writev,
];

/// The changes to a file that Landlock does not see.
const OWNERSHIP: &[libc::c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    SETXATTRAT,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    REMOVEXATTRAT,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
];

/// Their first argument is the process that gets the signal.
const SIGNALS: [libc::c_long; 4] = [
    libc::SYS_kill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
];

/// Applies both layers, and says in the worker's log which of them this kernel lacks.
///
/// The process may still become `successor`, but only by passing this very string. Its address
/// means nothing to the new program.
pub(in crate::runner) fn confine(writable: &[&Path], successor: Option<&CStr>) {
    if let Err(error) = restrict_writes(writable) {
        eprintln!("Landlock is off: {error}");
    }
    if let Err(error) = restrict_calls(successor) {
        eprintln!("seccomp is off: {error}");
    }
}

/// For another tool or its suite, which may start processes of its own. Gives the layers that took hold.
/// `has_own_tmp` says that `/tmp` is a private copy, and that the rest is mounted read-only.
pub(crate) fn confine_programs(folder: &Path, has_own_tmp: bool) -> Vec<&'static str> {
    let writable = [folder, Path::new("/tmp")];
    let refused = MEDDLING
        .iter()
        .chain(OWNERSHIP.iter().filter(|_| !has_own_tmp));
    let signals = || -> Attempt<bool> {
        let status = Ruleset::default()
            .scope(Scope::Signal)?
            .create()?
            .restrict_self()?;
        Ok(status.ruleset == RulesetStatus::FullyEnforced)
    };
    let layers = [
        (
            "writes",
            restrict_writes(&writable[..1 + usize::from(has_own_tmp)]).is_ok(),
        ),
        ("signals", signals().unwrap_or(false)),
        (
            "calls",
            refuse(refused.map(|&it| (it, Vec::new())).collect(), libc::EPERM).is_ok(),
        ),
    ];
    layers
        .into_iter()
        .filter(|it| it.1)
        .map(|it| it.0)
        .collect()
}

fn restrict_writes(folders: &[&Path]) -> Attempt<()> {
    let writes = AccessFs::from_write(ABI::V3);
    let status = Ruleset::default()
        .handle_access(writes)?
        .create()?
        .add_rules(path_beneath_rules(
            folders.iter().chain([&Path::new("/dev/null")]),
            writes,
        ))?
        .restrict_self()?;
    if status.ruleset == RulesetStatus::NotEnforced {
        return Err("the kernel does not have it".into());
    }
    Ok(())
}

fn restrict_calls(successor: Option<&CStr>) -> Attempt<()> {
    let when_first_argument = |comparison, value| -> Attempt<Vec<SeccompRule>> {
        let condition = SeccompCondition::new(0, SeccompCmpArgLen::Dword, comparison, value)?;
        Ok(vec![SeccompRule::new(vec![condition])?])
    };
    let mut refused: Vec<_> = REFUSED
        .iter()
        .chain(MEDDLING)
        .chain(OWNERSHIP)
        .map(|&call| (call, Vec::new()))
        .collect();
    for call in SIGNALS {
        refused.push((
            call,
            when_first_argument(SeccompCmpOp::Ne, std::process::id().into())?,
        ));
    }
    let other_program = |path: &CStr| -> Attempt<SeccompRule> {
        let (width, address) = (SeccompCmpArgLen::Qword, path.as_ptr() as u64);
        let condition = SeccompCondition::new(0, width, SeccompCmpOp::Ne, address)?;
        Ok(SeccompRule::new(vec![condition])?)
    };
    refused.push((
        libc::SYS_execve,
        Vec::from_iter(successor.map(other_program).transpose()?),
    ));
    let thread_flag = SeccompCmpOp::MaskedEq(libc::CLONE_THREAD as u64);
    refused.push((libc::SYS_clone, when_first_argument(thread_flag, 0)?));
    refuse(refused, libc::EPERM)?;
    // A filter cannot read the flags of clone3. Told that it is missing, libc falls back on clone.
    refuse(vec![(libc::SYS_clone3, Vec::new())], libc::ENOSYS)
}

fn refuse(calls: Vec<(libc::c_long, Vec<SeccompRule>)>, errno: i32) -> Attempt<()> {
    let rules: BTreeMap<i64, _> = calls
        .into_iter()
        .map(|(call, rules)| (call as _, rules))
        .collect();
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(errno as u32),
        architecture,
    )?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

#[cfg(test)]
mod tests {
    use std::fs::{self, Permissions};
    use std::io::{self, ErrorKind};
    use std::net::{TcpListener, TcpStream, UdpSocket};
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::net::UnixStream;
    use std::process::{Command, Stdio};
    use std::thread;

    use super::*;

    /// Runs `action` on a confined thread, with its scratch folder.
    fn confined<T: Send>(action: impl FnOnce(&Path) -> T + Send) -> T {
        let scratch = tempfile::tempdir().unwrap();
        let run = || {
            confine(&[scratch.path()], None);
            action(scratch.path())
        };
        thread::scope(|scope| scope.spawn(run).join().unwrap())
    }

    fn is_refused<T>(result: io::Result<T>) -> bool {
        result.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    }

    #[test]
    fn files_outside_scratch_can_be_read_but_not_changed() {
        let outside = tempfile::tempdir().unwrap();
        let file = outside.path().join("precious");
        fs::write(&file, "kept").unwrap();
        confined(|scratch| {
            // Landlock came with Linux 5.13, and some container runtimes hide it.
            if let Err(error) = restrict_writes(&[scratch]) {
                return eprintln!("skipped: no Landlock: {error}");
            }
            assert!(is_refused(fs::write(&file, "lost")));
            assert!(is_refused(fs::remove_file(&file)));
            assert!(is_refused(fs::create_dir(outside.path().join("new"))));
            assert_eq!(fs::read_to_string(&file).unwrap(), "kept");
        });
    }

    #[test]
    fn scratch_files_threads_and_socket_pairs_still_work() {
        confined(|scratch| {
            fs::write(scratch.join("mine"), "text").unwrap();
            fs::write("/dev/null", "text").unwrap();
            UnixStream::pair().unwrap();
            let file = scratch.join("mine");
            assert_eq!(
                thread::spawn(|| fs::read(file).unwrap()).join().unwrap(),
                b"text"
            );
        });
    }

    #[test]
    fn sockets_are_refused() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        assert!(TcpStream::connect(address).is_ok());
        assert!(is_refused(confined(|_| TcpStream::connect(address))));
        assert!(is_refused(confined(|_| UdpSocket::bind("127.0.0.1:0"))));
    }

    #[test]
    fn no_program_can_be_started() {
        assert!(Command::new("true").status().is_ok());
        assert!(is_refused(confined(|_| Command::new("true").status())));
        // If this were allowed, the whole test run would end as a failure.
        let replaced = confined(|_| {
            let arguments = [c"/bin/false".as_ptr(), std::ptr::null()];
            // SAFETY: the list holds a C string and ends with null.
            unsafe { libc::execv(arguments[0], arguments.as_ptr()) };
            io::Error::last_os_error()
        });
        assert_eq!(replaced.kind(), ErrorKind::PermissionDenied);
    }

    #[test]
    fn permissions_and_owners_cannot_be_changed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert!(is_refused(confined(|_| fs::set_permissions(
            file.path(),
            Permissions::from_mode(0o400)
        ))));
        assert!(is_refused(confined(|_| std::os::unix::fs::chown(
            file.path(),
            None,
            None
        ))));
    }

    #[test]
    fn another_process_cannot_be_signalled() {
        let mut other = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        assert!(is_refused(confined(|_| other.kill())));
        assert!(other.wait().unwrap().success());
    }
}
