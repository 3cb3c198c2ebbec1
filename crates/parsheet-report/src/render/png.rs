//! Charts as PNG, in a font that is built into the program.

use super::chart::{Painter, SIZE};
use crate::document::Chart;
use plotters::prelude::*;

/// The picture has twice the chart's size, and is drawn at twice that again to smooth its edges.
const SCALE: u32 = 2;

pub(crate) fn picture(chart: &Chart) -> Result<Vec<u8>, String> {
    let (width, height) = ((SIZE.0 * SCALE) as usize, (SIZE.1 * SCALE) as usize);
    let mut fine = vec![0u8; 12 * width * height];
    let area = BitMapBackend::with_buffer(&mut fine, (2 * width as u32, 2 * height as u32)).into_drawing_area();
    // This backend sets a font of the same size larger than SVG does.
    Painter::new(SIZE.0, 2 * SCALE as i32, 0.88).draw(chart, &area).map_err(|error| error.to_string())?;
    drop(area);
    // Each pixel is the mean of a 2 × 2 block of the finer drawing.
    let mut pixels = Vec::with_capacity(3 * width * height);
    for rows in fine.chunks_exact(12 * width) {
        for (upper, lower) in rows[..6 * width].chunks_exact(6).zip(rows[6 * width..].chunks_exact(6)) {
            let corners = |colour: usize| [upper[colour], upper[colour + 3], lower[colour], lower[colour + 3]];
            pixels.extend((0..3).map(|colour| (corners(colour).map(u16::from).iter().sum::<u16>() / 4) as u8));
        }
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_filter(png::Filter::Up);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels))
        .map_err(|error| error.to_string())?;
    Ok(file)
}
