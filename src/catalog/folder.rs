//! The operations on a test's temporary folder. Each name is relative to that folder.

use super::OperationId;

/// Present in the catalog of a subject that uses files.
#[derive(Clone)]
pub(crate) struct Folder {
    /// The folder as a `Path`.
    pub root: OperationId,
    /// Turns a `Path` into a `File`.
    pub to_file: OperationId,
    pub make_folder: OperationId,
    /// Takes a name and bytes.
    pub make_file: OperationId,
    /// The folder as a text.
    pub folder_text: OperationId,
    /// The path of a name, as a text.
    pub path_text: OperationId,
    /// A prefix such as `--path=`, followed by the folder.
    pub option: OperationId,
    pub lines: OperationId,
    pub exists: OperationId,
    pub setters: Vec<FolderSetter>,
}

/// A way to tell an object, such as a command's options, which folder to use.
#[derive(Clone, Copy)]
pub(crate) struct FolderSetter {
    /// Gives the part of the object that has the setter.
    pub getter: Option<OperationId>,
    pub setter: OperationId,
}

impl Folder {
    /// Whether the operation puts something in the folder, where any later call may find it.
    pub fn is_filled_by(&self, id: OperationId) -> bool {
        id == self.make_file || id == self.make_folder
    }

    pub fn is_handed_over_by(&self, id: OperationId) -> bool {
        self.setters
            .iter()
            .any(|it| it.setter == id || it.getter == Some(id))
    }

    pub fn is_inspected_by(&self, id: OperationId) -> bool {
        id == self.lines || id == self.exists
    }
}
