macro_rules! __zeroed_default {
    ($ty:ty) => {
        impl ::core::default::Default for $ty {
            #[inline]
            fn default() -> Self {
                unsafe { ::core::mem::zeroed() }
            }
        }
    };
}
