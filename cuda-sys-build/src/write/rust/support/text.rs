/// A `c"…"` literal that crates of every edition can include.
pub const fn __text(__bytes: &[u8]) -> &::core::ffi::CStr {
    match ::core::ffi::CStr::from_bytes_with_nul(__bytes) {
        ::core::result::Result::Ok(__string) => __string,
        ::core::result::Result::Err(_) => ::core::unreachable!(),
    }
}
