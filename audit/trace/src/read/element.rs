//! The types of number that a kernel's signature can give memory.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Element {
    /// An integer of this many bytes.
    Signed(usize),
    Unsigned(usize),
    Half,
    BFloat16,
    Float,
    Double,
    Pointer,
    /// A byte of a struct, or of memory that no signature describes.
    Unknown,
}

impl Element {
    /// What a parameter of this C++ type points to. It is `None` for `void *`, and for what is no
    /// pointer. A vector or a complex number counts as its parts.
    pub fn behind(parameter: &str) -> Option<Self> {
        let parameter = parameter.replace(" const", "").replace(" volatile", "");
        // A pointer to an array is written `float (*) [16]`.
        let array = parameter.split_once(" (*) [").map(|(element, _)| element);
        let target = array.or_else(|| parameter.strip_suffix(['*', '&']));
        let target = target.filter(|target| *target != "void")?;
        Some(match target.split_once('<') {
            _ if target.ends_with('*') => Self::Pointer,
            Some((template, part)) if template.ends_with("::complex") => {
                Self::named(part.trim_end_matches('>'))
            }
            _ => Self::named(target),
        })
    }

    fn named(name: &str) -> Self {
        let vector = name.trim_end_matches("_16a").trim_end_matches("_32a");
        match vector.strip_suffix(['1', '2', '3', '4']).unwrap_or(name) {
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
            _ => Self::Unknown,
        }
    }

    pub fn size(self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Unknown => 1,
            Self::Half | Self::BFloat16 => 2,
            Self::Float => 4,
            Self::Double | Self::Pointer => 8,
        }
    }

    /// For a floating-point type, the largest relative error that rounding alone is likely to give.
    pub fn rounding(self) -> Option<f64> {
        match self {
            Self::Half | Self::BFloat16 => Some(5e-2),
            Self::Float => Some(1e-3),
            Self::Double => Some(1e-9),
            _ => None,
        }
    }

    /// The value of an element's bytes. A large integer is rounded.
    pub fn value(self, bytes: &[u8]) -> f64 {
        let bits = bits(bytes);
        match self {
            Self::Half => half(bits),
            Self::BFloat16 => f32::from_bits((bits as u32) << 16).into(),
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
            _ => self.integer(bytes) as f64,
        }
    }

    pub fn integer(self, bytes: &[u8]) -> i128 {
        let unused = 64 - 8 * bytes.len();
        match self {
            Self::Signed(_) => ((bits(bytes) << unused) as i64 >> unused).into(),
            _ => bits(bytes).into(),
        }
    }

    pub fn show(self, bytes: &[u8]) -> String {
        match self {
            Self::Signed(_) | Self::Unsigned(_) => self.integer(bytes).to_string(),
            Self::Pointer | Self::Unknown => format!("{:#04x}", bits(bytes)),
            Self::Double => format!("{:?}", self.value(bytes)),
            _ => format!("{:?}", self.value(bytes) as f32),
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
            Self::Pointer => out.write_str("pointers"),
            Self::Unknown => out.write_str("bytes"),
        }
    }
}

fn bits(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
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
fn a_parameter_gives_its_memory_a_type() {
    for (parameter, element) in [
        ("float const*", Element::Float),
        ("double4_32a volatile*", Element::Double),
        ("__half2*", Element::Half),
        ("__nv_bfloat16*", Element::BFloat16),
        ("__nv_bfloat162*", Element::BFloat16),
        ("thrust::THRUST_300001::complex<double>*", Element::Double),
        ("int const (*) [16]", Element::Signed(4)),
        ("float* const*", Element::Pointer),
        ("Pair<float, float>*", Element::Unknown),
    ] {
        assert_eq!(Element::behind(parameter), Some(element), "{parameter}");
    }
    assert_eq!(["void const*", "View"].map(Element::behind), [None; 2]);
}

#[test]
fn elements_are_shown_as_their_type() {
    let halves =
        [0x3e00_u16, 0xfbff, 1, 0x7c00].map(|bits| Element::Half.show(&bits.to_le_bytes()));
    assert_eq!(halves, ["1.5", "-65504.0", "5.9604645e-8", "inf"]);
    assert_eq!(Element::BFloat16.show(&[0xc0, 0x3f]), "1.5");
    assert_eq!(Element::Signed(2).show(&[0xfe, 0xff]), "-2");
}
