//! Parses one class file into a `ClassFile`.

use std::collections::BTreeMap;

use noak::error::DecodeError;
use noak::reader::attributes::{Code, RawInstruction as Op};
use noak::reader::cpool::{self, ConstantPool, Item};
use noak::reader::{AttributeContent, Class, Method as RawMethod};
use noak::{AccessFlags, MStr};

use super::digest::Digester;
use super::{Call, ClassFile, Field, Instruction, Method, Reference};
use crate::java::classfile::supertypes;

const MAPPINGS: [&str; 6] = [
    "/GetMapping;",
    "/PostMapping;",
    "/PutMapping;",
    "/PatchMapping;",
    "/DeleteMapping;",
    "/RequestMapping;",
];

impl ClassFile {
    pub(super) fn parse(bytes: &[u8]) -> std::result::Result<Self, DecodeError> {
        let class = Class::new(bytes)?;
        let pool = class.pool();
        let digester = Digester::new(&class)?;
        let mut class_file = Self {
            supertypes: supertypes(&class)?,
            declaration: digester.declaration(class.access_flags(), class.attributes())?,
            digest: xxhash_rust::xxh3::xxh3_64(bytes),
            ..Self::default()
        };

        for content in class
            .attributes()
            .into_iter()
            .filter_map(|it| it.ok()?.read_content(pool).ok())
        {
            class_file.is_generated |= marks_generated(&content, pool);
            class_file.is_mapper |= is_annotated(&content, pool, &["Lorg/mapstruct/Mapper;"]);
            if let AttributeContent::SourceFile(file) = content {
                class_file.source_name = Some(text(pool.get(file.source_file())?.content));
            }
        }
        for method in class.methods() {
            class_file
                .methods
                .push(read_method(&method?, pool, &digester)?);
        }
        for field in class.fields() {
            let field = field?;
            class_file.fields.push(Field {
                name: text(pool.retrieve(field.name())?),
                is_static: field.access_flags().contains(AccessFlags::STATIC),
                declaration: digester.declaration(field.access_flags(), field.attributes())?,
                is_private: field.access_flags().contains(AccessFlags::PRIVATE),
                constant: digester.constant_value(field.attributes())?,
            });
        }
        class_file.is_injected = is_injected(&class, &class_file.methods);
        Ok(class_file)
    }
}

fn read_method<'a>(
    raw: &RawMethod<'a>,
    pool: &ConstantPool<'a>,
    digester: &Digester<'_, 'a>,
) -> std::result::Result<Method, DecodeError> {
    let mut method = Method {
        signature: text(pool.get(raw.name())?.content) + &text(pool.get(raw.descriptor())?.content),
        is_private: raw.access_flags().contains(AccessFlags::PRIVATE),
        is_static: raw.access_flags().contains(AccessFlags::STATIC),
        is_synthetic: raw.access_flags().contains(AccessFlags::SYNTHETIC),
        behaviour: digester.declaration(raw.access_flags(), raw.attributes())?,
        ..Method::default()
    };
    for attribute in raw.attributes() {
        let attribute = attribute?;
        let Ok(content) = attribute.read_content(pool) else {
            continue;
        };
        method.is_generated |= marks_generated(&content, pool);
        method.is_handler |= is_annotated(&content, pool, &MAPPINGS);
        if let AttributeContent::Code(code) = content {
            read_code(&code, pool, attribute.content(), digester, &mut method)?;
        }
    }
    Ok(method)
}

fn read_code<'a>(
    code: &Code<'a>,
    pool: &ConstantPool<'a>,
    attribute: &[u8],
    digester: &Digester<'_, 'a>,
    method: &mut Method,
) -> std::result::Result<(), DecodeError> {
    let mut starts = BTreeMap::new();
    for attribute in code.attributes().into_iter().flatten() {
        // noak 0.7 misreads this table: it takes each offset for four bytes.
        if pool.get(attribute.name())?.content == "LineNumberTable" {
            let rows = attribute
                .content()
                .get(2..)
                .unwrap_or_default()
                .as_chunks()
                .0;
            let number = |bytes| u32::from(u16::from_be_bytes(bytes));
            starts.extend(
                rows.iter()
                    .map(|&[a, b, c, d]| (number([a, b]), number([c, d]))),
            );
        }
    }
    method.lines = starts.values().copied().collect();
    let line_at = |offset: u32| {
        starts
            .range(..=offset)
            .next_back()
            .map_or(0, |start| *start.1)
    };
    let digest = digester.code(code, attribute)?;
    method.behaviour ^= digest.whole;
    method.instructions = digest
        .instructions
        .into_iter()
        .map(|(offset, hash)| Instruction {
            line: line_at(offset),
            hash,
        })
        .collect();
    let called = |index| {
        let item = pool.get(cpool::Index::<Item>::new(index)?)?;
        Ok::<_, DecodeError>(Vec::from_iter(callee(pool, item)))
    };
    for instruction in code.raw_instructions() {
        let (at, op) = instruction?;
        let line = line_at(at.as_u32());
        let referred = references(&op, pool, digester)?.into_iter();
        method
            .references
            .extend(referred.map(|reference| (line, reference)));
        let calls = match &op {
            Op::InvokeVirtual { index } => called(index.as_u16())?,
            Op::InvokeInterface { index, .. } => called(index.as_u16())?,
            Op::InvokeSpecial { index } | Op::InvokeStatic { index } => called(index.as_u16())?,
            Op::InvokeDynamic { index } => {
                let site = pool.retrieve(*index)?;
                // A record's own methods are made this way.
                method.has_logic |= !["toString", "hashCode", "equals"]
                    .contains(&text(site.name_and_type.name).as_str());
                // Its arguments are the lambdas and method references that it links.
                let arguments = digester
                    .bootstrap(site.bootstrap_method_attr)
                    .iter()
                    .skip(1);
                arguments
                    .filter_map(|argument| callee(pool, argument))
                    .collect()
            }
            other => {
                method.branches += exits(other);
                method.has_logic |= !only_moves(other);
                continue;
            }
        };
        let is_plain = |call: &Call| {
            call.owner == "kotlin.jvm.internal.Intrinsics"
                || (call.signature.starts_with("<init>") && method.signature.starts_with("<init>"))
        };
        method.has_logic |= !calls.iter().all(is_plain);
        method
            .calls
            .extend(calls.into_iter().map(|it| Call { line, ..it }));
    }
    Ok(())
}

fn references<'a>(
    op: &Op<'a>,
    pool: &ConstantPool<'a>,
    digester: &Digester<'_, 'a>,
) -> std::result::Result<Vec<Reference>, DecodeError> {
    let field = |index: cpool::Index<cpool::FieldRef<'a>>| {
        let field = pool.retrieve(index)?;
        Ok::<_, DecodeError>((dotted(field.class.name), text(field.name_and_type.name)))
    };
    let constant = |item: &Item<'a>| match item {
        Item::String(constant) => Some(Reference::Text(text(pool.retrieve(constant.string).ok()?))),
        Item::Class(class) => Some(Reference::Class(dotted(pool.retrieve(class.name).ok()?))),
        _ => None,
    };
    Ok(match op {
        Op::GetField { index } | Op::GetStatic { index } => {
            let (owner, field) = field(*index)?;
            vec![Reference::Read { owner, field }]
        }
        Op::PutField { index } | Op::PutStatic { index } => {
            let (owner, field) = field(*index)?;
            vec![Reference::Write { owner, field }]
        }
        Op::InstanceOf { index } | Op::CheckCast { index } => {
            vec![Reference::Class(dotted(pool.retrieve(*index)?.name))]
        }
        Op::LdC { index } | Op::LdCW { index } => Vec::from_iter(constant(pool.get(*index)?)),
        // A concatenation has its fixed text among these arguments.
        Op::InvokeDynamic { index } => {
            let arguments = digester.bootstrap(pool.get(*index)?.bootstrap_method_attr);
            arguments
                .iter()
                .filter_map(|argument| constant(argument))
                .collect()
        }
        _ => Vec::new(),
    })
}

fn exits(op: &Op) -> usize {
    match op {
        Op::LookupSwitch(it) => 1 + it.pairs().count(),
        Op::TableSwitch(table) => 2 + table.high().abs_diff(table.low()) as usize,
        Op::IfACmpEq { .. }
        | Op::IfACmpNe { .. }
        | Op::IfICmpEq { .. }
        | Op::IfICmpNe { .. }
        | Op::IfICmpLt { .. }
        | Op::IfICmpGe { .. }
        | Op::IfICmpGt { .. }
        | Op::IfICmpLe { .. }
        | Op::IfEq { .. }
        | Op::IfNe { .. }
        | Op::IfLt { .. }
        | Op::IfGe { .. }
        | Op::IfGt { .. }
        | Op::IfLe { .. }
        | Op::IfNonNull { .. }
        | Op::IfNull { .. } => 2,
        _ => 0,
    }
}

fn only_moves(op: &Op) -> bool {
    use Op::*;
    matches!(
        op,
        ALoad { .. }
            | ILoad { .. }
            | LLoad { .. }
            | FLoad { .. }
            | DLoad { .. }
            | GetField { .. }
            | PutField { .. }
            | GetStatic { .. }
            | CheckCast { .. }
            | LdC { .. }
            | LdCW { .. }
            | LdC2W { .. }
            | BIPush { .. }
            | SIPush { .. }
            | New { .. }
    ) || matches!(
        op,
        ALoad0
            | ALoad1
            | ALoad2
            | ALoad3
            | ILoad0
            | ILoad1
            | ILoad2
            | ILoad3
            | LLoad0
            | LLoad1
            | LLoad2
            | LLoad3
            | FLoad0
            | FLoad1
            | FLoad2
            | FLoad3
            | DLoad0
            | DLoad1
            | DLoad2
            | DLoad3
            | AConstNull
            | IConstM1
            | IConst0
            | IConst1
            | IConst2
            | IConst3
            | IConst4
            | IConst5
            | LConst0
            | LConst1
            | FConst0
            | FConst1
            | DConst0
            | DConst1
            | Dup
            | Nop
            | Return
            | AReturn
            | IReturn
            | LReturn
            | FReturn
            | DReturn
    )
}

fn callee<'a>(pool: &ConstantPool<'a>, item: &Item<'a>) -> Option<Call> {
    let item = match item {
        Item::MethodHandle(it) => pool.get(it.reference).ok()?,
        other => other,
    };
    let (class, member) = match item {
        Item::MethodRef(it) => (it.class, it.name_and_type),
        Item::InterfaceMethodRef(it) => (it.class, it.name_and_type),
        _ => return None,
    };
    let member = pool.retrieve(member).ok()?;
    Some(Call {
        owner: dotted(pool.retrieve(class).ok()?.name),
        signature: text(member.name) + &text(member.descriptor),
        line: 0,
    })
}

fn marks_generated<'a>(content: &AttributeContent<'a>, pool: &ConstantPool<'a>) -> bool {
    is_annotated(content, pool, &["Generated;"])
}

/// Whether an attribute has an annotation whose descriptor ends in one of these ways.
fn is_annotated<'a>(
    content: &AttributeContent<'a>,
    pool: &ConstantPool<'a>,
    endings: &[&str],
) -> bool {
    let annotations = match content {
        AttributeContent::RuntimeVisibleAnnotations(it) => it.annotations(),
        AttributeContent::RuntimeInvisibleAnnotations(it) => it.annotations(),
        _ => return false,
    };
    let mut names = annotations
        .into_iter()
        .filter_map(|it| Some(text(pool.get(it.ok()?.type_()).ok()?.content)));
    names.any(|it| endings.iter().any(|ending| it.ends_with(ending)))
}

fn is_injected(class: &Class, methods: &[Method]) -> bool {
    const POINTS: [&str; 4] = [
        "/Autowired;",
        "/Inject;",
        "/Resource;",
        "/PersistenceContext;",
    ];
    const COMPONENTS: [&str; 5] = [
        "/Component;",
        "/Service;",
        "/Repository;",
        "/Controller;",
        "/RestController;",
    ];
    let pool = class.pool();
    let of_fields = class
        .fields()
        .into_iter()
        .flatten()
        .flat_map(|it| it.attributes());
    let of_methods = class
        .methods()
        .into_iter()
        .flatten()
        .flat_map(|it| it.attributes());
    let mut of_members = of_fields
        .chain(of_methods)
        .filter_map(|it| it.ok()?.read_content(pool).ok());
    let mut own = class
        .attributes()
        .into_iter()
        .filter_map(|it| it.ok()?.read_content(pool).ok());
    let takes_arguments = |it: &Method| it.name() == "<init>" && it.signature != "<init>()V";
    !class.access_flags().contains(AccessFlags::ABSTRACT)
        && (of_members.any(|it| is_annotated(&it, pool, &POINTS))
            || (methods.iter().any(takes_arguments)
                && own.any(|it| is_annotated(&it, pool, &COMPONENTS))))
}

fn text(name: &MStr) -> String {
    name.chars_lossy().collect()
}

fn dotted(name: &MStr) -> String {
    text(name).replace('/', ".")
}
