//! Parsers for the values that flags take.

use crate::Number;
use parsheet_model::limits;

pub fn number(text: &str) -> Result<Number, &'static str> {
    text.parse().map_err(|_| "write a number like 12, 0.36, 1/3 or 96.5%")
}

/// Parses a share such as an RTP. A number above 2 needs a percent sign, since a bare 95 is unlikely to mean 9,500%.
pub fn share(text: &str) -> Result<Number, &'static str> {
    let share = number(text).ok().filter(|share| text.contains('%') || share.0 <= limits::RTP);
    share.ok_or("write it like 96.5% or 0.965")
}

pub fn assignment(text: &str) -> Result<(String, Number), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it like free_spins=12")?;
    Ok((name.trim().into(), number(value)?))
}

/// Parses the parameter and the values of a sweep: a list, or a range with an optional step.
pub fn values(text: &str) -> Result<(String, Vec<Number>), &'static str> {
    const HOW: &str = "write it like spins=8..12, spins=8..20:4 or spins=8,10,15";
    let (name, values) = text.split_once('=').ok_or(HOW)?;
    let Some((from, rest)) = values.split_once("..") else {
        return Ok((name.trim().into(), values.split(',').map(number).collect::<Result<_, _>>()?));
    };
    let (to, step) = rest.split_once(':').map_or((rest, None), |(to, step)| (to, Some(step)));
    let (from, to) = (number(from)?.0, number(to)?.0);
    let span = to.sub(from).ok_or(HOW)?;
    // By default, a range of whole numbers that spans 2 to 40 goes in steps of 1, and any other in ten steps.
    let is_short = from.as_whole().and(span.as_whole()).is_some_and(|span| (2..=40).contains(&span));
    let usual = if is_short { Some(1.into()) } else { span.div(10.into()) };
    let step = step.map(number).transpose()?.map(|step| step.0).or(usual);
    let step = step.filter(|step| *step > 0.into() && from <= to).ok_or(HOW)?;
    let values = std::iter::successors(Some(from), |value| value.add(step)).take_while(|value| *value <= to);
    Ok((name.trim().into(), values.take(1_001).map(Number).collect()))
}

pub fn shard(text: &str) -> Result<(u32, u32), &'static str> {
    let parts = text.split_once('/').and_then(|(shard, shards)| shard.parse().ok().zip(shards.parse().ok()));
    parts.filter(|(shard, shards)| (1..=*shards).contains(shard)).ok_or("write it like 3/16, counting from 1")
}

pub fn stops(text: &str) -> Result<Vec<u32>, &'static str> {
    text.split(',').map(|stop| stop.trim().parse().map_err(|_| "write them like 3,17,5,22,9")).collect()
}

pub fn count(text: &str) -> Result<u64, &'static str> {
    let count =
        text.replace('_', "").parse::<f64>().ok().filter(|count| count.fract() == 0.0 && (1.0..=1e15).contains(count));
    count.map(|count| count as u64).ok_or("write a whole number from 1 to 1e15, like 5000 or 2.5e8")
}

/// Parses a time in seconds, or in minutes or hours with their letter.
pub fn duration(text: &str) -> Result<std::time::Duration, &'static str> {
    let units = [("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds =
        units.into_iter().find_map(|(letter, seconds)| Some(text.strip_suffix(letter)?.parse::<f64>().ok()? * seconds));
    seconds
        .filter(|seconds| *seconds > 0.0 && *seconds < 1e9)
        .map(std::time::Duration::from_secs_f64)
        .ok_or("write it like 90s, 5m or 1h")
}

/// Replaces each pattern such as `game.shard-*.json` by its files, which the shells of Windows leave to the program.
pub fn matching(paths: &[std::path::PathBuf]) -> Vec<std::path::PathBuf> {
    let files_of = |path: &std::path::PathBuf| {
        let found = path.to_str().filter(|_| !path.exists()).and_then(|pattern| glob::glob(pattern).ok());
        let found = Vec::from_iter(found.into_iter().flatten().flatten());
        if found.is_empty() { vec![path.clone()] } else { found }
    };
    paths.iter().flat_map(files_of).collect()
}
