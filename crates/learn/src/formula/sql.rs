//! Formulas as standard SQL.

use super::condition::{Condition, Formula};
use exnav_index::table::{Domain, Field};

const ALWAYS: &str = "1 = 1";
const NEVER: &str = "1 = 0";

fn quoted(text: &str, quote: char) -> String {
    format!(
        "{quote}{}{quote}",
        text.replace(quote, &format!("{quote}{quote}"))
    )
}

/// Always with a point, so that no division is one of integers.
fn real(value: f64) -> String {
    format!("{:?}", value + 0.0)
}

fn name(field: &Field) -> String {
    quoted(&field.name, '"')
}

pub(crate) fn formula(whole: &Formula, fields: &[Field]) -> String {
    match whole {
        Formula::Any(parts) if parts.is_empty() => NEVER.into(),
        Formula::Any(parts) if parts.len() > 1 => {
            let bracketed = |part: String| {
                if part.contains(" AND ") {
                    format!("({part})")
                } else {
                    part
                }
            };
            let parts: Vec<_> = parts
                .iter()
                .map(|part| bracketed(formula(part, fields)))
                .collect();
            parts.join(" OR ")
        }
        _ => match &conjuncts(whole, fields)[..] {
            [] => ALWAYS.into(),
            parts => parts.join(" AND "),
        },
    }
}

/// The parts that must all hold, in the order of their columns' names.
fn conjuncts(whole: &Formula, fields: &[Field]) -> Vec<String> {
    let mut parts = match whole {
        Formula::Test(test) => vec![condition(test, fields)],
        Formula::All(parts) => parts
            .iter()
            .flat_map(|part| conjuncts(part, fields))
            .collect(),
        Formula::Any(parts) if let [only] = &parts[..] => conjuncts(only, fields),
        Formula::Any(_) => vec![format!("({})", formula(whole, fields))],
        Formula::Not(part) => vec![format!("({}) IS NOT TRUE", formula(part, fields))],
    };
    // A lower bound goes before the upper one.
    parts.sort_by_key(|part| part.replace(" >= ", " 0 "));
    parts
}

fn condition(condition: &Condition, fields: &[Field]) -> String {
    match *condition {
        Condition::Bound {
            field,
            sign,
            limit,
            or_missing,
        } => bound(&fields[field], sign, limit, or_missing),
        Condition::Slope {
            terms: [(a, sign), (b, weight)],
            limit,
        } => {
            let factor = if weight.abs() == 1.0 {
                String::new()
            } else {
                format!("{} * ", weight.abs())
            };
            let (a, b) = (name(&fields[a]), name(&fields[b]));
            format!(
                "{a} {} {factor}{b} {}",
                operator(sign * weight),
                comparison(sign, limit)
            )
        }
        Condition::Ellipse {
            fields: [a, b],
            centre,
            radii,
        } => ellipse([&fields[a], &fields[b]], centre, radii),
        Condition::Among { field, ref allowed } => among(&fields[field], allowed),
    }
}

/// What follows a value to say `sign * value <= limit`. Adding zero drops the sign of a negative zero.
fn comparison(sign: f64, limit: f64) -> String {
    format!(
        "{} {}",
        if sign > 0.0 { "<=" } else { ">=" },
        sign * limit + 0.0
    )
}

fn operator(value: f64) -> char {
    if value < 0.0 { '-' } else { '+' }
}

fn tested(field: &Field, test: &str, or_missing: bool) -> String {
    let name = name(field);
    if or_missing {
        format!("({name} {test} OR {name} IS NULL)")
    } else {
        format!("{name} {test}")
    }
}

fn bound(field: &Field, sign: f64, limit: f64, or_missing: bool) -> String {
    match field.dates() {
        _ if limit == f64::NEG_INFINITY => tested(field, "IS NULL", false),
        Some(dates) => tested(field, &dates.compare(sign, limit), or_missing),
        None => tested(field, &comparison(sign, limit), or_missing),
    }
}

fn ellipse(fields: [&Field; 2], centre: [f64; 2], radii: [f64; 2]) -> String {
    let [x, y] = [0, 1].map(|i| {
        format!(
            "({} {} {})",
            name(fields[i]),
            operator(-centre[i]),
            real(centre[i].abs())
        )
    });
    let [a, b] = radii.map(real);
    if a == b {
        format!("{x} * {x} + {y} * {y} <= {a} * {a}")
    } else {
        format!("{x} * {x} / ({a} * {a}) + {y} * {y} / ({b} * {b}) <= 1")
    }
}

/// Lists the allowed levels or the others, whichever are fewer.
fn among(field: &Field, allowed: &[bool]) -> String {
    let Domain::Levels(levels) = &field.domain else {
        unreachable!("only categories have levels")
    };
    let (mut within, mut without, mut or_missing) = (Vec::new(), Vec::new(), false);
    for (level, &is_allowed) in levels.iter().zip(allowed) {
        match (level.as_str(), is_allowed) {
            ("", _) => or_missing = is_allowed,
            (_, true) => within.push(quoted(level, '\'')),
            (_, false) => without.push(quoted(level, '\'')),
        }
    }
    let test = match (&within[..], &without[..]) {
        ([], _) if or_missing => return tested(field, "IS NULL", false),
        ([], _) => return NEVER.into(),
        (_, []) => "IS NOT NULL".into(),
        ([only], _) => format!("= {only}"),
        _ if within.len() <= without.len() => format!("IN ({})", within.join(", ")),
        _ => format!("NOT IN ({})", without.join(", ")),
    };
    tested(field, &test, or_missing)
}
