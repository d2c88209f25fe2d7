/// Makes `Debug` print an enumerator's name.
macro_rules! __printing {
    ($ty:ty $(, $name:literal = $value:literal)* $(,)?) => {
        impl ::core::fmt::Debug for $ty {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::cuda_sys::__private::name_or_number(self.0.into(), &[$(($value, $name)),*], __f)
            }
        }
    };
}

/// Makes a printing enum an error, for `checkCudaErrors!` and `.result()`.
macro_rules! __status {
    ($ty:ty) => {
        impl ::core::error::Error for $ty {}

        impl ::core::fmt::Display for $ty {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(self, __f)
            }
        }

        impl ::cuda_sys::__private::Code for $ty {
            fn code(self) -> i64 {
                self.0 as i64
            }
        }
    };
}
