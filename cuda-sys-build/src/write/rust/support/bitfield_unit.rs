/// The bytes of a run of bitfields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct __BindgenBitfieldUnit<T> {
    storage: T,
}

impl<T> __BindgenBitfieldUnit<T> {
    pub const fn new(__storage: T) -> Self {
        Self { storage: __storage }
    }
}
