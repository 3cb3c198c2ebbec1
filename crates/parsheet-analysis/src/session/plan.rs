//! The session that a user asks about.

use crate::engines::usage;
use parsheet_model::{Fault, Ratio};
use parsheet_stats::session::SessionTerms;
use serde::{Serialize, Serializer};

const MOST_ROUNDS: u64 = 1_000_000_000;
const LONGEST_STREAK: u64 = 1_000_000;
/// The session that is asked about. Money is in bets, except for the stake.
#[derive(Clone, Debug, Serialize)]
pub struct SessionPlan {
    pub rounds: u64,
    #[serde(serialize_with = "number")]
    pub bankroll: Ratio,
    #[serde(serialize_with = "optional_number")]
    pub stop_loss: Option<Ratio>,
    #[serde(serialize_with = "optional_number")]
    pub take_profit: Option<Ratio>,
    /// The length of the losing streak whose probability is wanted.
    pub streak: u64,
    /// The risk of ruin at which the needed bankroll is worked out.
    pub risk: f64,
    /// The confidence at which the house's reserve is worked out.
    pub confidence: f64,
    /// What a bet is worth in the model's wallet. If it is given, wins are rounded as the wallet would round them.
    #[serde(serialize_with = "optional_number")]
    pub stake: Option<Ratio>,
    /// The number of sessions to simulate for the figures that can't be derived.
    #[serde(skip)]
    pub sessions: Option<u64>,
}

impl SessionPlan {
    /// Returns an evening's play: 1,000 rounds with a bankroll that pays for 100. If a round costs ten bets or more, it
    /// is 100 rounds with a bankroll that pays for 20.
    pub fn usual(cost: Ratio) -> SessionPlan {
        let (rounds, paid_for) = if cost >= Ratio::whole(10) { (100, 20) } else { (1000, 100) };
        let bankroll = cost.mul(Ratio::whole(paid_for)).unwrap_or(cost);
        SessionPlan {
            rounds,
            bankroll,
            stop_loss: None,
            take_profit: None,
            streak: 10,
            risk: 0.05,
            confidence: 0.99,
            stake: None,
            sessions: None,
        }
    }

    /// Checks that the plan is in range, and converts it to the terms that `parsheet_stats` takes.
    pub(crate) fn terms(&self, cost: Ratio) -> Result<SessionTerms, Fault> {
        let require = |holds: bool, what: &str, range: &str| {
            if holds { Ok(()) } else { Err(usage(format!("{what} is out of range"), format!("it must be {range}"))) }
        };
        require((1..=MOST_ROUNDS).contains(&self.rounds), "the number of rounds", "from 1 to 1e9")?;
        require((1..=LONGEST_STREAK).contains(&self.streak), "the streak", "from 1 to 1e6")?;
        require(
            self.sessions.is_none_or(|count| (2..=1_000_000).contains(&count)),
            "the number of sessions",
            "from 2 to 1e6",
        )?;
        require(!self.bankroll.is_negative(), "the bankroll", "0 or more")?;
        for (bets, flag) in
            [(self.stop_loss, "--stop-loss"), (self.take_profit, "--take-profit"), (self.stake, "--stake")]
        {
            require(bets.is_none_or(|bets| bets > Ratio::ZERO), flag, "above 0")?;
        }
        for (chance, flag) in [(self.risk, "--risk"), (self.confidence, "--confidence")] {
            require(chance > 0.0 && chance < 1.0, flag, "between 0 and 100%, as in 5%")?;
        }
        let bets = |bets: Ratio| (bets.numerator() as u64, bets.denominator() as u64);
        let (stop_loss, take_profit) = (self.stop_loss.map(bets), self.take_profit.map(bets));
        Ok(SessionTerms {
            rounds: self.rounds,
            cost: bets(cost),
            bankroll: bets(self.bankroll),
            stop_loss,
            take_profit,
            risk: self.risk,
            confidence: self.confidence,
        })
    }
}

fn number<S: Serializer>(number: &Ratio, serializer: S) -> Result<S::Ok, S::Error> {
    number.to_f64().serialize(serializer)
}

fn optional_number<S: Serializer>(number: &Option<Ratio>, serializer: S) -> Result<S::Ok, S::Error> {
    number.map(Ratio::to_f64).serialize(serializer)
}
