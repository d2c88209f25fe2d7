/// An array of unknown length at the end of a struct.
#[repr(C)]
#[derive(Debug, Default)]
pub struct __IncompleteArrayField<T>([T; 0]);

impl<T> __IncompleteArrayField<T> {
    pub const fn new() -> Self {
        Self([])
    }

    pub fn as_ptr(&self) -> *const T {
        self.0.as_ptr()
    }

    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.0.as_mut_ptr()
    }

    /// # Safety
    ///
    /// That many elements must follow.
    pub unsafe fn as_slice(&self, __length: usize) -> &[T] {
        ::core::slice::from_raw_parts(self.as_ptr(), __length)
    }

    /// # Safety
    ///
    /// That many elements must follow.
    pub unsafe fn as_mut_slice(&mut self, __length: usize) -> &mut [T] {
        ::core::slice::from_raw_parts_mut(self.as_mut_ptr(), __length)
    }
}
