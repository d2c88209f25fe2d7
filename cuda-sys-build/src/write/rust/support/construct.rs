/// The margins keep a pointer to a neighbouring variable from looking like one into the value.
#[repr(C)]
struct __Room<T> {
    __before: u8,
    __value: T,
    __after: u8,
}

/// Has C++ make a value, and panics rather than move one that points into itself.
///
/// # Safety
///
/// The function must construct a `T` at the address that it is given.
#[inline]
pub(super) unsafe fn __construct<T>(__constructor: impl ::core::ops::FnOnce(*mut T)) -> T {
    let mut __room = ::core::mem::MaybeUninit::<__Room<T>>::zeroed();
    let __value = &raw mut (*__room.as_mut_ptr()).__value;
    __constructor(__value);
    let (__start, __size) = (__value.cast::<u8>(), ::core::mem::size_of::<T>());
    let __own = __start as usize..=__start as usize + __size;
    let __step = ::core::mem::align_of::<T>().min(8);
    for __at in (0..__size.saturating_sub(7)).step_by(__step) {
        ::core::assert!(
            !__own.contains(&__start.add(__at).cast::<usize>().read_unaligned()),
            "C++'s new `{}` points into itself, and Rust would move it: \
            have a C++ function construct it where it stays",
            ::core::any::type_name::<T>(),
        );
    }
    __value.read()
}
