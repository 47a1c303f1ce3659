//! Formulas as standard SQL.

use super::condition::{Condition, Formula};
use exnav_index::table::{Domain, Field};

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

pub(super) fn formula(formula: &Formula, fields: &[Field]) -> String {
    let (parts, joint, if_none) = match formula {
        Formula::Any(parts) if parts.len() != 1 => (
            parts
                .iter()
                .map(|part| self::formula(part, fields))
                .collect(),
            " OR ",
            "1 = 0",
        ),
        _ => (conjuncts(formula, fields), " AND ", "1 = 1"),
    };
    let bracket = |part: String| {
        if joint == " OR " && part.contains(" AND ") {
            format!("({part})")
        } else {
            part
        }
    };
    if parts.is_empty() {
        if_none.into()
    } else {
        parts
            .into_iter()
            .map(bracket)
            .collect::<Vec<_>>()
            .join(joint)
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
    parts.sort_by_key(|part| part.replace(" >= ", " 0 "));
    parts
}

fn condition(condition: &Condition, fields: &[Field]) -> String {
    let name = |field: usize| quoted(&fields[field].name, '"');
    let or_null = |test: String, field, wanted| {
        if wanted {
            format!("({test} OR {} IS NULL)", name(field))
        } else {
            test
        }
    };
    let compare = |sign: f64, limit: f64| {
        format!(
            "{} {}",
            if sign > 0.0 { "<=" } else { ">=" },
            sign * limit + 0.0
        )
    };
    let plus = |value: f64| if value < 0.0 { '-' } else { '+' };
    match *condition {
        Condition::Bound {
            field,
            limit: f64::NEG_INFINITY,
            ..
        } => format!("{} IS NULL", name(field)),
        Condition::Bound {
            field,
            sign,
            limit,
            or_missing,
        } => {
            let test = fields[field]
                .dates()
                .map_or_else(|| compare(sign, limit), |dates| dates.compare(sign, limit));
            or_null(format!("{} {test}", name(field)), field, or_missing)
        }
        Condition::Slope {
            terms: [(a, sign), (b, weight)],
            limit,
        } => {
            let factor = if weight.abs() == 1.0 {
                String::new()
            } else {
                format!("{} * ", weight.abs())
            };
            format!(
                "{} {} {factor}{} {}",
                name(a),
                plus(sign * weight),
                name(b),
                compare(sign, limit)
            )
        }
        Condition::Ellipse {
            fields,
            centre,
            radii,
        } => {
            let [x, y] = [0, 1].map(|i| {
                format!(
                    "({} {} {})",
                    name(fields[i]),
                    plus(-centre[i]),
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
        Condition::Among { field, ref allowed } => {
            let Domain::Levels(levels) = &fields[field].domain else {
                unreachable!("only categories have levels")
            };
            let listed = |wanted: bool| -> Vec<_> {
                let chosen = levels
                    .iter()
                    .zip(allowed.iter())
                    .filter(|(level, allowed)| **allowed == wanted && !level.is_empty());
                chosen.map(|(level, _)| quoted(level, '\'')).collect()
            };
            let or_missing = levels
                .iter()
                .zip(allowed.iter())
                .any(|(level, &allowed)| allowed && level.is_empty());
            let test = match (&listed(true)[..], &listed(false)[..]) {
                ([], _) if or_missing => return format!("{} IS NULL", name(field)),
                ([], _) => return "1 = 0".into(),
                (_, []) => "IS NOT NULL".into(),
                ([only], _) => format!("= {only}"),
                (within, without) if within.len() <= without.len() => {
                    format!("IN ({})", within.join(", "))
                }
                (_, without) => format!("NOT IN ({})", without.join(", ")),
            };
            or_null(format!("{} {test}", name(field)), field, or_missing)
        }
    }
}
