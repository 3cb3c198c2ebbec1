//! The random streams. Runs of one seed on different streams are independent.
//!
//! A stream's id is the FNV-1a hash of a key that is made here. The keys are part of what a seed means, so they must
//! never change. They are not the words that a user is shown, which may.

/// What a run is for. Each purpose has a stream of its own in each mode, so a mode gives the same rounds alone as among
/// others.
#[derive(Clone, Copy, Debug)]
pub enum Stream<'a> {
    /// The run that `simulate` plays, which is also the main run of a PAR sheet.
    Main,
    /// The part of a PAR sheet's main run that starts on the reel set with this index.
    OnReelSet(usize),
    /// The single spins of the stage with this name.
    Spins(&'a str),
    /// The rounds of `play`, `vectors` and `export`.
    SingleRounds,
    Sessions,
    Wallet,
    /// The search for a label, or for `max_win`.
    Focus(&'a str),
    /// The pilot of an estimate, and its main run.
    Pilot(Estimated),
    Estimate(Estimated),
    StageTables,
    WithoutLadders,
    WithoutCap,
    BestStatePilot,
    FromReset,
    FromBestState,
    /// The stretch of a convergence path that ends after this many rounds.
    Path(u64),
    Price,
    /// A mode that is priced with the entries in this YAML.
    Entries(&'a str),
    /// The rounds that a target needs beyond the analysis.
    Targets,
    PairedDesigns,
    /// A run of a reconciliation, of the mode as it is.
    Test(TestRun<'a>),
    /// A run of a reconciliation, of a mode with state whose rounds have been made independent.
    IndependentTest(TestRun<'a>),
    /// A feature that a reconciliation enters directly, by the name of its stage.
    Feature(&'a str),
    /// The same, by the plain player.
    PlainFeature(&'a str),
}

/// What the estimator is run for.
#[derive(Clone, Copy, Debug)]
pub enum Estimated {
    Rtp,
    RtpWithoutLadders,
    Cap,
    Tables,
}

impl Estimated {
    fn key(self) -> &'static str {
        match self {
            Estimated::Rtp => "the RTP",
            Estimated::RtpWithoutLadders => "the RTP without ladders",
            Estimated::Cap => "the cap",
            Estimated::Tables => "the tables",
        }
    }
}

/// The runs that a reconciliation plays of one mode.
#[derive(Clone, Copy, Debug)]
pub enum TestRun<'a> {
    Kernels,
    PlainPlayer,
    WithoutCap,
    StageTables,
    WithoutLadders,
    Strategy(&'a str),
    FromReset,
    /// The rounds from one state, which is given by the names and the values of its variables.
    FromState(&'a indexmap::IndexMap<String, f64>),
    StatesAfterRound,
}

impl Stream<'_> {
    pub(crate) fn id(self, mode: &str) -> u64 {
        let key = match self {
            Stream::Main => format!("simulating {mode}"),
            Stream::OnReelSet(set) => format!("simulating {mode} on set {set}"),
            Stream::Spins(stage) => format!("spins of {stage} in {mode}"),
            Stream::SingleRounds => format!("rounds of {mode}"),
            Stream::Sessions => format!("sessions of {mode}"),
            Stream::Wallet => format!("wallet of {mode}"),
            Stream::Focus(event) => format!("focusing on {event} in {mode}"),
            Stream::Pilot(estimated) => format!("pilot for {} of {mode}", estimated.key()),
            Stream::Estimate(estimated) => format!("estimating {} of {mode}", estimated.key()),
            Stream::StageTables => format!("watching {mode}"),
            Stream::WithoutLadders => format!("{mode} without ladders"),
            Stream::WithoutCap => format!("{mode} without the cap"),
            Stream::BestStatePilot => format!("looking for the best state of {mode}"),
            Stream::FromReset => format!("{mode} from a reset"),
            Stream::FromBestState => format!("{mode} from its best state"),
            Stream::Path(rounds) => format!("the path of {mode} to {rounds}"),
            Stream::Price => format!("pricing {mode}"),
            Stream::Entries(yaml) => format!("pricing {yaml}"),
            Stream::Targets => format!("targets of {mode}"),
            Stream::PairedDesigns => "comparing designs".into(),
            Stream::Test(run) => format!("{mode}{}", run.key()),
            Stream::IndependentTest(run) => format!("{mode}, independent rounds{}", run.key()),
            Stream::Feature(stage) => format!("{stage} entered directly"),
            Stream::PlainFeature(stage) => format!("{stage} entered directly, plain player"),
        };
        key.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    }
}

impl TestRun<'_> {
    fn key(self) -> String {
        match self {
            TestRun::Kernels => String::new(),
            TestRun::PlainPlayer => ", plain player".into(),
            TestRun::WithoutCap => ", without the cap".into(),
            TestRun::StageTables => ", tables of the stages".into(),
            TestRun::WithoutLadders => ", without ladders".into(),
            TestRun::Strategy(name) => format!(", strategy {name}"),
            TestRun::FromReset => ", rounds from a reset".into(),
            TestRun::FromState(state) => {
                let values: Vec<String> = state.iter().map(|(name, value)| format!("{name} = {value}")).collect();
                format!(", rounds from each state: {}", values.join(", "))
            }
            TestRun::StatesAfterRound => ", states after a round".into(),
        }
    }
}
