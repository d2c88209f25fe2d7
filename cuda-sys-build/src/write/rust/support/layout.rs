/// Has rustc confirm the layout that nvcc has confirmed.
macro_rules! __layout {
    ($ty:ty, size = $size:tt, align = $align:tt $(, $field:ident @ $at:tt)* $(,)?) => {
        const _: () = {
            ::core::assert!(::core::mem::size_of::<$ty>() == $size);
            ::core::assert!(::core::mem::align_of::<$ty>() == $align);
            $(::core::assert!(::core::mem::offset_of!($ty, $field) == $at);)*
        };
    };
}
