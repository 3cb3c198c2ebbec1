//! Convolves distributions directly where that is cheap and otherwise by FFT, and keeps a bound on the error.

use crate::series::Series;
use realfft::{RealFftPlanner, num_complex::Complex};
use std::cell::RefCell;

thread_local! {
    /// It keeps its plans, each of which takes longer to make than to use.
    static PLANNER: RefCell<RealFftPlanner<f64>> = RefCell::new(RealFftPlanner::new());
}

/// What an FFT convolution costs for each place and each doubling of its size, in direct multiplications.
const FFT_COST: f64 = 12.0;
/// The relative error of three transforms and a product, in the 2-norm and for each doubling of the size.
/// Higham (Accuracy and Stability of Numerical Algorithms, §24.1) bounds one transform by about 7 units of rounding.
const FFT_ERROR: f64 = 12.0 * f64::EPSILON;
/// Ends with less mass than this are cut off.
const NEGLIGIBLE: f64 = 1e-17;

/// Probability masses over a window of consecutive places. `masses[i]` lies at the place `first + i`.
#[derive(Clone, Default)]
pub(super) struct MassWindow {
    pub first: i64,
    pub masses: Vec<f64>,
    /// A bound on the sum of the errors of all masses, the ends cut off included.
    pub error: f64,
}

impl MassWindow {
    /// Returns the distribution with all its mass at one place.
    pub fn at(place: i64) -> MassWindow {
        MassWindow { first: place, masses: vec![1.0], error: 0.0 }
    }

    /// The place just past the last mass.
    pub fn end(&self) -> i64 {
        self.first + self.masses.len() as i64
    }

    pub fn total(&self) -> f64 {
        self.masses.iter().sum()
    }

    fn index(&self, place: i64) -> usize {
        place.saturating_sub(self.first).clamp(0, self.masses.len() as i64) as usize
    }

    /// The total mass at the places below this one.
    pub fn below(&self, place: i64) -> f64 {
        self.masses[..self.index(place)].iter().sum()
    }

    pub fn drop_below(&mut self, place: i64) {
        let dropped = self.index(place);
        self.masses.drain(..dropped);
        self.first += dropped as i64;
    }

    /// Drops the masses from this place up, and returns their total.
    pub fn drop_from(&mut self, place: i64) -> f64 {
        self.masses.drain(self.index(place)..).sum()
    }

    /// Cuts up to `mass` off each end, and adds what was cut to the error.
    fn trim(&mut self, mass: f64) {
        let count = |masses: &mut dyn Iterator<Item = &f64>| {
            let running = masses.scan(0.0, |sum, mass| Some(*sum + mass).inspect(|next| *sum = *next));
            running.take_while(|&sum| sum <= mass).fold((0, 0.0), |(count, _), sum| (count + 1, sum))
        };
        let (low, of_low) = count(&mut self.masses.iter());
        self.drop_below(self.first + low);
        let (high, of_high) = count(&mut self.masses.iter().rev());
        self.drop_from(self.end() - high);
        self.error += of_low + of_high;
    }
}

/// Convolves one distribution with many others. It keeps that one's Fourier transform, and counts the work done.
pub(super) struct Convolver<'a> {
    other: &'a MassWindow,
    series: Series,
    atoms: f64,
    /// The latest transform of `other`, after the number of masses that went into it and the size of the FFT.
    spectrum: (usize, usize, Vec<Complex<f64>>),

    /// The cost of the convolutions so far, in multiplications.
    pub work: f64,
}

impl<'a> Convolver<'a> {
    pub fn new(other: &'a MassWindow) -> Convolver<'a> {
        let series = Series::new(1, other.masses.clone());
        let atoms = series.atoms().count() as f64;
        Convolver { other, series, atoms, spectrum: (0, 0, Vec::new()), work: 0.0 }
    }

    /// Estimates the cost of a convolution with so many masses, directly and by FFT, if `length` of its places are
    /// wanted.
    pub fn costs(&self, masses: usize, length: usize) -> (f64, f64) {
        let size = (masses + self.other.masses.len().min(length)) as f64;
        let atoms = self.atoms.min(length as f64).min(masses as f64);
        (atoms * length as f64 + 60.0 * size, FFT_COST * size * size.log2().max(1.0) + 60.0 * size)
    }

    /// Returns the distribution of the sum of `other` and the argument, at the places below `end`.
    ///
    /// The direct method is more precise, so it is used if it costs no more than the FFT or than `allowance`. Errors of
    /// a and b in the two parts give the sum an error of `a + b + a·b`, to which that of the FFT is added.
    pub fn convolve(&mut self, window: &MassWindow, end: i64, allowance: f64) -> MassWindow {
        let (first, mut error) =
            (window.first + self.other.first, window.error + self.other.error * (1.0 + window.error));
        let length = end.min(window.end() + self.other.end() - 1).saturating_sub(first).max(0) as usize;
        if length == 0 || window.masses.is_empty() || self.other.masses.is_empty() {
            return MassWindow { first, masses: Vec::new(), error };
        }
        let masses = &window.masses[..window.masses.len().min(length)];
        let (direct, by_fft) = self.costs(masses.len(), length);
        let (masses, rounding) = match direct <= by_fft.max(allowance) {
            true => (Series::new(1, masses.into()).convolve(&self.series, length).spread(1, length), NEGLIGIBLE),
            false => self.by_fft(masses, length),
        };
        self.work += direct.min(by_fft);
        error += if rounding > NEGLIGIBLE { rounding } else { 0.0 };
        let mut sum = MassWindow { first, masses, error };
        sum.trim(rounding / 16.0);
        sum
    }

    /// Returns the first `length` masses of the convolution, and a bound on the sum of their errors.
    fn by_fft(&mut self, masses: &[f64], length: usize) -> (Vec<f64>, f64) {
        let taps = self.other.masses.len().min(length.next_power_of_two());
        let size = (masses.len() + taps).next_power_of_two();
        let size = if size > 64 && size / 4 * 3 >= masses.len() + taps { size / 4 * 3 } else { size };
        let (forward, inverse) =
            PLANNER.with_borrow_mut(|planner| (planner.plan_fft_forward(size), planner.plan_fft_inverse(size)));
        let transform = |masses: &[f64]| {
            let (mut padded, mut spectrum) = (masses.to_vec(), forward.make_output_vec());
            padded.resize(size, 0.0);
            forward.process(&mut padded, &mut spectrum).expect("the buffers have the plan's sizes");
            spectrum
        };
        if (self.spectrum.0, self.spectrum.1) != (taps, size) {
            self.spectrum = (taps, size, transform(&self.other.masses[..taps]));
        }
        let mut spectrum = transform(masses);
        spectrum.iter_mut().zip(&self.spectrum.2).for_each(|(one, other)| *one *= other);
        (spectrum[0].im, spectrum[size / 2].im) = (0.0, 0.0);
        let mut sum = vec![0.0; size];
        inverse.process(&mut spectrum, &mut sum).expect("the spectrum is that of real numbers");
        sum.truncate(length);
        sum.iter_mut().for_each(|mass| *mass = (*mass / size as f64).max(0.0));
        // Neither has more mass than 1, so the larger 2-norm bounds each term of the error.
        let norm = |masses: &[f64]| crate::series::dot(masses, masses).sqrt();
        let norm = norm(masses).max(norm(&self.other.masses[..taps]));
        (sum, FFT_ERROR * (size as f64).log2() * norm * (length as f64).sqrt())
    }
}
