//! The command that writes a game's PAR sheet, and those of its variants.

use crate::{Answer, Error, Game, Options};
use parsheet_analysis::{ComparedGame, Engines, ParSheet, analyze, report};
use parsheet_load::{Model, Overrides, unwritable};
use parsheet_report::{pages, slug};
use std::path::{Path, PathBuf};

impl Game {
    /// Analyzes and simulates the game, reconciles the two, and writes the PAR sheet to `folder`. An interrupted run
    /// writes nothing.
    ///
    /// Unless the options name a variant, each of the model's variants gets a sheet of its own under `variants`.
    /// The variant `stake`, which rounds wins for the export, gets one only when it is named.
    pub fn report(&self, folder: impl AsRef<Path>, options: &Options) -> Result<Answer, Error> {
        let folder = folder.as_ref();
        let mut sheets = vec![(String::new(), self.sheet(folder, options)?)];
        let has_sheet = |name: &&str| options.overrides.variant.is_none() && !self.is_stake_variant(name);
        for name in self.model.spec.variant_names().into_iter().filter(has_sheet) {
            let mut places = (1..).map(|copy| {
                format!("variants/{}", slug(&if copy > 1 { format!("{name} {copy}") } else { name.into() }))
            });
            let place = places.find(|place| !place.ends_with('/') && sheets.iter().all(|(taken, _)| taken != place));
            sheets.push((place.unwrap_or_default(), self.sheet(folder, &options.clone().variant(name))?));
        }
        let of_variant = |(place, (sheet, _)): &(String, (ParSheet, _))| ComparedGame {
            analysis: sheet.analysis.clone(),
            folder: Some(place.clone()),
            passed: Some(sheet.passed()),
        };
        let mut others: Vec<ComparedGame> = sheets[1..].iter().map(of_variant).collect();
        others.extend(self.games_beside(options)?);
        let is_interrupted = options.settings.control.is_cancelled();
        sheets[0].1.0.others = others;
        sheets.iter_mut().for_each(|(_, (sheet, _))| sheet.analysis.identity.interrupted = is_interrupted);
        // The model's own sheet is written last, and gives the answer.
        let write = |(place, (sheet, model)): &(String, (ParSheet, Model))| {
            let folder = if place.is_empty() { folder.into() } else { folder.join(place) };
            let answer = Answer::of_text(sheet, pages::summary(sheet), sheet.passed());
            answer.shown_as(pages::par_sheet(sheet, model)).written(&folder, "par")
        };
        sheets[1..].iter().try_for_each(|sheet| write(sheet).map(drop)).and_then(|()| write(&sheets[0]))
    }

    /// Analyzes the games that a sheet is compared with, and that have no sheet in this run.
    fn games_beside(&self, options: &Options) -> Result<Vec<ComparedGame>, Error> {
        let mut others = Vec::new();
        // The sheet of one variant shows the base game of each other version beside its own.
        let versions = [None].into_iter().chain(self.model.spec.variant_names().into_iter().map(Some));
        let is_other = |name: &Option<&str>| options.overrides.variant.as_deref().is_some_and(|own| Some(own) != *name);
        for name in versions.filter(is_other).filter(|name| name.is_none_or(|name| !self.is_stake_variant(name))) {
            let overrides = Overrides { variant: name.map(String::from), ..Overrides::default() };
            let base_game =
                |engines: &mut Engines, _: &[usize]| analyze(engines, &[engines.base_mode()], options.rounds);
            // A version that can't be analyzed, as one that is yet to be tuned, doesn't hold up this sheet.
            let analysis = self.run(&Options { mode: None, overrides, ..options.clone() }, base_game).ok();
            others.extend(analysis.map(|analysis| ComparedGame { analysis, folder: None, passed: None }));
        }
        let as_it_stands = Options { mode: None, overrides: Overrides::default(), ..options.clone() };
        for model in &options.compared {
            let game = Game { model: model.clone(), path: PathBuf::new() };
            let analysis = game.run(&as_it_stands, |engines, modes| analyze(engines, modes, options.rounds))?;
            others.push(ComparedGame { analysis, folder: None, passed: None });
        }
        Ok(others)
    }

    /// Works out one PAR sheet, and returns it with the model as the options have changed it.
    fn sheet(&self, folder: &Path, options: &Options) -> Result<(ParSheet, Model), Error> {
        self.run(options, |engines, modes| {
            // A folder that can't be written is better found before the work than after it.
            std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
            Ok((report(engines, modes, options.rounds)?, engines.model.clone()))
        })
    }
}

impl Options {
    /// Adds a game that [`Game::report`] shows side by side with the one that it is about.
    pub fn compare(mut self, other: Game) -> Options {
        self.compared.push(other.model);
        self
    }
}
