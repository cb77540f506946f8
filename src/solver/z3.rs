//! Z3's library, which is inside the binary and is unpacked when it is first needed.

use std::ffi::{CStr, CString, c_char, c_void};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io, ptr};

use flate2::read::GzDecoder;
use libloading::Library;

use crate::unpack::{create_own_folder, write_unless_whole};

/// Empty on a platform for which Z3 is not published.
const PACKED: &[u8] = include_bytes!(env!("TESTSMITH_SOLVER"));
const FILE_NAME: &str = env!("TESTSMITH_SOLVER_NAME");
const OPTIONS: &str = "(set-option :memory_max_size 1024)(set-option :rewriter.hi_fp_unspecified true)\
                       (set-option :smt.arith.enable_hnf false)(set-option :pp.decimal true)(set-option :pp.decimal_precision 40)(set-option :pp.single_line true)";

type Context = *mut c_void;

/// Gives the library's path in a folder, and writes it there unless it is there already.
pub(super) fn unpack(folder: &Path) -> io::Result<PathBuf> {
    // A gzip file ends with the size of its content.
    let Some(&size) = PACKED.last_chunk() else {
        return Err(io::Error::other("this build has no Z3 for its platform"));
    };
    let library = folder.join(FILE_NAME);
    let is_whole =
        || fs::metadata(&library).is_ok_and(|it| it.len() == u64::from(u32::from_le_bytes(size)));
    create_own_folder(folder)?;
    write_unless_whole(&library, is_whole, |file| {
        let mut buffered = io::BufWriter::with_capacity(1 << 20, file);
        io::copy(&mut GzDecoder::new(PACKED), &mut buffered)?;
        buffered.flush()
    })?;
    Ok(library)
}

pub(super) struct Z3 {
    make_context: unsafe extern "C" fn(*mut c_void) -> Context,
    set_error_handler: unsafe extern "C" fn(Context, *mut c_void),
    evaluate: unsafe extern "C" fn(Context, *const c_char) -> *const c_char,
    delete_context: unsafe extern "C" fn(Context),
    _library: Library,
}

impl Z3 {
    pub fn load(path: &Path) -> Result<Self, libloading::Error> {
        // SAFETY: the file is the one that we unpacked, and these are the functions' types in z3_api.h.
        unsafe {
            let library = Library::new(path)?;
            Ok(Self {
                make_context: *library.get(b"Z3_mk_context")?,
                set_error_handler: *library.get(b"Z3_set_error_handler")?,
                evaluate: *library.get(b"Z3_eval_smtlib2_string")?,
                delete_context: *library.get(b"Z3_del_context")?,
                _library: library,
            })
        }
    }

    /// Each script has a context of its own, so that its output does not depend on those before it.
    pub fn run(&self, script: &str, limit: u64) -> String {
        let commands = format!("{OPTIONS}(set-option :rlimit {limit}){script}");
        let commands = CString::new(commands).unwrap_or_default();
        // SAFETY: the output belongs to the context, and is copied before that is deleted. Without
        // a handler, Z3 writes an error to the output and does not end the process.
        unsafe {
            let context = (self.make_context)(ptr::null_mut());
            (self.set_error_handler)(context, ptr::null_mut());
            let output = (self.evaluate)(context, commands.as_ptr());
            let output = CStr::from_ptr(output).to_string_lossy().into_owned();
            (self.delete_context)(context);
            output
        }
    }
}
