//! A worker's `main`: cuts the process off from its surroundings, then hands it to the JVM.

use std::error::Error;
use std::fmt::Display;
use std::fs::{self, File};
use std::process::ExitCode;
use std::{env, io, thread};

use super::launch::Setup;
use super::vm;
use crate::runner::sandbox::marker::Marker;
use crate::runner::sandbox::scratch::WorkerFolder;

/// The JVM cannot guard the stack of a process's first thread, so it gets a thread of its own.
const STACK_SIZE: usize = 2 << 20;

/// Runs this process as a worker, in the folder that its second argument names.
pub(crate) fn serve() -> ExitCode {
    let Some(folder) = env::args_os().nth(2) else {
        eprintln!("error: testsmith starts its workers itself\n  see testsmith --help");
        return ExitCode::from(2);
    };
    finish(run(&WorkerFolder(folder.into())))
}

fn run(layout: &WorkerFolder) -> Result<(), Box<dyn Error>> {
    let setup: Setup = serde_json::from_slice(&fs::read(layout.setup())?)?;
    let marker_file = layout.open_marker()?;
    let marker = Marker::map(&marker_file)?;
    let (requests, answers) = take_standard_streams()?;
    env::set_current_dir(layout.cwd())?;
    #[cfg(unix)]
    crate::runner::sandbox::forbid_core_dumps();
    #[cfg(target_os = "linux")]
    {
        allow_any_file_name();
        if setup.kernel_sandbox {
            crate::runner::sandbox::kernel::confine(&[&layout.scratch()], None);
        }
    }

    // The lock comes free only when the controller is gone, and no Java code can hold up this thread.
    thread::Builder::new().spawn(move || {
        while marker_file
            .lock_shared()
            .is_err_and(|error| error.kind() == io::ErrorKind::Interrupted)
        {}
        exit_now(1)
    })?;

    let java = thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(move || {
            // SAFETY: gettid takes nothing and cannot fail.
            #[cfg(target_os = "linux")]
            marker.set(crate::runner::sandbox::marker::Slot::Thread, unsafe {
                libc::syscall(libc::SYS_gettid)
            }
                as i32);
            // Exits from here, so that the pipes close only once the reason is in the log.
            finish(vm::create(&setup).and_then(|jvm| {
                vm::serve_requests(&jvm, &marker, &requests, &answers)
                    .map_err(|fault| fault.to_string())
            }))
        })?;
    java.join().map_err(|_| "the worker panicked".into())
}

fn finish(result: Result<(), impl Display>) -> ! {
    if let Err(error) = &result {
        eprintln!("{error}");
    }
    exit_now(result.is_err().into())
}

/// Keeps the pipes for the protocol, and leaves the subject an empty input and the log as output.
fn take_standard_streams() -> io::Result<(File, File)> {
    #[cfg(unix)]
    let (requests, answers, nothing) = {
        use std::os::fd::AsFd;
        (
            io::stdin().as_fd().try_clone_to_owned()?,
            io::stdout().as_fd().try_clone_to_owned()?,
            c"/dev/null",
        )
    };
    #[cfg(windows)]
    let (requests, answers, nothing) = {
        use std::os::windows::io::AsHandle;
        (
            io::stdin().as_handle().try_clone_to_owned()?,
            io::stdout().as_handle().try_clone_to_owned()?,
            c"NUL",
        )
    };
    // SAFETY: only the standard descriptors change, and no other thread runs yet.
    let moved = unsafe {
        let empty = libc::open(nothing.as_ptr(), libc::O_RDONLY);
        empty >= 0 && libc::dup2(empty, 0) >= 0 && libc::dup2(2, 1) >= 0 && libc::close(empty) == 0
    };
    if moved {
        Ok((requests.into(), answers.into()))
    } else {
        Err(io::Error::last_os_error())
    }
}

/// In the C locale, usual in containers, the JVM cannot open a path with an accent in it.
#[cfg(target_os = "linux")]
fn allow_any_file_name() {
    // SAFETY: no other thread runs yet, and nl_langinfo always returns a C string.
    unsafe {
        libc::setlocale(libc::LC_ALL, c"".as_ptr());
        if std::ffi::CStr::from_ptr(libc::nl_langinfo(libc::CODESET)) == c"ANSI_X3.4-1968" {
            env::set_var("LC_ALL", "C.UTF-8");
        }
    }
}

/// Skips exit handlers, which could wait for a JVM that is stuck.
fn exit_now(status: i32) -> ! {
    // SAFETY: nothing runs after this.
    unsafe { libc::_exit(status) }
}
