//! The types of number.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Element {
    /// An integer of this many bytes.
    Signed(u64),
    Unsigned(u64),
    Half,
    BFloat16,
    Float,
    Double,
}

impl Element {
    /// The type with this C++ name. A vector counts as its parts.
    pub fn named(name: &str) -> Option<Self> {
        let vector = name.trim_end_matches("_16a").trim_end_matches("_32a");
        Some(match vector.strip_suffix(['1', '2', '3', '4']).unwrap_or(name) {
            "float" => Self::Float,
            "double" => Self::Double,
            "__half" | "_Float16" => Self::Half,
            "__nv_bfloat16" => Self::BFloat16,
            "signed char" => Self::Signed(1),
            "short" => Self::Signed(2),
            "int" => Self::Signed(4),
            "long" | "long long" | "longlong" => Self::Signed(8),
            "bool" | "char" | "unsigned char" | "uchar" => Self::Unsigned(1),
            "unsigned short" | "ushort" => Self::Unsigned(2),
            "unsigned int" | "uint" => Self::Unsigned(4),
            "unsigned long" | "unsigned long long" | "ulong" | "ulonglong" => Self::Unsigned(8),
            _ => return None,
        })
    }

    pub fn size(self) -> u64 {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Half | Self::BFloat16 => 2,
            Self::Float => 4,
            Self::Double => 8,
        }
    }

    pub fn is_floating(self) -> bool {
        !matches!(self, Self::Signed(_) | Self::Unsigned(_))
    }

    /// The largest relative error that rounding alone is likely to give.
    pub fn rounding(self) -> f64 {
        match self {
            Self::Half | Self::BFloat16 => 5e-2,
            Self::Float => 1e-3,
            Self::Double => 1e-7,
            Self::Signed(_) | Self::Unsigned(_) => 0.0,
        }
    }

    /// The distance from 1 to the next floating-point number.
    pub fn epsilon(self) -> f64 {
        match self {
            Self::Half => 2_f64.powi(-10),
            Self::BFloat16 => 2_f64.powi(-7),
            Self::Float => f32::EPSILON.into(),
            Self::Double => f64::EPSILON,
            Self::Signed(_) | Self::Unsigned(_) => 0.0,
        }
    }

    /// The number that has these bits. A large integer is rounded.
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::Half => half(bits),
            Self::BFloat16 => f32::from_bits((bits as u32) << 16).into(),
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
            Self::Signed(_) | Self::Unsigned(_) => self.integer(bits) as f64,
        }
    }

    pub fn integer(self, bits: u64) -> i128 {
        let unused = 64 - 8 * self.size();
        match self {
            Self::Signed(_) => ((bits << unused) as i64 >> unused).into(),
            _ => bits.into(),
        }
    }

    pub fn show(self, bits: u64) -> String {
        match self {
            Self::Signed(_) | Self::Unsigned(_) => self.integer(bits).to_string(),
            Self::Double => format!("{:?}", self.value(bits)),
            _ => format!("{:?}", self.value(bits) as f32),
        }
    }
}

impl fmt::Display for Element {
    /// In the plural.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Signed(size) => write!(out, "{}-bit integers", 8 * size),
            Self::Unsigned(size) => write!(out, "unsigned {}-bit integers", 8 * size),
            Self::Half => out.write_str("halves"),
            Self::BFloat16 => out.write_str("bfloat16s"),
            Self::Float => out.write_str("floats"),
            Self::Double => out.write_str("doubles"),
        }
    }
}

/// IEEE 754's binary16: a sign, five bits of exponent and ten of fraction.
fn half(bits: u64) -> f64 {
    let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64);
    let magnitude = match exponent {
        0 => fraction * 2_f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2_f64.powi(exponent - 25),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}

#[test]
fn elements_are_shown_as_their_type() {
    let halves = [0x3e00, 0xfbff, 1, 0x7c00].map(|bits| Element::Half.show(bits));
    assert_eq!(halves, ["1.5", "-65504.0", "5.9604645e-8", "inf"]);
    assert_eq!(Element::BFloat16.show(0x3fc0), "1.5");
    assert_eq!(Element::Signed(2).show(0xfffe), "-2");
}
