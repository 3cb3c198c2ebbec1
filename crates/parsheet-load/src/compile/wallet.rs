//! The `wallet` key, which any game may have.

use super::reader::NodeReader;
use crate::read::Node;
use parsheet_model::{WalletTerms, WinRounding};
use rust_decimal::Decimal;

const MOST_MONEY: i64 = 1_000_000_000_000;

impl NodeReader {
    pub fn wallet(&self, node: &Node) -> Option<WalletTerms> {
        let fields = self.fields(node, "a wallet", &["stakes", "coin", "rounding", "balance", "reset_below"])?;
        let coin = fields.need("coin").and_then(|coin| self.money(coin));
        let coins = |node: &Node| {
            let (amount, coin) = (self.money(node)?, coin?);
            let message = format!("this is not a whole number of coins of {coin}");
            self.require((amount % coin).is_zero(), node.span, message).and(Some(amount))
        };
        let stakes = fields.need("stakes").and_then(|stakes| self.list_of(stakes, "stakes", coins));
        let rounding = fields.need("rounding").and_then(|name| self.choice(name, "rounding", &WinRounding::NAMED));
        let (balance, reset_below) = (fields.optional("balance", coins), fields.optional("reset_below", coins));
        let stakes = stakes?;
        let balance = balance?.unwrap_or(stakes[0] * Decimal::from(200));
        Some(WalletTerms { stakes, coin: coin?, rounding: rounding?, balance, reset_below: reset_below? })
    }

    fn money(&self, node: &Node) -> Option<Decimal> {
        let amount = self.above_zero(node, "an amount of money")?.to_decimal().map(|amount| amount.normalize());
        let fits = |amount: &Decimal| amount.scale() <= 8 && *amount <= Decimal::from(MOST_MONEY);
        amount
            .filter(fits)
            .or_else(|| self.error(node.span, "money has at most 8 decimal places and 12 digits before them"))
    }
}
