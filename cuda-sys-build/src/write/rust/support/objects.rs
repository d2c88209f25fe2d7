// A glob gives way to a name from C.
pub use self::__objects::exported::*;

/// These have a module of their own, so that no name from C can change them.
mod __objects {
    use ::core::{cell::UnsafeCell, fmt, marker::PhantomPinned, ops::Deref, ptr::NonNull, slice};

    pub mod exported {
        pub use super::CppBox;

        /// `use` all of this for the methods of a `std::vector` or a `std::string`. They are not
        /// in scope otherwise, so that a trait of your own may have the same names.
        pub mod cpp_slices {
            pub use super::super::CppSequence;
        }
    }

    /// Owns a C++ object, which stays where C++ has built it. Dropping this runs its destructor.
    ///
    /// It has the object's methods, and reads its fields. To hand the object over to C++, which
    /// then deletes it, pass [`this`](Self::this) and `std::mem::forget` the box.
    #[must_use = "the object is destroyed at once unless a variable, other than `_`, holds it"]
    pub struct CppBox<T> {
        object: *mut T,
        delete: unsafe extern "C" fn(*mut T),
    }

    impl<T> CppBox<T> {
        /// # Safety
        ///
        /// `object` must be alive and have no other owner, and `delete` must destroy it.
        #[inline]
        pub(super) unsafe fn __new(object: *mut T, delete: unsafe extern "C" fn(*mut T)) -> Self {
            Self { object, delete }
        }

        /// The object's address, for a C++ parameter or to write a field.
        #[inline]
        pub fn this(&self) -> *mut T {
            self.object
        }
    }

    impl<T> Deref for CppBox<T> {
        type Target = T;

        #[inline]
        fn deref(&self) -> &T {
            unsafe { &*self.object }
        }
    }

    impl<T> Drop for CppBox<T> {
        #[inline]
        fn drop(&mut self) {
            unsafe { (self.delete)(self.object) }
        }
    }

    impl<T: fmt::Debug> fmt::Debug for CppBox<T> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            T::fmt(self, f)
        }
    }

    /// As a private field, this keeps Rust from making an object, and from assuming that one does
    /// not change while it is borrowed.
    #[derive(Debug)]
    pub(super) struct __Pinned(UnsafeCell<PhantomPinned>);

    /// A `std::vector` or a `std::string`.
    pub trait CppSequence: Sized {
        type Element: Copy;

        /// Makes one that holds a copy of the elements.
        ///
        /// # Safety
        ///
        /// As for any call of C++. It aborts if there is not enough memory.
        unsafe fn from_slice(elements: &[Self::Element]) -> CppBox<Self>
        where
            Self: __Elements,
        {
            let mut new = Self::__new();
            new.assign_slice(elements);
            new
        }

        /// A string's elements do not include its terminator.
        ///
        /// # Safety
        ///
        /// C++ must have made the object, and must not change it while the slice is in use.
        unsafe fn as_slice(&self) -> &[Self::Element]
        where
            Self: __Elements,
        {
            let mut length = 0;
            let start = non_null(Self::__elements(self, &mut length).cast());
            slice::from_raw_parts(start, length)
        }

        /// # Safety
        ///
        /// C++ must have made the object, and must not use it while the slice is in use.
        unsafe fn as_mut_slice(&mut self) -> &mut [Self::Element]
        where
            Self: __Elements,
        {
            let mut length = 0;
            let start = non_null(Self::__elements(&raw mut *self, &mut length).cast());
            slice::from_raw_parts_mut(start, length)
        }

        /// Replaces the elements with a copy of these, as C++'s `assign` does.
        ///
        /// # Safety
        ///
        /// C++ must have made the object. The slice must not be of its own elements.
        unsafe fn assign_slice(&mut self, elements: &[Self::Element])
        where
            Self: __Elements,
        {
            Self::__assign(self, elements.as_ptr().cast(), elements.len());
        }
    }

    /// The generated C++ of a sequence whose elements Rust can see.
    #[diagnostic::on_unimplemented(
        message = "Rust cannot see `{Self}` as a slice",
        note = "that takes elements of plain data other than `bool`; the list at the top of the \
            generated file says what is amiss",
        note = "`.methods(\"std::vector<…>\")` in build.rs gives the class its own methods"
    )]
    pub trait __Elements: Sized {
        unsafe fn __new() -> CppBox<Self>;
        unsafe fn __elements(this: *const Self, length: *mut usize) -> *mut ();
        unsafe fn __assign(this: *mut Self, start: *const (), length: usize);
    }

    /// An empty vector may have a null pointer, which a slice may not.
    fn non_null<T>(start: *mut T) -> *mut T {
        NonNull::new(start).unwrap_or(NonNull::dangling()).as_ptr()
    }

    impl<T: CppSequence> CppBox<T> {
        /// # Safety
        ///
        /// As for [`CppSequence::as_mut_slice`].
        pub unsafe fn as_mut_slice(&mut self) -> &mut [T::Element]
        where
            T: __Elements,
        {
            (*self.object).as_mut_slice()
        }

        /// # Safety
        ///
        /// As for [`CppSequence::assign_slice`].
        pub unsafe fn assign_slice(&mut self, elements: &[T::Element])
        where
            T: __Elements,
        {
            (*self.object).assign_slice(elements);
        }
    }
}
