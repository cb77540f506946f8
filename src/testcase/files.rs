//! Gives a test the files that its subject asked for, and its temporary folder in place of a path
//! that was refused.

use smallvec::smallvec;

use super::text::fit;
use super::{Breeder, Input, Literal, Statement, Test, units};
use crate::catalog::{
    Catalog, Folder, FolderSetter, InputPurpose, LiteralKind, OperationId, TypeId,
};
use crate::subject::shape::Format;

/// Names in a folder often start with a number that orders them.
const STEMS: [&str; 8] = [
    "a",
    "b",
    "data",
    "1",
    "2",
    "1_first",
    "2_second",
    "3_add_third",
];

/// Something that the subject did with a path. The agent's `FileUses` says what each way means.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FileUse {
    pub way: FileWay,
    pub statement: usize,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FileWay {
    Missed,
    Listed,
    Changed,
    Strayed,
}

impl Test {
    /// The test, followed by a look at a file's lines or at whether it exists.
    pub fn looking_at(mut self, name: &str, look: OperationId, catalog: &Catalog) -> Self {
        let call = Statement::Call(look, smallvec![Input::of(self.len())]);
        let name = Statement::Literal(catalog[look].inputs[0], Literal::Text(units(name).into()));
        self.statements.extend([name, call]);
        self
    }

    /// The input that a literal is, if it is the name or the content of something that the test
    /// puts in its folder. The name is the first.
    pub fn slot_in_file(&self, literal: usize, catalog: &Catalog) -> Option<usize> {
        let folder = catalog.folder.as_ref()?;
        let mut calls = self
            .statements
            .iter()
            .filter(|it| it.operation().is_some_and(|id| folder.is_filled_by(id)));
        calls.find_map(|call| call.uses().position(|used| used == literal))
    }
}

impl Breeder<'_> {
    /// A test that meets one of the needs that its parent's run showed, most often the last.
    pub fn furnishing(mut self, parent: &Test, uses: &[FileUse]) -> Test {
        let last = uses.last().filter(|_| self.random.chance(0.6));
        let used = last.or_else(|| self.random.pick(uses));
        let Some((used, folder)) = used.zip(self.catalog.folder.as_ref()) else {
            return self.mutating(parent);
        };
        self.test = parent.clone();
        self.rescope();
        let culprit = parent.statements.get(used.statement);
        if let Some(id) = culprit.and_then(Statement::operation) {
            self.context = &self.hints.near[self.catalog[id].member];
        }
        if used.way == FileWay::Strayed {
            self.redirect(folder, used);
        } else {
            // After the files that it has, which may include the new one's folder.
            let filled = parent
                .statements
                .iter()
                .rposition(|it| it.operation().is_some_and(|id| folder.is_filled_by(id)));
            let at = filled.map_or(0, |last| last + 1).min(used.statement);
            self.insert_at(at, |this| this.supply(folder, used));
        }
        self.finish()
    }

    /// The statements that may affect the one at `position`, with those that fill the folder.
    pub(super) fn slice(&self, position: usize) -> Vec<usize> {
        let mut slice = self.test.slice(position);
        if let Some(folder) = &self.catalog.folder {
            for (at, statement) in self.test.statements[..position].iter().enumerate() {
                if statement
                    .operation()
                    .is_some_and(|id| folder.is_filled_by(id))
                {
                    slice.extend(statement.uses().chain([at]));
                }
            }
            slice.sort_unstable_by(|left, right| right.cmp(left));
            slice.dedup();
        }
        slice
    }

    fn supply(&mut self, folder: &Folder, used: &FileUse) {
        let name = used.name.as_str();
        let (parent, last) = name.rsplit_once('/').unwrap_or(("", name));
        // Names such as `.git` and `conf.d` are as often those of folders.
        let has_extension = last
            .rsplit_once('.')
            .is_some_and(|(stem, extension)| !stem.is_empty() && extension.len() > 1);
        let file_chance = if has_extension { 1.0 } else { 0.4 };
        match used.way {
            FileWay::Listed => {
                for _ in 0..=self.random.streak(0.5, 3) {
                    let is_file = self.random.chance(0.85);
                    let own = if is_file {
                        self.file_name()
                    } else {
                        self.random.one_of(STEMS).into()
                    };
                    let entry = format!("{name}/{own}");
                    self.make_entry(folder, entry.trim_start_matches('/'), is_file);
                }
            }
            // What is to be written needs its folder, and may have to replace something.
            FileWay::Changed if self.random.chance(0.6) => self.make_entry(folder, parent, false),
            _ => {
                let is_file = self.random.chance(file_chance);
                self.make_entry(folder, name, is_file);
            }
        }
    }

    /// Makes a file or a folder, after the folder that holds it.
    fn make_entry(&mut self, folder: &Folder, name: &str, is_file: bool) {
        let place = match name.rsplit_once('/') {
            _ if !is_file => name,
            Some((parent, _)) => parent,
            None => "",
        };
        let is_made = |statement: &Statement| {
            let given = statement
                .uses()
                .next()
                .and_then(|at| self.test.statements[at].literal());
            statement.operation() == Some(folder.make_folder)
                && given == Some(&Literal::Text(units(place).into()))
        };
        if !place.is_empty() && !self.test.statements.iter().any(is_made) {
            self.call_with_texts(folder.make_folder, [units(place)]);
        }
        if is_file {
            let content = self.content(name);
            self.call_with_texts(folder.make_file, [units(name), content]);
        }
    }

    /// A name that the code mentions, or one with an extension that it mentions.
    fn file_name(&mut self) -> String {
        let is_name = |text: &String| {
            let is_extension = |it: &str| {
                !it.is_empty()
                    && it
                        .chars()
                        .all(|it| it.is_ascii_lowercase() || it.is_ascii_digit())
            };
            !text.contains([' ', '/']) && text.rsplit_once('.').is_some_and(|it| is_extension(it.1))
        };
        let sources = [self.context, &self.hints.own, &self.hints.callees];
        let name = sources[self.random.below(2)..]
            .iter()
            .find_map(|constants| {
                let texts = constants
                    .texts
                    .iter()
                    .map(|it| String::from_utf16_lossy(it));
                self.random
                    .choose(texts.filter(is_name))
                    .filter(|_| self.random.chance(0.7))
            });
        let name = name.unwrap_or_else(|| ".txt".into());
        let stem = self.random.one_of(STEMS);
        match name.rsplit_once('.') {
            _ if self.random.chance(0.1) => self.random.one_of([stem, ".hidden"]).into(),
            Some(("" | "*", extension)) => format!("{stem}.{extension}"),
            Some((_, extension)) if self.random.chance(0.6) => format!("{stem}.{extension}"),
            _ => name.replace('*', stem),
        }
    }

    fn content(&mut self, name: &str) -> Vec<u16> {
        let format = match name.rsplit('.').next() {
            Some("json") => Some(Format::Json),
            Some("xml") => Some(Format::Xml),
            Some("properties") => Some(Format::Properties),
            _ => None,
        };
        let document = format.and_then(|_| self.document(format));
        let mut content = document
            .or_else(|| self.draw_document())
            .unwrap_or_else(|| {
                let lines = (0..=self.random.streak(0.5, 4))
                    .map(|_| self.unstructured_text(LiteralKind::Text));
                Vec::from_iter(lines).join(&u16::from(b'\n'))
            });
        fit(&mut content, LiteralKind::Bytes);
        content
    }

    /// Gives the temporary folder to whatever the refused path may have come from.
    fn redirect(&mut self, folder: &Folder, used: &FileUse) {
        let slice = self.slice(used.statement.min(self.test.len() - 1));
        let first = self.random.below(3);
        let _ = (first..first + 3).any(|way| match way % 3 {
            0 => self.redirect_text(folder, &slice, &used.name),
            1 => self.call_folder_setter(folder, &slice),
            _ => self.fill_path_input(folder, &slice),
        });
    }

    /// Replaces a text that is part of the path, or the value in an option such as `--path=a`.
    fn redirect_text(&mut self, folder: &Folder, slice: &[usize], path: &str) -> bool {
        let mut uses = Vec::new();
        for &user in slice {
            for (slot, input) in self.test.statements[user].inputs().iter().enumerate() {
                let given = input.position().map(|at| &self.test.statements[at]);
                if let Some(Statement::Literal(ty, Literal::Text(text))) = given
                    && self.catalog[*ty].literal == Some(LiteralKind::Text)
                    && !self.test.statements[user]
                        .operation()
                        .is_some_and(|id| self.catalog[id].makes_file())
                {
                    let text = String::from_utf16_lossy(text);
                    let value = text.find('=').map_or(0, |at| at + 1);
                    uses.extend(
                        path.contains(&text[value..])
                            .then_some((user, slot, value, text)),
                    );
                }
            }
        }
        let Some((user, slot, value, text)) = self.random.pick(&uses).cloned() else {
            return false;
        };
        let is_whole = path.ends_with(&text);
        let (made, user) = self.insert_at(user, |this| match value {
            1.. => this.call_with_texts(folder.option, [units(&text[..value])]),
            _ if is_whole && this.random.chance(0.6) => {
                let name = this.file_name();
                this.call_with_texts(folder.path_text, [units(&name)])
            }
            _ => this.call_with_texts(folder.folder_text, []),
        });
        self.test.statements[user].set_input(slot, Input::of(made));
        true
    }

    fn call_folder_setter(&mut self, folder: &Folder, slice: &[usize]) -> bool {
        let catalog = self.catalog;
        let mut calls = Vec::new();
        for &object in slice
            .iter()
            .filter(|&&at| !self.test.statements[at].is_null())
        {
            let fits = |it: &&FolderSetter| {
                catalog.accepts(
                    catalog[it.getter.unwrap_or(it.setter)].inputs[0],
                    self.type_at(object),
                )
            };
            calls.extend(folder.setters.iter().filter(fits).map(|it| (object, *it)));
        }
        let Some(&(object, FolderSetter { getter, setter })) = self.random.pick(&calls) else {
            return false;
        };
        self.insert_at(object + 1, |this| {
            let value = Input::of(this.temporary_folder(folder, catalog[setter].inputs[1])?);
            let part =
                getter.map(|id| this.push(Statement::Call(id, smallvec![Input::of(object)])));
            Some(this.push(Statement::Call(
                setter,
                smallvec![Input::of(part.unwrap_or(object)), value],
            )))
        });
        true
    }

    /// Sets a setting or a property that the test has left as it is by default.
    fn fill_path_input(&mut self, folder: &Folder, slice: &[usize]) -> bool {
        let mut inputs = Vec::new();
        for &at in slice {
            let statement = &self.test.statements[at];
            for (slot, optional) in statement.optional_inputs(self.catalog) {
                let is_named = matches!(
                    optional.purpose,
                    InputPurpose::Setting | InputPurpose::Property
                );
                let operation = statement
                    .operation()
                    .filter(|_| is_named && self.is_relevant(optional));
                inputs.extend(operation.map(|id| (at, slot, self.catalog[id].inputs[slot])));
            }
        }
        let Some(&(at, slot, ty)) = self.random.pick(&inputs) else {
            return false;
        };
        let (made, at) = self.insert_at(at, |this| this.temporary_folder(folder, ty));
        made.is_some_and(|made| {
            self.test.statements[at].set_input(slot, Input::of(made));
            true
        })
    }

    /// None unless the type is that of a path, a file or a text.
    fn temporary_folder(&mut self, folder: &Folder, ty: TypeId) -> Option<usize> {
        let gives = |id: OperationId| self.catalog[id].result == ty;
        if gives(folder.to_file) {
            let root = self.call_with_texts(folder.root, []);
            return Some(self.push(Statement::Call(folder.to_file, smallvec![Input::of(root)])));
        }
        let maker = [folder.root, folder.folder_text]
            .into_iter()
            .find(|&id| gives(id))?;
        Some(self.call_with_texts(maker, []))
    }

    fn call_with_texts<const N: usize>(&mut self, id: OperationId, texts: [Vec<u16>; N]) -> usize {
        let literals = self.catalog[id].inputs.iter().zip(texts);
        let inputs = literals.map(|(&ty, text)| {
            Input::of(self.push(Statement::Literal(ty, Literal::Text(text.into()))))
        });
        let call = Statement::Call(id, inputs.collect());
        self.push(call)
    }
}
