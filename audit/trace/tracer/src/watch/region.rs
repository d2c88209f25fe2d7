//! The bytes that one side of a copy covers.

use std::ops::Range;

use crate::memory;

/// Rows of `width` bytes, `pitch` apart, in slices that are `slice_pitch` apart.
#[derive(Clone, Copy, PartialEq)]
pub struct Region {
    pub start: usize,
    pub pitch: usize,
    pub slice_pitch: usize,
    pub extent: Extent,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Extent {
    /// In bytes.
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

impl Region {
    pub fn flat(start: usize, size: usize) -> Self {
        Self {
            start,
            pitch: 0,
            slice_pitch: 0,
            extent: Extent { width: size, height: 1, depth: 1 },
        }
    }

    /// The region that begins `x` bytes, `y` rows and `z` slices further on.
    pub fn moved(self, [x, y, z]: [usize; 3]) -> Self {
        Self { start: self.start + x + y * self.pitch + z * self.slice_pitch, ..self }
    }

    pub fn rows(&self) -> usize {
        self.extent.height * self.extent.depth
    }

    pub fn size(&self) -> usize {
        self.extent.width * self.rows()
    }

    /// From its first byte to its last. It must not be empty.
    pub fn bounds(&self) -> Range<usize> {
        let Extent { width, height, depth } = self.extent;
        self.start..self.moved([width, height - 1, depth - 1]).start
    }

    pub fn has_gaps(&self) -> bool {
        self.bounds().len() != self.size()
    }

    /// Whether the regions may share a byte. Tiles that lie side by side in one image do not.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (one, two) = (self.bounds(), other.bounds());
        let are_side_by_side = || {
            let pitch = self.pitch;
            let distance = (other.start % pitch + pitch - self.start % pitch) % pitch;
            self.extent.width <= distance && distance + other.extent.width <= pitch
        };
        let share_pitch = self.pitch != 0 && self.pitch == other.pitch;
        one.start < two.end && two.start < one.end && !(share_pitch && are_side_by_side())
    }

    /// Whether this region is known to include every byte of the other.
    pub fn covers(&self, other: &Self) -> bool {
        let (outer, inner) = (self.bounds(), other.bounds());
        self == other || !self.has_gaps() && outer.start <= inner.start && inner.end <= outer.end
    }

    /// Whether the host can read it. Its memory may be mapped only for the GPU, or have been freed
    /// since a copy was queued.
    pub fn is_readable(&self) -> bool {
        let Range { start, end } = self.bounds();
        // The gaps between rows may be far larger than the rows, and need not be readable.
        match self.has_gaps() {
            true => memory::is_readable(start..start + 1) && memory::is_readable(end - 1..end),
            false => memory::is_readable(start..end),
        }
    }

    /// # Safety
    ///
    /// Every row must be readable for as long as it is used.
    pub unsafe fn each_row<'a>(self) -> impl Iterator<Item = &'a [u8]> {
        let Extent { width, height, depth } = self.extent;
        let rows = (0..depth).flat_map(move |z| (0..height).map(move |y| self.moved([0, y, z])));
        rows.map(move |row| unsafe { std::slice::from_raw_parts(row.start as *const u8, width) })
    }
}

#[test]
fn tiles_overlap_only_where_their_columns_do() {
    let extent = Extent { width: 4, height: 8, depth: 1 };
    let tile = |start| Region { start, pitch: 16, slice_pitch: 0, extent };
    let starts = [1003, 1004, 1012, 1013, 1016, 1128];
    assert_eq!(
        starts.map(|at| tile(1000).overlaps(&tile(at))),
        [true, false, false, true, true, false]
    );
    assert!(
        tile(1000).overlaps(&Region::flat(1115, 1)) && !tile(1000).overlaps(&Region::flat(1116, 1))
    );
}
