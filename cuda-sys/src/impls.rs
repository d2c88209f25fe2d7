//! The macros that the generated bindings invoke.

use core::fmt;

macro_rules! c_enum {
    ($name:ident: [$($enumerator:ident),* $(,)?]) => {
        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                const NAMES: &[(i128, &str)] = &[$(($enumerator.0 as i128, stringify!($enumerator))),*];
                $crate::impls::name_or_number(self.0.into(), NAMES, f)
            }
        }

        operator!($name, BitOr bitor |, BitOrAssign bitor_assign);
        operator!($name, BitAnd bitand &, BitAndAssign bitand_assign);
    };
}

macro_rules! operator {
    ($name:ident, $trait:ident $method:ident $sign:tt, $assign_trait:ident $assign:ident) => {
        impl ::core::ops::$trait for $name {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0 $sign other.0)
            }
        }

        impl ::core::ops::$assign_trait for $name {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = *self $sign other;
            }
        }
    };
}

/// Where two enumerators share a value, the header's first one is printed.
pub fn name_or_number(
    value: i128,
    names: &[(i128, &str)],
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    match names.iter().find(|(known, _)| *known == value) {
        Some((_, name)) => f.pad(name),
        None => fmt::Debug::fmt(&value, f),
    }
}

/// Not derived, which would put 1, 1, 1 in a `dim3` field and leave a union partly unset.
macro_rules! zeroed_default {
    ($name:ident) => {
        impl Default for $name {
            #[inline]
            fn default() -> Self {
                // SAFETY: the fields are integers, floats, raw pointers, optional function
                // pointers and aggregates of those, and zero is valid for each.
                unsafe { ::core::mem::zeroed() }
            }
        }
    };
}

macro_rules! constructor {
    ($function:ident($($field:ident: $ty:ty),* $(,)?) -> $name:ident) => {
        #[doc = concat!("Builds a [`", stringify!($name), "`] from its fields, in order.")]
        #[inline]
        pub const fn $function($($field: $ty),*) -> $name {
            $name { $($field),* }
        }
    };
}
