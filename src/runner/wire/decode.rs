//! Reads the agent's answer to a batch of tests.

use super::tag;
use crate::java::source::ClassName;
use crate::java::types::Primitive;
use crate::runner::bytes::Reader;
use crate::runner::trace::Trial;
use crate::runner::{
    Aspect, BuildId, Diagnosis, Distance, Ending, Fact, Frame, Isolation, Marks, Miss, Mode,
    NullSource, Observation, Outcome, Received, Trace, Value,
};
use crate::testcase::{FileUse, FileWay, Literal};

/// What an agent may say of an exception that the code did not choose.
const CRASH: u8 = 1;
const WRONG_TYPE: u8 = 2;
const INCIDENTAL: u8 = 3;
/// In the byte of an observation's ending: its isolation follows the message.
const HAS_ISOLATION: u8 = 0x80;

const NULL_OR_CAST: [u32; 2] = [
    hash_code("java.lang.NullPointerException"),
    hash_code("java.lang.ClassCastException"),
];

/// Reads the next trace of an answer.
pub(in crate::runner) fn decode(reader: &mut Reader, probes: usize, mode: &Mode) -> Option<Trace> {
    let observation = if mode.observe {
        Some(Box::new(read_observation(reader)?))
    } else {
        None
    };
    let (code, completed, steps) = (reader.byte()?, reader.byte()?.into(), reader.int()?);
    let (slowest, nulls) = (reader.byte()?.into(), reader.byte()?);
    let unanswered = Some((reader.byte()?, reader.byte()?)).filter(|it| it.0 != u8::MAX);
    let rejection = Some(reader.short()?).filter(|&status| status != 0);
    let (mut blame, mut fatal_mutant) = (0, None);
    let outcome = match code {
        0 => Outcome::Passed,
        1 => {
            let class = reader.int()?;
            blame = reader.byte()?;
            Outcome::Threw {
                class,
                is_crash: blame == CRASH,
            }
        }
        6 => {
            fatal_mutant = Some(reader.short()?.into()).filter(|&it| it != 0);
            Outcome::Lost
        }
        2 => Outcome::Invalid,
        3 => Outcome::Refused(reader.string()?),
        4 => Outcome::Exhausted,
        _ => Outcome::Unlinked(reader.string()?),
    };
    let files = (0..reader.byte()?)
        .map(|_| read_file_use(reader))
        .collect::<Option<_>>()?;
    let start = reader.0;
    let probe_bytes = reader.bytes(probes.div_ceil(8))?.len();
    let taken_count = usize::from(reader.short()?);
    reader.bytes(3 * taken_count)?;
    let count = reader.short()?;
    let mut misses = Vec::with_capacity(count.into());
    for _ in 0..count {
        let (edge, distance, statement) = (
            reader.short()?.into(),
            Distance(reader.double()?),
            reader.byte()?.into(),
        );
        misses.push(Miss {
            edge,
            distance,
            statement,
            operands_at: (start.len() - reader.0.len()) as u32,
        });
        match reader.byte()? {
            0 => None,
            1 | 2 => Some(reader.bytes(16)?),
            _ => Some(reader.raw_text().and(reader.raw_text())?),
        };
    }
    let raw = start[..start.len() - reader.0.len()].to_vec();
    let marks = Marks(reader.int()?);
    let diagnosis = match mode.diagnose && reader.byte()? != 0 {
        true => Some(Box::new(read_diagnosis(reader)?)),
        false => None,
    };
    let path = match mode.record_path {
        true => {
            let size = reader.int()? as usize;
            Some(serde_json::from_slice(reader.bytes(size)?).ok()?)
        }
        false => None,
    };
    let mut trials = Vec::new();
    let has_trials = mode.build == BuildId::Mutants;
    let count = if has_trials { reader.short()? } else { 0 };
    for _ in 0..count {
        let mutant = reader.short()?.into();
        let observation = match reader.short()? {
            0 => None,
            _ => Some(Box::new(read_observation(reader)?)),
        };
        trials.push(Trial {
            mutant,
            observation,
        });
    }
    let failed_on_null_or_cast = blame == WRONG_TYPE
        || matches!(outcome, Outcome::Threw { class, .. } if NULL_OR_CAST.contains(&class));
    Some(Trace {
        failed_on_null_or_cast,
        diagnosis,
        path,
        trials,
        fatal_mutant,
        is_incidental: blame == INCIDENTAL,
        outcome,
        completed,
        steps,
        slowest,
        nulls,
        unanswered,
        rejection,
        marks,
        misses,
        files,
        observation,
        raw,
        probe_bytes,
        taken_count,
    })
}

fn read_file_use(reader: &mut Reader) -> Option<FileUse> {
    let ways = [
        FileWay::Missed,
        FileWay::Listed,
        FileWay::Changed,
        FileWay::Strayed,
    ];
    Some(FileUse {
        way: *ways.get(usize::from(reader.byte()?))?,
        statement: reader.byte()?.into(),
        name: reader.string()?,
    })
}

fn read_observation(reader: &mut Reader) -> Option<Observation> {
    let mut results = Vec::new();
    while reader.byte()? != 0 {
        results.push((Marks(reader.int()?), read_value(reader)?));
    }
    let code = reader.byte()?;
    let ending = match code & !HAS_ISOLATION {
        0 => Ending::Returned,
        1 => Ending::Threw,
        2 => Ending::NullReceiver,
        4 => Ending::RanAway,
        _ => Ending::Unknown,
    };
    let finals = (0..reader.byte()?)
        .map(|_| read_value(reader))
        .collect::<Option<_>>()?;
    let mut thrown = Vec::new();
    while reader.byte()? != 0 {
        thrown.push(class(reader)?);
    }
    let message = match read_value(reader)? {
        Value::Text(text) => Some(text),
        _ => None,
    };
    let mut isolation = Vec::new();
    while code & HAS_ISOLATION != 0
        && let kind @ 1.. = reader.byte()?
    {
        isolation.push(match kind {
            1 => Isolation::Attribute(class(reader)?, reader.string()?, read_value(reader)?),
            2 => Isolation::Variable(reader.string()?),
            3 => Isolation::WorkingFolder,
            _ => Isolation::Warning(class(reader)?),
        });
    }
    Some(Observation {
        isolation,
        results,
        finals,
        thrown,
        message,
        ending,
    })
}

fn read_value(reader: &mut Reader) -> Option<Value> {
    let elements = |reader: &mut Reader| {
        (0..reader.byte()?)
            .map(|_| read_value(reader))
            .collect::<Option<_>>()
    };
    Some(match reader.byte()? {
        tag::NULL => Value::Null,
        tag::TEXT => Value::Text(reader.text()?),
        tag::LONG_TEXT => Value::LongText(reader.int()?),
        tag::BYTES => Value::Bytes(reader.text()?),
        tag::ENUM => Value::Enum(class(reader)?, reader.string()?),
        tag::ARRAY => Value::Array(reader.int()?, elements(reader)?),
        tag::LIST => Value::List(reader.int()?, elements(reader)?),
        tag::CALLS => Value::Calls(reader.int()?, elements(reader)?),
        tag::PARSED => Value::Parsed(reader.string()?, reader.string()?),
        tag::UNKNOWN => Value::Unknown,
        tag::JOURNAL => {
            let mut journal = Vec::new();
            while reader.byte()? != 0 {
                journal.push(Received {
                    method: reader.short()?.into(),
                    count: reader.int()?,
                    calls: (0..reader.byte()?)
                        .map(|_| elements(reader))
                        .collect::<Option<_>>()?,
                });
            }
            Value::Journal(journal)
        }
        tag::MAP => Value::Map(reader.int().and_then(|_| elements(reader))?),
        tag::SET => Value::Set(reader.int().and_then(|_| elements(reader))?),
        tag::COMPOSITE => {
            let (class, count) = (class(reader)?, reader.byte()?);
            let part = |_| Some((reader.string()?, read_value(reader)?));
            let (keywords, parts) = (0..count).map(part).collect::<Option<_>>()?;
            Value::Composite(Box::new((class, keywords)), parts)
        }
        tag::CLASS => Value::Class(class(reader)?),
        tag::RESPONSE => {
            let count = reader.short()?;
            let fact = |_| {
                Some(Fact {
                    aspect: *Aspect::ALL.get(usize::from(reader.byte()?))?,
                    name: reader.string()?,
                    value: read_value(reader)?,
                })
            };
            Value::Response((0..count).map(fact).collect::<Option<_>>()?)
        }
        tag::SAME => Value::Same(reader.byte()?.into()),
        tag::OBJECT => Value::Object(class(reader)?),
        other => match *Primitive::ALL.get(usize::from(other - tag::FIRST_PRIMITIVE))? {
            primitive if primitive.is_float() => {
                Value::Primitive(primitive, Literal::Float(reader.double()?))
            }
            primitive => Value::Primitive(primitive, Literal::Integer(reader.long()?)),
        },
    })
}

fn class(reader: &mut Reader) -> Option<ClassName> {
    Some(ClassName::new(&reader.string()?, &reader.string()?))
}

fn read_diagnosis(reader: &mut Reader) -> Option<Diagnosis> {
    let (exception, message, flags) = (reader.string()?, reader.string()?, reader.byte()?);
    let null_source = match reader.byte()? {
        1 => NullSource::Own,
        3 => NullSource::Unfilled,
        _ => NullSource::Unknown,
    };
    let (null_source_name, count) = (reader.string()?, reader.short()?);
    let frame = |_| {
        Some(Frame {
            class: reader.string()?,
            method: reader.string()?,
            file: reader.string()?,
            line: reader.int()?,
            on_class_path: reader.byte()? != 0,
            in_project: reader.byte()? != 0,
        })
    };
    Some(Diagnosis {
        exception,
        message,
        null_source,
        null_source_name,
        is_constructed: flags & 1 != 0,
        is_declared: flags & 2 != 0,
        frames: (0..count).map(frame).collect::<Option<_>>()?,
    })
}

/// Java's `String.hashCode`, for a text in ASCII.
const fn hash_code(text: &str) -> u32 {
    let (mut hash, mut at) = (0_u32, 0);
    while at < text.len() {
        hash = hash
            .wrapping_mul(31)
            .wrapping_add(text.as_bytes()[at] as u32);
        at += 1;
    }
    hash
}
