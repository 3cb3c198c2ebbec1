//! The likely misreadings of one expression.

use parsheet_model::{Arithmetic, Comparison, Expr, Ratio, Reading};

/// What a misreading is of, which says what kind of round may show it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Misread {
    Threshold,
    Limit,
    Amount,
}

/// A misreading in words, and the whole expression as it then is.
pub(super) type Misreading = (Misread, String, Expr);

/// Returns the operands that are amounts or tests. Those that are a symbol, a reel or an index are left out, since another
/// value there need not exist.
fn operands(expr: &mut Expr) -> &mut [Expr] {
    match expr {
        Expr::Arithmetic(_, pair) | Expr::Compare(_, pair) => &mut pair[..],
        Expr::Not(inner) | Expr::Floor(inner) | Expr::Sum(_, inner) => std::slice::from_mut(inner),
        Expr::And(all) | Expr::Or(all) | Expr::Min(all) | Expr::Max(all) => all,
        Expr::If(parts) => &mut parts[..],
        Expr::Nth(parts) => &mut parts[1..],
        _ => &mut [],
    }
}

/// Returns the misreadings of the expression's outermost operation.
fn of_outermost(expr: &Expr, is_amount: bool, symbol_vars: &[usize]) -> Vec<Misreading> {
    let without = |all: &[Expr], at: usize| [&all[..at], &all[at + 1..]].concat();
    match expr {
        Expr::Compare(comparison, pair) => {
            let is_symbol = |side: &Expr| {
                matches!(side, Expr::Reading(Reading::Symbol | Reading::WinSymbol))
                    || matches!(side, Expr::Var(var) if symbol_vars.contains(var))
            };
            let other = match comparison {
                Comparison::AtLeast => Comparison::Greater,
                Comparison::Greater => Comparison::AtLeast,
                Comparison::AtMost => Comparison::Less,
                Comparison::Less => Comparison::AtMost,
                Comparison::Equal if !pair.iter().any(is_symbol) => Comparison::AtLeast,
                Comparison::Equal | Comparison::NotEqual => return Vec::new(),
            };
            let limit = pair[1].as_number();
            let read_as = |read: String| {
                format!(
                    "`{}{}` is read as `{read}`",
                    comparison.sign(),
                    limit.map_or(String::new(), |limit| format!(" {limit}"))
                )
            };
            let shown = |other: Comparison, limit: Option<Ratio>| {
                format!("{}{}", other.sign(), limit.map_or(String::new(), |limit| format!(" {limit}")))
            };
            let mut found =
                vec![(Misread::Threshold, read_as(shown(other, limit)), Expr::Compare(other, pair.clone()))];
            if let Some(limit) = limit
                .filter(|limit| *comparison == Comparison::AtLeast && *limit > Ratio::ONE && limit.as_whole().is_some())
            {
                let lower = Ratio::whole(limit.floor() - 1);
                found.push((
                    Misread::Threshold,
                    read_as(shown(*comparison, Some(lower))),
                    Expr::Compare(*comparison, [pair[0].clone(), Expr::Number(lower)].into()),
                ));
                found.push((
                    Misread::Threshold,
                    read_as(shown(Comparison::Equal, Some(limit))),
                    Expr::Compare(Comparison::Equal, pair.clone()),
                ));
            }
            found
        }
        Expr::Min(all) | Expr::Max(all) if all.len() > 1 => {
            let rebuilt = |rest| if matches!(expr, Expr::Min(_)) { Expr::Min(rest) } else { Expr::Max(rest) };
            let of_limit = |(at, limit): (usize, &Expr)| {
                Some((
                    Misread::Limit,
                    format!("the limit of {} is missing", limit.as_number()?),
                    rebuilt(without(all, at)),
                ))
            };
            all.iter().enumerate().filter_map(of_limit).collect()
        }
        Expr::And(all) if all.len() > 1 => (0..all.len())
            .map(|at| {
                (Misread::Threshold, format!("test {} of the `and` is missing", at + 1), Expr::And(without(all, at)))
            })
            .collect(),
        Expr::Arithmetic(Arithmetic::Multiply, pair) if is_amount => {
            let sides = ["first", "second"].into_iter().zip(pair.iter().zip(pair.iter().rev()));
            let variable = sides.filter(|(_, (factor, _))| factor.as_number().is_none());
            variable
                .map(|(which, (_, rest))| (Misread::Amount, format!("the {which} factor is missing"), rest.clone()))
                .collect()
        }
        Expr::Floor(inner) if is_amount => vec![(Misread::Amount, "`floor` is missing".into(), (**inner).clone())],
        Expr::Number(number) if is_amount => Vec::from_iter(
            number
                .add(Ratio::ONE)
                .map(|more| (Misread::Amount, format!("{number} is taken as {more}"), Expr::Number(more))),
        ),
        _ => Vec::new(),
    }
}

/// Returns every misreading of one part of the expression. Its numbers are changed only if it `is_amount`.
pub(super) fn misreadings(expr: &Expr, is_amount: bool, symbol_vars: &[usize]) -> Vec<Misreading> {
    let (mut found, mut copy) = (of_outermost(expr, is_amount, symbol_vars), expr.clone());
    for (at, operand) in operands(&mut copy).iter().enumerate() {
        // A compared number is a threshold, and the number in a `min` or a `max` is a limit. Both have been misread already.
        let is_limit = matches!(expr, Expr::Min(_) | Expr::Max(_)) && operand.as_number().is_some();
        let is_amount = is_amount && !is_limit && !matches!(expr, Expr::Compare(..));
        found.extend(misreadings(operand, is_amount, symbol_vars).into_iter().map(|(kind, words, misread)| {
            let mut whole = expr.clone();
            operands(&mut whole)[at] = misread;
            (kind, words, whole)
        }));
    }
    found
}
