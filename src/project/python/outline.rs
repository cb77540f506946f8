//! Describes Python modules in the terms in which subjects are chosen and changes are found.
//!
//! A module counts as a class, its classes as nested ones, and each statement as an instruction.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::{Interpreter, agent};
use crate::project::bytecode::{Bytecode, Call, ClassFile, Instruction, Method, Reference};
use crate::{Result, paths};

#[derive(Deserialize)]
struct Owner {
    is_generated: bool,
    digest: u64,
    declaration: u64,
    methods: Vec<Function>,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    has_logic: bool,
    branches: usize,
    /// The line and the digest of each statement.
    instructions: Vec<(u32, u64)>,
    /// The owner and the name of each function that it may call, with the line.
    calls: Vec<(String, String, u32)>,
    /// Each attribute or global with its line, and whether it is changed there.
    fields: Vec<(String, u32, bool)>,
    behaviour: u64,
}

/// A module that does not parse is left out.
pub(crate) fn outline(
    interpreter: &Interpreter,
    modules: &BTreeMap<String, PathBuf>,
) -> Result<Bytecode> {
    let files: BTreeMap<_, _> = modules
        .iter()
        .map(|(name, path)| (name, paths::text(path)))
        .collect();
    let owners: BTreeMap<String, Owner> = agent::ask(
        &interpreter.executable,
        &json!({"do": "outline", "modules": files}),
    )?;
    let class = |(name, owner): (String, Owner)| {
        let module = name.split('$').next().unwrap_or_default();
        let class = ClassFile {
            supertypes: Vec::new(),
            source_name: modules.get(module).map(|it| paths::file_name(it)),
            is_generated: owner.is_generated,
            is_injected: false,
            is_mapper: false,
            methods: owner
                .methods
                .into_iter()
                .map(|it| method(it, module))
                .collect(),
            fields: Vec::new(),
            digest: owner.digest,
            declaration: owner.declaration,
        };
        (name, class)
    };
    Ok(Bytecode(owners.into_iter().map(class).collect()))
}

fn method(function: Function, module: &str) -> Method {
    let reference = |(field, line, is_written): (String, u32, bool)| {
        let owner = module.to_owned();
        (
            line,
            if is_written {
                Reference::Write { owner, field }
            } else {
                Reference::Read { owner, field }
            },
        )
    };
    let call = |(owner, name, line)| Call {
        owner,
        signature: format!("{name}()"),
        line,
    };
    let name = function.name;
    Method {
        is_private: name.starts_with('_') && !name.ends_with("__"),
        is_static: false,
        is_synthetic: name.starts_with('<'),
        is_generated: false,
        is_handler: false,
        has_logic: function.has_logic,
        branches: function.branches,
        lines: function.instructions.iter().map(|it| it.0).collect(),
        calls: function.calls.into_iter().map(call).collect(),
        references: function.fields.into_iter().map(reference).collect(),
        instructions: function
            .instructions
            .into_iter()
            .map(|(line, hash)| Instruction { line, hash })
            .collect(),
        behaviour: function.behaviour,
        signature: format!("{name}()"),
    }
}
