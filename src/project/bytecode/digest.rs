//! Hashes what a class does, and leaves out line numbers and positions in the constant pool. Two
//! compilations of sources that differ only in comments or layout get the same hashes.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use noak::AccessFlags;
use noak::error::DecodeError;
use noak::reader::attributes::Code;
use noak::reader::attributes::RawInstruction as Op;
use noak::reader::attributes::annotations::{Annotation, ElementValue};
use noak::reader::cpool::{ConstantPool, Index, Item};
use noak::reader::{Attribute, AttributeContent, Class};
use xxhash_rust::xxh3::Xxh3Default;

type Decoded<T> = Result<T, DecodeError>;

/// Constants and annotations may nest, and in a damaged class they may do so without end.
const MAX_DEPTH: usize = 16;

/// In a `Code` attribute, the instructions follow two limits and their own length.
const CODE_OFFSET: usize = 8;

/// Kotlin's compiler records declarations and line numbers in these annotations.
const COMPILER_NOTES: [&str; 2] = [
    "Lkotlin/Metadata;",
    "Lkotlin/coroutines/jvm/internal/DebugMetadata;",
];

pub(super) struct Digester<'a, 'input> {
    pool: &'a ConstantPool<'input>,
    /// For each bootstrap method, its handle and then its arguments.
    bootstraps: Vec<Vec<&'a Item<'input>>>,
}

/// The hashes of one method's code.
pub(super) struct CodeDigest {
    /// Each instruction's offset and hash. A jump's target is left out, as inserted code moves it.
    pub instructions: Vec<(u32, u64)>,
    /// The hash of all instructions, with their targets and the exception handlers.
    pub whole: u64,
}

impl<'a, 'input> Digester<'a, 'input> {
    pub fn new(class: &'a Class<'input>) -> Decoded<Self> {
        let pool = class.pool();
        let mut bootstraps = Vec::new();
        for attribute in class.attributes() {
            let Ok(AttributeContent::BootstrapMethods(all)) = attribute?.read_content(pool) else {
                continue;
            };
            for method in all.methods() {
                let method = method?;
                let handle = pool.get(method.method_ref())?;
                let mut items = vec![pool.get(handle.reference)?];
                for argument in method.arguments() {
                    items.push(pool.get(argument?)?);
                }
                bootstraps.push(items);
            }
        }
        Ok(Self { pool, bootstraps })
    }

    /// The handle and the arguments of a bootstrap method.
    pub fn bootstrap(&self, number: u16) -> &[&'a Item<'input>] {
        self.bootstraps
            .get(usize::from(number))
            .map_or(&[], Vec::as_slice)
    }

    /// Hashes what a running program can see of a declaration: its modifiers and its annotations.
    pub fn declaration(
        &self,
        flags: AccessFlags,
        attributes: impl IntoIterator<Item = Decoded<Attribute<'input>>>,
    ) -> Decoded<u64> {
        let mut hasher = Xxh3Default::new();
        flags.bits().hash(&mut hasher);
        for attribute in attributes {
            match attribute?.read_content(self.pool) {
                Ok(AttributeContent::RuntimeVisibleAnnotations(all)) => {
                    for annotation in all.annotations() {
                        self.annotation(&annotation?, 0, &mut hasher)?;
                    }
                }
                Ok(AttributeContent::RuntimeVisibleParameterAnnotations(all)) => {
                    for (number, parameter) in all.parameters().into_iter().enumerate() {
                        for annotation in parameter?.annotations() {
                            number.hash(&mut hasher);
                            self.annotation(&annotation?, 0, &mut hasher)?;
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(hasher.finish())
    }

    /// Hashes the value of a field that is a compile-time constant.
    pub fn constant_value(
        &self,
        attributes: impl IntoIterator<Item = Decoded<Attribute<'input>>>,
    ) -> Decoded<Option<u64>> {
        for attribute in attributes {
            if let Ok(AttributeContent::ConstantValue(constant)) =
                attribute?.read_content(self.pool)
            {
                let mut hasher = Xxh3Default::new();
                self.plain_constant(self.pool.get(constant.value())?, &mut hasher)?;
                return Ok(Some(hasher.finish()));
            }
        }
        Ok(None)
    }

    /// `attribute` holds the bytes that `code` was read from.
    pub fn code(&self, code: &Code<'input>, attribute: &[u8]) -> Decoded<CodeDigest> {
        let bytes = attribute.get(CODE_OFFSET..).unwrap_or_default();
        let mut all = code.raw_instructions().collect::<Decoded<Vec<_>>>()?;
        // Kotlin's compiler adds these so that a debugger can stop on a line.
        all.retain(|(_, op)| !matches!(op, Op::Nop));
        let position = |offset: i64| all.partition_point(|(at, _)| i64::from(at.as_u32()) < offset);
        let (mut instructions, mut whole) = (Vec::new(), Xxh3Default::new());
        for (at, op) in &all {
            let mut hasher = Xxh3Default::new();
            let own = bytes.get(at.as_u32() as usize..).unwrap_or_default();
            let jumps = self.instruction(op, own, &mut hasher)?;
            let hash = hasher.finish();
            hash.hash(&mut whole);
            for jump in jumps {
                position(i64::from(at.as_u32()) + i64::from(jump)).hash(&mut whole);
            }
            instructions.push((at.as_u32(), hash));
        }
        for handler in code.exception_handlers() {
            [handler.start(), handler.end(), handler.handler()]
                .map(|at| position(at.as_u32().into()))
                .hash(&mut whole);
            if let Some(caught) = handler.catch_type() {
                self.pool.retrieve(caught)?.hash(&mut whole);
            }
        }
        Ok(CodeDigest {
            instructions,
            whole: whole.finish(),
        })
    }

    /// Hashes the instruction that `bytes` start with, and gives the distances that it may jump.
    /// The opcodes and their operands are those of chapter 6 of the JVM specification.
    fn instruction(&self, op: &Op, bytes: &[u8], hasher: &mut Xxh3Default) -> Decoded<Vec<i32>> {
        let byte = |at: usize| bytes.get(at).copied().unwrap_or_default();
        let (opcode, operand) = (byte(0), [byte(1), byte(2)]);
        // `ldc` becomes `ldc_w` as the constant pool grows.
        let is_wide_load = matches!(op, Op::LdCW { .. });
        (opcode - u8::from(is_wide_load)).hash(hasher);
        if let Some(index) = constant_operand(bytes) {
            self.constant(self.pool.get(index)?, 0, hasher)?;
        }
        let switch = |default: i32, pairs: Vec<(i32, i32)>, hasher: &mut Xxh3Default| {
            let (keys, mut jumps): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
            keys.hash(hasher);
            jumps.push(default);
            jumps
        };
        let operand_bytes = match (op, opcode) {
            (Op::LookupSwitch(table), _) => {
                let pairs = table.pairs().map(|pair| (pair.key(), pair.offset()));
                return Ok(switch(table.default_offset(), pairs.collect(), hasher));
            }
            (Op::TableSwitch(table), _) => {
                // noak 0.7 reads past a table whose last key is the largest `int`.
                let count = table.high().abs_diff(table.low()) as usize + 1;
                let pairs = table
                    .pairs()
                    .take(count)
                    .map(|pair| (pair.key(), pair.offset()));
                return Ok(switch(table.default_offset(), pairs.collect(), hasher));
            }
            (Op::GotoW { offset } | Op::JSrW { offset }, _) => return Ok(vec![*offset]),
            (_, 0x99..=0xa8 | 0xc6 | 0xc7) => return Ok(vec![i16::from_be_bytes(operand).into()]),
            (Op::MultiANewArray { .. }, _) => 3..4,
            (Op::IIncW { .. }, _) => 1..6,
            (_, 0xc4) => 1..4,
            (Op::SIPush { .. } | Op::IInc { .. }, _) => 1..3,
            (_, 0x10 | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc) => 1..2,
            _ => 0..0,
        };
        bytes.get(operand_bytes).hash(hasher);
        Ok(Vec::new())
    }

    fn constant(&self, item: &Item<'input>, depth: usize, hasher: &mut Xxh3Default) -> Decoded<()> {
        let pool = self.pool;
        std::mem::discriminant(item).hash(hasher);
        let mut member = |class, member| -> Decoded<()> {
            let class: Index<noak::reader::cpool::Class> = class;
            let member: Index<noak::reader::cpool::NameAndType> = member;
            (pool.retrieve(class)?, pool.retrieve(member)?).hash(hasher);
            Ok(())
        };
        let (bootstrap, name) = match item {
            _ if depth > MAX_DEPTH => return Ok(()),
            Item::FieldRef(field) => return member(field.class, field.name_and_type),
            Item::MethodRef(method) => return member(method.class, method.name_and_type),
            Item::InterfaceMethodRef(method) => return member(method.class, method.name_and_type),
            Item::MethodHandle(handle) => {
                handle.kind.hash(hasher);
                return self.constant(pool.get(handle.reference)?, depth + 1, hasher);
            }
            Item::Dynamic(site) => (site.bootstrap_method_attr, site.name_and_type),
            Item::InvokeDynamic(site) => (site.bootstrap_method_attr, site.name_and_type),
            plain => return self.plain_constant(plain, hasher),
        };
        pool.retrieve(name)?.hash(hasher);
        self.bootstrap(bootstrap)
            .iter()
            .try_for_each(|argument| self.constant(argument, depth + 1, hasher))
    }

    fn plain_constant(&self, item: &Item<'input>, hasher: &mut Xxh3Default) -> Decoded<()> {
        match item {
            Item::Class(class) => self.pool.retrieve(class.name)?.hash(hasher),
            Item::String(text) => self.pool.retrieve(text.string)?.hash(hasher),
            Item::MethodType(ty) => self.pool.retrieve(ty.descriptor)?.hash(hasher),
            Item::Utf8(text) => text.content.hash(hasher),
            Item::Integer(number) => number.value.hash(hasher),
            Item::Long(number) => number.value.hash(hasher),
            Item::Float(number) => number.value.to_bits().hash(hasher),
            Item::Double(number) => number.value.to_bits().hash(hasher),
            _ => {}
        }
        Ok(())
    }

    fn annotation(
        &self,
        annotation: &Annotation<'input>,
        depth: usize,
        hasher: &mut Xxh3Default,
    ) -> Decoded<()> {
        let name = self.pool.retrieve(annotation.type_())?;
        if COMPILER_NOTES.iter().any(|note| name == *note) {
            return Ok(());
        }
        name.hash(hasher);
        let mut values = BTreeMap::new();
        for pair in annotation.pairs() {
            let pair = pair?;
            values.insert(self.pool.retrieve(pair.name())?, pair.value());
        }
        values.iter().try_for_each(|(name, value)| {
            name.hash(hasher);
            self.element(value, depth + 1, hasher)
        })
    }

    fn element(
        &self,
        value: &ElementValue<'input>,
        depth: usize,
        hasher: &mut Xxh3Default,
    ) -> Decoded<()> {
        use ElementValue as Value;
        let index = match value {
            _ if depth > MAX_DEPTH => return Ok(()),
            Value::Annotation(inner) => return self.annotation(inner, depth, hasher),
            Value::Array(all) => {
                return all
                    .iter()
                    .try_for_each(|element| self.element(&element?, depth + 1, hasher));
            }
            Value::Boolean(index)
            | Value::Byte(index)
            | Value::Short(index)
            | Value::Int(index)
            | Value::Char(index) => index.as_u16(),
            Value::Long(index) => index.as_u16(),
            Value::Float(index) => index.as_u16(),
            Value::Double(index) => index.as_u16(),
            Value::String(index) | Value::Class(index) => index.as_u16(),
            Value::Enum { const_name, .. } => const_name.as_u16(),
        };
        self.plain_constant(self.pool.get(Index::<Item>::new(index)?)?, hasher)
    }
}

/// The entry of the constant pool that the instruction at the start of `bytes` refers to.
fn constant_operand<'input>(bytes: &[u8]) -> Option<Index<Item<'input>>> {
    let index = match *bytes {
        [0x12, index, ..] => index.into(),
        [
            0x13 | 0x14 | 0xb2..=0xbb | 0xbd | 0xc0 | 0xc1 | 0xc5,
            high,
            low,
            ..,
        ] => u16::from_be_bytes([high, low]),
        _ => return None,
    };
    Index::new(index).ok()
}
