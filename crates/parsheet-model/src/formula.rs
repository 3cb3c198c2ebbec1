//! An expression with its place, and the checks of what it comes to in play.

use crate::{Diagnostic, EvalFailure, Expr, Fault, Ratio, Scope, Span, limits};

/// An expression as the model wrote it. Its faults point at it.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub expr: Expr,
    pub text: String,
    pub span: Span,
}

impl Formula {
    #[inline]
    pub fn value(&self, scope: &impl Scope) -> Result<Ratio, Fault> {
        self.expr.value(scope).map_err(|failure| self.explain(failure))
    }

    #[inline]
    pub fn holds(&self, scope: &impl Scope) -> Result<bool, Fault> {
        Ok(!self.value(scope)?.is_zero())
    }

    /// Evaluates a pay, a stake or a multiplier, which must not be negative.
    #[inline]
    pub fn amount(&self, scope: &impl Scope) -> Result<Ratio, Fault> {
        match self.value(scope)? {
            amount if amount.is_negative() => {
                Err(self.fault(format!("this comes to {amount}, but a pay, stake or multiplier can't be negative")))
            }
            amount => Ok(amount),
        }
    }

    pub fn probability(&self, scope: &impl Scope) -> Result<Ratio, Fault> {
        match self.value(scope)? {
            chance if (Ratio::ZERO..=Ratio::ONE).contains(&chance) => Ok(chance),
            chance => Err(self.fault(format!("this comes to {chance}, but a chance must be from 0 to 1"))),
        }
    }

    #[inline]
    pub fn spins(&self, scope: &impl Scope) -> Result<u32, Fault> {
        self.count_of("spins", scope)
    }

    /// Evaluates a count, which must be whole and at most [`limits::SPINS`]. `what` names it in the message.
    pub fn count_of(&self, what: &str, scope: &impl Scope) -> Result<u32, Fault> {
        let number = self.value(scope)?;
        match number.as_whole().and_then(|whole| u32::try_from(whole).ok()) {
            Some(spins) if spins <= limits::SPINS => Ok(spins),
            _ => Err(self.fault(format!(
                "this comes to {number}, but a count of {what} must be a whole number from 0 to {}",
                limits::SPINS
            ))),
        }
    }

    /// Evaluates the stops of a nudge, which are negative for one that goes up.
    pub fn stops(&self, scope: &impl Scope) -> Result<i64, Fault> {
        let (stops, most) = (self.value(scope)?, limits::STOPS as i64);
        let refusal =
            || self.fault(format!("this comes to {stops}, but a nudge is a whole number of up to {most} stops"));
        stops.as_whole().filter(|stops| (-most..=most).contains(stops)).ok_or_else(refusal)
    }

    /// Evaluates the number of symbols that a cell is to count as.
    pub fn size(&self, scope: &impl Scope) -> Result<usize, Fault> {
        self.extent("a size", limits::SIZE, scope)
    }

    pub fn side_of_giant(&self, scope: &impl Scope) -> Result<usize, Fault> {
        self.extent("a giant's side", limits::ROWS as u32, scope)
    }

    fn extent(&self, what: &str, most: u32, scope: &impl Scope) -> Result<usize, Fault> {
        let number = self.value(scope)?;
        let whole = number.as_whole().filter(|whole| (1..=most.into()).contains(whole));
        let refusal =
            || self.fault(format!("this comes to {number}, but {what} must be a whole number from 1 to {most}"));
        whole.map(|whole| whole as usize).ok_or_else(refusal)
    }

    /// Evaluates a reel or a row that a cell moves to, and counts it from 0. It is `None` if that is before the first.
    pub fn position(&self, scope: &impl Scope) -> Result<Option<usize>, Fault> {
        let whole =
            self.value(scope)?.as_whole().ok_or_else(|| self.fault("in some round, this is not a whole number"))?;
        Ok(usize::try_from(whole.saturating_sub(1)).ok())
    }

    /// Evaluates a cell's new value, which must not be negative if such a value `multiplies` wins.
    #[inline]
    pub fn cell_value(&self, multiplies: impl Fn() -> bool, scope: &impl Scope) -> Result<Ratio, Fault> {
        let amount = self.value(scope)?;
        if amount.is_negative() && multiplies() {
            return Err(self.fault(format!("this comes to {amount}, but a wild's value is a multiplier")));
        }
        Ok(amount)
    }

    /// Returns the fault of a mode's `given` that no spin has met.
    #[cold]
    pub fn never_holds(&self) -> Fault {
        let help = "a condition that can't hold is a mistake; one this rare is better bought with `play` and `with`";
        let message = "this condition held in none of the millions of spins that were tried";
        Diagnostic::error(self.span, message).help(help).into()
    }

    #[cold]
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Diagnostic::error(self.span, message).into()
    }

    /// Turns a failure to evaluate a part of this formula into a fault that points at the formula.
    #[cold]
    pub fn explain(&self, failure: EvalFailure) -> Fault {
        match failure {
            EvalFailure::Overflow => Diagnostic::overflow(self.span),
            EvalFailure::DivisionByZero => self.fault("this divides by zero in some round"),
            EvalFailure::Index => self.fault("in some round, the index of `nth` is not a whole number from 1"),
            EvalFailure::Count => self.fault("in some round, the count of `pays` is not a whole number from 0"),
            EvalFailure::OffGrid => self.fault("in some round, this reads a reel or row that the grid may not have"),
        }
    }
}
