//! A player's money, in decimals, with every hundredth accounted for.

use parsheet_model::{WalletTerms, WinRounding};
use rust_decimal::Decimal;
use serde::{Serialize, Serializer};

/// The totals of a wallet. At all times, `opening + topped_up + won = staked + lost_to_rounding + balance + reserve`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Ledger {
    pub rounds: u64,
    pub resets: u64,
    #[serde(serialize_with = "digits")]
    pub opening: Decimal,
    #[serde(serialize_with = "digits")]
    pub topped_up: Decimal,
    #[serde(serialize_with = "digits")]
    pub staked: Decimal,
    /// The sum of the wins, before rounding.
    #[serde(serialize_with = "digits")]
    pub won: Decimal,
    #[serde(serialize_with = "digits")]
    pub lost_to_rounding: Decimal,
    #[serde(serialize_with = "digits")]
    pub balance: Decimal,
    /// The part of the wins that is carried forward because it is less than a coin.
    #[serde(serialize_with = "digits")]
    pub reserve: Decimal,
}

/// Serializes an amount as text, since a float would lose the hundredths that the ledger accounts for.
fn digits<S: Serializer>(amount: &Decimal, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&amount.normalize())
}

/// The reason why a wallet refuses an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WalletRefusal {
    TooLittleMoney,
    /// The balance isn't low enough for a reset, or a round is in play.
    NoReset,
    TooLarge,
}

/// A player's balance, from which stakes are taken and to which rounded wins are credited.
pub struct Wallet {
    terms: WalletTerms,
    ledger: Ledger,
    in_round: bool,
}

impl Wallet {
    /// This limit on the sum of the wins keeps every sum within a decimal's 28 digits.
    const MOST_WON: i64 = 1_000_000_000_000_000;
    const PLACES: u32 = 12;

    pub fn new(terms: WalletTerms) -> Wallet {
        Wallet {
            ledger: Ledger { opening: terms.balance, balance: terms.balance, ..Ledger::default() },
            terms,
            in_round: false,
        }
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// Starts a round, and takes its stake from the balance.
    pub fn stake(&mut self, amount: Decimal) -> Result<(), WalletRefusal> {
        if amount > self.ledger.balance {
            return Err(WalletRefusal::TooLittleMoney);
        }
        let ledger = &mut self.ledger;
        (ledger.balance, ledger.staked, ledger.rounds) =
            (ledger.balance - amount, ledger.staked + amount, ledger.rounds + 1);
        self.in_round = true;
        Ok(())
    }

    /// Ends the round with this win. Returns what is credited, which is a whole number of coins.
    pub fn settle(&mut self, win: Decimal) -> Result<Decimal, WalletRefusal> {
        let (ledger, coin, win) = (&mut self.ledger, self.terms.coin, win.round_dp(Self::PLACES));
        ledger.won =
            ledger.won.checked_add(win).filter(|&won| won < Self::MOST_WON.into()).ok_or(WalletRefusal::TooLarge)?;
        let kept = self.terms.rounding.of_coins().of(win / coin) * coin;
        let credited = WinRounding::Down.of_coins().of((kept + ledger.reserve) / coin) * coin;
        ledger.lost_to_rounding += win - kept;
        ledger.reserve += kept - credited;
        ledger.balance += credited;
        self.in_round = false;
        Ok(credited)
    }

    /// Sets the balance back to its opening one. The reserve is kept.
    pub fn reset(&mut self) -> Result<(), WalletRefusal> {
        let ledger = &mut self.ledger;
        if self.in_round || self.terms.reset_below.is_none_or(|limit| ledger.balance >= limit) {
            return Err(WalletRefusal::NoReset);
        }
        (ledger.topped_up, ledger.resets) = (ledger.topped_up + ledger.opening - ledger.balance, ledger.resets + 1);
        ledger.balance = ledger.opening;
        Ok(())
    }
}
