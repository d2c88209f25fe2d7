/// A field that C++ packs.
#[repr(C, packed)]
#[derive(Clone, Copy, Debug)]
pub struct __Unaligned<T>(pub T);
