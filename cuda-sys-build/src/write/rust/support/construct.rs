/// Has C++ make a value, and panics rather than move one that points into itself.
///
/// # Safety
///
/// The function must construct a `T` at the address that it is given.
#[inline]
unsafe fn __construct<T>(__constructor: unsafe extern "C" fn(*mut u8)) -> T {
    let mut __value = ::core::mem::MaybeUninit::<T>::zeroed();
    let __start = __value.as_mut_ptr().cast::<u8>();
    let __size = ::core::mem::size_of::<T>();
    __constructor(__start);
    let __own = __start as usize..=__start as usize + __size;
    let __step = ::core::mem::align_of::<T>().min(8);
    for __at in (0..__size.saturating_sub(7)).step_by(__step) {
        ::core::assert!(
            !__own.contains(&__start.add(__at).cast::<usize>().read_unaligned()),
            "C++'s default `{}` points into itself, and Rust would move it: \
            have a C++ function construct it where it stays",
            ::core::any::type_name::<T>(),
        );
    }
    __value.assume_init()
}
