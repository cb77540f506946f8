//! Terms as bit-vectors and IEEE floating-point numbers, which is exactly what the machine computes.

use super::arithmetic;
use crate::runner::{Operator, Sort, Term};

pub(super) fn expression(term: &Term, terms: &[Term]) -> Option<String> {
    let names: Vec<_> = term.operands.iter().map(|id| format!("t{id}")).collect();
    let [a, b] = [0, 1].map(|at| names.get(at).map_or("", String::as_str));
    let Some(from) = term.operands.first().map(|&id| terms[id].sort) else {
        return literal(term.sort, &term.value);
    };
    let function = match term.operator {
        Operator::Convert => return convert(a, from, term.sort),
        Operator::Reinterpret if from.wraps() => float_of(term.sort),
        Operator::Reinterpret => "fp.to_ieee_bv",
        // The standard's remainder is another one, and takes far too many gates.
        Operator::Rem if from.is_float() => {
            let times = format!("(fp.roundToIntegral RTZ (fp.div RTZ {a} {b}))");
            return Some(format!("(fp.fma RNE (fp.neg {times}) {b} {a})"));
        }
        operator => match function(operator, from) {
            Some(function) => function,
            None => return arithmetic::unbounded(term, terms, &names),
        },
    };
    Some(format!("({function} {})", names.join(" ")))
}

/// None where the operator means the same for every sort, or the sort is not the machine's.
fn function(operator: Operator, sort: Sort) -> Option<&'static str> {
    let (on_integers, on_floats) = match operator {
        Operator::Add => ("bvadd", "fp.add RNE"),
        Operator::Sub => ("bvsub", "fp.sub RNE"),
        Operator::Mul => ("bvmul", "fp.mul RNE"),
        Operator::Div => ("bvsdiv", "fp.div RNE"),
        Operator::Neg => ("bvneg", "fp.neg"),
        Operator::Equal => ("=", "fp.eq"),
        Operator::Less => ("bvslt", "fp.lt"),
        Operator::Rem => ("bvsrem", ""),
        Operator::And => ("bvand", ""),
        Operator::Or => ("bvor", ""),
        Operator::Xor => ("bvxor", ""),
        Operator::Shl => ("bvshl", ""),
        Operator::Shr => ("bvashr", ""),
        Operator::Ushr => ("bvlshr", ""),
        Operator::Abs => ("", "fp.abs"),
        Operator::Sqrt => ("", "fp.sqrt RNE"),
        Operator::Floor => ("", "fp.roundToIntegral RTN"),
        _ => return None,
    };
    (sort.wraps() || sort.is_float()).then_some(if sort.wraps() { on_integers } else { on_floats })
}

/// The function that makes a float of a sort, from bits or by rounding.
pub(super) fn float_of(sort: Sort) -> &'static str {
    match sort {
        Sort::F32 => "(_ to_fp 8 24)",
        _ => "(_ to_fp 11 53)",
    }
}

fn convert(number: &str, from: Sort, to: Sort) -> Option<String> {
    let bits = to.bits();
    Some(match (from, to) {
        (Sort::I32, Sort::I64) => format!("((_ sign_extend 32) {number})"),
        (Sort::I64, Sort::I32) => format!("((_ extract 31 0) {number})"),
        (Sort::I32 | Sort::I64, Sort::Whole) => {
            let (zero, size) = (literal(from, "0")?, 1_u128 << from.bits());
            format!("(- (bv2int {number}) (ite (bvslt {number} {zero}) {size} 0))")
        }
        (Sort::Whole, Sort::I32 | Sort::I64) => format!("((_ int2bv {bits}) {number})"),
        (Sort::Whole, Sort::Real) => format!("(to_real {number})"),
        (Sort::Real, Sort::Whole) => format!("(to_int {number})"),
        (Sort::F32 | Sort::F64, Sort::I32 | Sort::I64) => {
            let most = i64::MAX >> (64 - bits);
            let limit = literal(from, &(most as u64 + 1).to_string())?;
            let [zero, least, most] = [0, !most, most].map(|it| integer(to, it));
            format!(
                "(ite (fp.isNaN {number}) {zero} (ite (fp.geq {number} {limit}) {most} \
                 (ite (fp.leq {number} (fp.neg {limit})) {least} ((_ fp.to_sbv {bits}) RTZ {number}))))"
            )
        }
        (Sort::I32 | Sort::I64 | Sort::F32 | Sort::F64, Sort::F32 | Sort::F64) => {
            format!("({} RNE {number})", float_of(to))
        }
        // Z3 makes no headway between floats and numbers of any size.
        _ => return None,
    })
}

fn integer(sort: Sort, value: i64) -> String {
    match sort.bits() {
        32 => format!("#x{:08x}", value as i32),
        _ => format!("#x{value:016x}"),
    }
}

pub(super) fn literal(sort: Sort, value: &str) -> Option<String> {
    let bits = match sort {
        Sort::I32 | Sort::I64 => return Some(integer(sort, value.parse().ok()?)),
        Sort::F32 => (value.parse::<f64>().ok()? as f32).to_bits().into(),
        Sort::F64 => value.parse::<f64>().ok()?.to_bits() as i64,
        _ => return arithmetic::literal(sort, value),
    };
    Some(format!("({} {})", float_of(sort), integer(sort, bits)))
}
