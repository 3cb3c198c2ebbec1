//! Finds what the rules can still tell of the counts on the first reels.
//!
//! A *test* is a part of a formula that reads nothing but counts, such as `count(A) == 20` or `reels(S)`. The later
//! reels can add only so much to each count, which settles many tests early. Two sets of counts are alike if each test
//! is the same function of the later reels for both. The sweep then keeps one of them to stand for both.

use parsheet_model::{Arithmetic, Comparison, Expr};

/// The least and the most that something can come to.
pub(super) type Range = (i128, i128);

/// Appends the largest tests inside an expression. `count` gives what stands for a part that is one known count.
pub(crate) fn find_tests(expr: &Expr, count: &impl Fn(&Expr) -> Option<Expr>, tests: &mut Vec<Expr>) {
    fn is_test(expr: &Expr, count: &impl Fn(&Expr) -> Option<Expr>) -> bool {
        match expr {
            Expr::Number(number) => number.as_whole().is_some(),
            Expr::Arithmetic(Arithmetic::Divide, _) => false,
            Expr::Arithmetic(..) | Expr::Compare(..) | Expr::Not(_) | Expr::And(_) | Expr::Or(_) => {
                expr.operands().iter().all(|operand| is_test(operand, count))
            }
            Expr::Min(_) | Expr::Max(_) | Expr::If(_) => expr.operands().iter().all(|operand| is_test(operand, count)),
            _ => count(expr).is_some(),
        }
    }
    if is_test(expr, count) {
        let mut test = expr.clone();
        test.replace(count);
        return tests.extend((test.as_number().is_none() && !tests.contains(&test)).then_some(test));
    }
    // Neighbours in an `and` or an `or` are one test together.
    for alike in expr.operands().chunk_by(|one, other| is_test(one, count) && is_test(other, count)) {
        match expr {
            Expr::And(_) if alike.len() > 1 => find_tests(&Expr::And(alike.into()), count, tests),
            Expr::Or(_) if alike.len() > 1 => find_tests(&Expr::Or(alike.into()), count, tests),
            _ => alike.iter().for_each(|operand| find_tests(operand, count, tests)),
        }
    }
}

/// Returns numbers that are equal only if every test is the same function of the later reels. Each variable of a test
/// stands for a count, whose range `counts` has.
pub(super) fn what_is_open(tests: &[Expr], counts: &[Range]) -> Vec<i128> {
    let mut key = Vec::new();
    for test in tests {
        let (least, _) = describe(test, counts, &mut key);
        key.push(least);
    }
    key
}

/// Returns the range of a test, and appends what tells how far it comes out above the least of that range.
fn describe(test: &Expr, counts: &[Range], key: &mut Vec<i128>) -> Range {
    let start = key.len();
    let is_sum = matches!(test, Expr::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, _));
    let of_operand = |operand| {
        let range = describe(operand, counts, key);
        key.extend((!is_sum).then_some(range.0));
        range
    };
    let all: smallvec::SmallVec<[Range; 8]> = test.operands().iter().map(of_operand).collect();
    let over_all = |choose: fn(i128, i128) -> i128| {
        all[1..].iter().fold(all[0], |so_far, next| (choose(so_far.0, next.0), choose(so_far.1, next.1)))
    };
    let range = match (test, &all[..]) {
        (Expr::Number(number), _) => (number.floor().into(), number.floor().into()),
        (&Expr::Var(count), _) => counts[count],
        (Expr::Arithmetic(Arithmetic::Add, _), _) => over_all(i128::saturating_add),
        (Expr::Arithmetic(Arithmetic::Subtract, _), &[one, other]) => {
            (one.0.saturating_sub(other.1), one.1.saturating_sub(other.0))
        }
        (Expr::Arithmetic(..), &[(a, b), (c, d)]) => {
            let corners = [(a, c), (a, d), (b, c), (b, d)].map(|(one, other)| one.saturating_mul(other));
            corners.into_iter().fold((i128::MAX, i128::MIN), |(least, most), of| (least.min(of), most.max(of)))
        }
        (&Expr::Compare(comparison, _), &[one, other]) => compared(comparison, one, other),
        (Expr::Not(_), &[(least, most)]) => (1 - most, 1 - least),
        (Expr::And(_) | Expr::Min(_), _) => over_all(i128::min),
        (Expr::Or(_) | Expr::Max(_), _) => over_all(i128::max),
        (Expr::If(_), &[(1, _), then, _]) => then,
        (Expr::If(_), &[(_, 0), _, otherwise]) => otherwise,
        (Expr::If(_), &[_, one, other]) => (one.0.min(other.0), one.1.max(other.1)),
        _ => unreachable!("no test has such a part"),
    };
    if range.0 == range.1 {
        key.truncate(start);
        key.push(-1);
    } else {
        key.push((key.len() - start) as i128);
    }
    range
}

fn compared(comparison: Comparison, one: Range, other: Range) -> Range {
    let (may_be_less, may_be_more) = (one.0 < other.1, one.1 > other.0);
    let may_be_equal = one.0 <= other.1 && other.0 <= one.1;
    let orders = [(may_be_less, -1), (may_be_equal, 0), (may_be_more, 1)].into_iter().filter(|order| order.0);
    let results = orders.map(|(_, order)| i128::from(comparison.holds(parsheet_model::Ratio::whole(order), 0.into())));
    results.fold((1, 0), |(least, most), result| (least.min(result), most.max(result)))
}
