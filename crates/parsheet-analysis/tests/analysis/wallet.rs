//! A wallet against an account that the test keeps.

use parsheet_analysis::{Wallet, WalletRefusal};
use parsheet_model::{WalletTerms, WinRounding};
use rust_decimal::Decimal;

fn wallet(rounding: WinRounding) -> Wallet {
    let stakes = [5, 25, 100].map(Decimal::from).into();
    Wallet::new(WalletTerms { stakes, coin: Decimal::ONE, rounding, balance: 1000.into(), reset_below: Some(5.into()) })
}

#[test]
fn carrying_accounts_for_every_hundredth() {
    let (mut wallet, mut rng) = (wallet(WinRounding::Carry), parsheet_play::Rng::new(1, 0, 0));
    // The test keeps its own account of the player's money, in whole hundredths.
    let mut worth = 100_000;
    for _ in 0..100_000 {
        let stake = [5, 25, 100][rng.below(3) as usize];
        let pay = [800, 200, 50, 36, 50, 200, 800][rng.below(64).count_ones() as usize];
        let (balance, reserve) = (worth / 100, worth % 100);
        assert_eq!(wallet.reset().is_ok(), balance < 5);
        worth = if balance < 5 { 100_000 + reserve } else { worth };
        assert_eq!(wallet.stake(stake.into()).is_ok(), worth / 100 >= stake);
        if worth / 100 >= stake {
            assert_eq!(wallet.ledger().balance, (worth / 100 - stake).into());
            assert_eq!(wallet.reset(), Err(WalletRefusal::NoReset));
            wallet.settle(Decimal::new(stake * pay, 2)).unwrap();
            worth += stake * (pay - 100);
        }
        assert_eq!(
            (wallet.ledger().balance, wallet.ledger().reserve),
            ((worth / 100).into(), Decimal::new(worth % 100, 2))
        );
    }
    let ledger = wallet.ledger();
    assert!(ledger.resets > 10 && ledger.lost_to_rounding.is_zero());
    assert_eq!(ledger.opening + ledger.topped_up + ledger.won, ledger.staked + ledger.balance + ledger.reserve);
}

#[test]
fn the_other_roundings_book_what_they_take_or_give() {
    for (rounding, credited, lost) in [(WinRounding::Down, [2, 1], 130), (WinRounding::Nearest, [3, 2], -70)] {
        let mut wallet = wallet(rounding);
        assert_eq!([250, 180].map(|win| wallet.settle(Decimal::new(win, 2)).unwrap()), credited.map(Decimal::from));
        assert_eq!((wallet.ledger().lost_to_rounding, wallet.ledger().reserve), (Decimal::new(lost, 2), Decimal::ZERO));
    }
}
