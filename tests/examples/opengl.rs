//! Has a kernel write an OpenGL buffer, under EGL with no display.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cuda_sys::helper_cuda::checkCudaErrors;
use cuda_sys::*;

include!(concat!(env!("OUT_DIR"), "/libraries.rs"));
include!(concat!(env!("OUT_DIR"), "/egl.rs"));

const EGL_PLATFORM_DEVICE_EXT: u32 = 0x313F;
const GL_ARRAY_BUFFER: u32 = 0x8892;
const GL_DYNAMIC_DRAW: u32 = 0x88E8;

/// Calls a function that only `eglGetProcAddress` has. The types must be its own.
macro_rules! call {
    ($name:literal: fn($($ty:ty),*) $(-> $result:ty)?, $($argument:expr),*) => {{
        type Function = unsafe extern "C" fn($($ty),*) $(-> $result)?;
        let address = eglGetProcAddress($name.as_ptr()).expect("the driver has it");
        std::mem::transmute::<unsafe extern "C" fn(), Function>(address)($($argument),*)
    }};
}

fn main() {
    let (mut device, mut buffer, mut resource, mut mapped) =
        (null_mut(), 0, null_mut(), null_mut());
    let mut values = [-1_i32; 4];
    // SAFETY: the signatures are those of the EGL and OpenGL specifications, and the buffer has
    // the 16 bytes that are written and read.
    unsafe {
        assert_eq!(
            call!(c"eglQueryDevicesEXT": fn(i32, *mut *mut c_void, *mut i32) -> u32, 1, &mut device, &mut 0),
            1
        );
        let display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, null());
        assert_eq!(eglInitialize(display, null_mut(), null_mut()), 1);
        assert_eq!(eglBindAPI(EGL_OPENGL_API as u32), 1);
        let context = eglCreateContext(display, null_mut(), null_mut(), null());
        assert_eq!(eglMakeCurrent(display, null_mut(), null_mut(), context), 1);

        call!(c"glGenBuffers": fn(i32, *mut u32), 1, &mut buffer);
        call!(c"glBindBuffer": fn(u32, u32), GL_ARRAY_BUFFER, buffer);
        call!(c"glBufferData": fn(u32, isize, *const i32, u32), GL_ARRAY_BUFFER, 16, values.as_ptr(), GL_DYNAMIC_DRAW);
        checkCudaErrors!(cudaGraphicsGLRegisterBuffer(&mut resource, buffer, 0));
        checkCudaErrors!(cudaGraphicsMapResources(1, &mut resource, null_mut()));
        checkCudaErrors!(cudaGraphicsResourceGetMappedPointer(&mut mapped, &mut 0, resource));
        checkCudaErrors!(launch!(iota<<<1, 4>>>(mapped.cast::<i32>())));
        checkCudaErrors!(cudaGraphicsUnmapResources(1, &mut resource, null_mut()));
        call!(c"glGetBufferSubData": fn(u32, isize, isize, *mut i32), GL_ARRAY_BUFFER, 0, 16, values.as_mut_ptr());
    }
    println!("{values:?}");
}
