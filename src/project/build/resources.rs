//! Redacted copies of the resources that a build has filled with private values, such as a password
//! that Maven's filtering has put into a properties file.
//!
//! The search reads the copy. Only the final check reads the real resource.

use std::path::{Path, PathBuf};

use super::Module;
use super::secrets::PrivateValues;
use crate::project::text::{Encoding, files_in};
use crate::{Error, Result};

/// Filtering is for text, and a larger file is data.
const MAX_BYTES: u64 = 1 << 20;

/// Writes the redacted copies, and gives each module those of the resources on its class path.
pub(super) fn add_redacted_copies(modules: &mut [Module], private: &PrivateValues) -> Result<()> {
    let mut of_main = Vec::new();
    for module in modules.iter_mut() {
        let outputs = module
            .class_path
            .iter()
            .filter(|entry| entry.is_dir() && module.is_generated(entry));
        let main = write_redacted_copies(module, outputs, "main", private)?;
        let tests = write_redacted_copies(module, module.test_classes.iter(), "test", private)?;
        of_main.extend(main.map(|folder| (module.build_folder.clone(), folder)));
        module.java.stand_ins.extend(tests);
    }
    for module in modules {
        for (build_folder, stand_ins) in &of_main {
            if module
                .class_path
                .iter()
                .any(|entry| entry.starts_with(build_folder))
            {
                module.java.stand_ins.push(stand_ins.clone());
            }
        }
    }
    Ok(())
}

/// Returns the folder of the redacted copies, if any resource needs one.
fn write_redacted_copies<'a>(
    module: &Module,
    outputs: impl Iterator<Item = &'a PathBuf>,
    name: &str,
    private: &PrivateValues,
) -> Result<Option<PathBuf>> {
    let folder = module.build_folder.join("testsmith-resources").join(name);
    let failed = Error::cannot("write", &folder);
    if folder.exists() {
        std::fs::remove_dir_all(&folder).map_err(failed)?;
    }
    for output in outputs {
        for file in files_in(output).unwrap_or_default() {
            let relative = file.strip_prefix(output).unwrap_or(&file);
            let Some(built) = text_of(&file) else {
                continue;
            };
            let sources = module
                .resources
                .iter()
                .filter_map(|root| text_of(&root.join(relative)));
            let hidden = private.hide_unless_in(&built, &sources.collect::<String>());
            if hidden != built {
                crate::paths::write(&folder.join(relative), hidden)?;
            }
        }
    }
    Ok(folder.is_dir().then_some(folder))
}

fn text_of(file: &Path) -> Option<String> {
    let is_small = file.metadata().ok()?.len() <= MAX_BYTES;
    let is_class = file
        .extension()
        .is_some_and(|extension| extension == "class");
    let bytes = (is_small && !is_class).then(|| std::fs::read(file))?.ok()?;
    Some(Encoding::default().decode(&bytes)).filter(|text| !text.contains('\0'))
}
