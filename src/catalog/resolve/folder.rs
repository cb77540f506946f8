//! Adds the operations with which a test prepares and inspects its temporary folder.

use super::builder::Builder;
use super::program::DEFAULT_TYPES;
use super::{inspectors, members};
use crate::catalog::{Folder, FolderSetter, OperationId, Role, TypeId};
use crate::java::types::{STRING, Type};
use crate::subject::classes::Inherited;

const FOLDER_RECIPES: &str = "testsmith.runtime.FolderRecipes";
const IO_RECIPES: &str = "testsmith.runtime.IoRecipes";
const FILE: &str = "java.io.File";
const PATH: &str = "java.nio.file.Path";
/// Words that tell a setter which takes a path as a text.
const PATH_WORDS: [&str; 7] = ["Dir", "Folder", "Path", "File", "Home", "Root", "Location"];
/// The types nearest to the subject come first in the catalog, and only those are searched.
const MAX_OWNERS: usize = 24;

/// Does nothing unless the subject or its callees use files.
pub(super) fn add_folder(builder: &mut Builder) {
    let calls = builder.program.code.methods.iter().flat_map(|it| &it.calls);
    let is_on_files = |owner: &str| {
        owner.starts_with("java.io.File")
            || owner.starts_with("java.nio.file.")
            || ["java.io.RandomAccessFile", "kotlin.io.FilesKt"].contains(&owner)
    };
    if calls.into_iter().any(|(owner, ..)| is_on_files(owner)) {
        builder.catalog.folder = folder(builder);
    }
}

fn folder(builder: &mut Builder) -> Option<Folder> {
    let setters = setters(builder);
    let mut recipe = |class: &str, name: &str| {
        let class = builder.program.classes.get(class)?;
        let member = class.members.iter().find(|it| it.name == name)?;
        members::add_declared(
            builder,
            &class,
            member,
            None,
            DEFAULT_TYPES[0],
            Role::Auxiliary,
            0,
        )
    };
    Some(Folder {
        root: recipe(IO_RECIPES, "folder")?,
        to_file: recipe(IO_RECIPES, "file")?,
        make_folder: recipe(FOLDER_RECIPES, "makeFolder")?,
        make_file: recipe(FOLDER_RECIPES, "makeFile")?,
        folder_text: recipe(FOLDER_RECIPES, "folderText")?,
        path_text: recipe(FOLDER_RECIPES, "pathText")?,
        option: recipe(FOLDER_RECIPES, "option")?,
        lines: recipe(FOLDER_RECIPES, "lines")?,
        exists: recipe(FOLDER_RECIPES, "exists")?,
        setters,
    })
}

/// The setters of paths on the objects that a test makes, and on what their getters give.
fn setters(builder: &mut Builder) -> Vec<FolderSetter> {
    let classes = builder.program.classes;
    let operations = builder.catalog.operations.iter();
    let made = operations
        .filter(|it| it.role >= Role::Maker)
        .map(|it| it.result);
    let mut owners: Vec<TypeId> = made.collect();
    owners.sort();
    owners.dedup();
    owners.retain(|&id| {
        classes
            .of(&builder.catalog[id].java)
            .is_some_and(|it| !it.platform)
    });
    let mut found = Vec::new();
    for id in owners.into_iter().take(MAX_OWNERS) {
        let ty = builder.catalog[id].java.clone();
        found.extend(setters_of(builder, &ty, None));
        for getter in classes.instance_members(&ty) {
            let part = &getter.member().erased.result;
            if inspectors::is_inspector(&getter, &ty)
                && classes.of(part).is_some_and(|it| !it.platform)
            {
                found.extend(setters_of(builder, part, Some((&ty, &getter))));
            }
        }
    }
    found
}

fn setters_of(
    builder: &mut Builder,
    ty: &Type,
    getter: Option<(&Type, &Inherited)>,
) -> Vec<FolderSetter> {
    let mut found = Vec::new();
    for inherited in builder.program.classes.instance_members(ty) {
        let member = inherited.member();
        let is_path = |taken: &Type| {
            taken.is(FILE)
                || taken.is(PATH)
                || (taken.is(STRING) && PATH_WORDS.iter().any(|it| member.name.contains(it)))
        };
        let is_setter = member.name.starts_with("set") || member.erased.result == *ty;
        if !is_setter || !matches!(&member.erased.parameters[..], [taken] if is_path(taken)) {
            continue;
        }
        let mut add = |owner, member| -> Option<OperationId> {
            members::add_inherited(builder, owner, member, DEFAULT_TYPES[0], Role::Auxiliary, 0)
        };
        match (
            getter.map(|(owner, getter)| add(owner, getter)),
            add(ty, &inherited),
        ) {
            (Some(None), _) | (_, None) => {}
            (getter, Some(setter)) => found.push(FolderSetter {
                getter: getter.flatten(),
                setter,
            }),
        }
    }
    found
}
