//! What the tests share.

/// Whether CI covers this toolkit's version. A newer one may hold what nobody has seen yet.
pub const IS_TESTED_TOOLKIT: bool = cuda_sys::CUDART_VERSION <= 13050;
